"""The example service, as two uvicorn processes on one SQLite store."""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from examples.service import database
from examples.service.model import ScriptedModel
from governor_core import Governor

ROOT = Path(__file__).parents[2]
SECRET = "warehouse-secret"


class Model(ScriptedModel):
    """Holds an answer after its first word while `flowing` is clear."""

    flowing = threading.Event()
    is_down = False

    def after_word(self):
        assert self.flowing.wait(60)

    def verify_request(self, request, address):
        return not self.is_down


class Worker:
    def __init__(self, environment):
        with socket.create_server(("127.0.0.1", 0)) as listener:  # requests wait here until it has started
            command = [sys.executable, "-m", "uvicorn", "examples.service.app:app", "--log-level=warning"]
            fd = listener.fileno()
            self.process = subprocess.Popen(
                [*command, f"--fd={fd}"], cwd=ROOT, env=environment, pass_fds=[fd]
            )
            self.http = httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=90)

    def post(self, user, path, **body):
        return self.http.post(f"/chats/{path}", json=body or None, headers=signed_in(user))

    def say(self, user, chat, text):
        return turn_in(self.post(user, f"{chat}/messages", text=text))

    def saying(self, user, chat, text):
        return self.http.stream(
            "POST", f"/chats/{chat}/messages", json={"text": text}, headers=signed_in(user)
        )

    def chat(self, user, chat):
        return self.http.get(f"/chats/{chat}", headers=signed_in(user)).raise_for_status().json()

    def park(self, user, chat, text):
        assert self.say(user, chat, text)[0] == "Please confirm the refund."
        return [f"{chat}/parked/{each['id']}" for each in self.chat(user, chat)["parked"]]

    def webhook(self, secret, **body):
        return self.http.post("/webhooks/order-changed", json=body, headers={"X-Webhook-Secret": secret})


def signed_in(user):
    return {"Authorization": f"Bearer {user}-token"}


def turn_in(response):
    """Returns a turn's text, and what became of its tool calls or else its error."""
    *pieces, last = map(json.loads, response.raise_for_status().text.splitlines())
    return "".join(each["text"] for each in pieces), last.get("calls", last.get("error"))


def refunds():
    return [row["order_id"] for row in database.query("SELECT * FROM refunds")]


def until(condition):
    """Waits for another process."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_idle():
    return not database.query("SELECT * FROM chats WHERE busy_until")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Model() as model:
        patch.setattr(database, "FOLDER", tmp_path_factory.mktemp("service"))
        database.create()
        settings = {"SERVICE_DATA": str(database.FOLDER), "WEBHOOK_SECRET": SECRET, "MODEL": "scripted"}
        settings |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
        workers = [Worker({**os.environ, **settings}) for _ in range(2)]
        yield model, *workers
        for worker in workers:
            worker.http.close()
            worker.process.kill()
            worker.process.wait()
        model.shutdown()


@pytest.fixture
def model(service):
    service[0].is_down = False
    service[0].flowing.set()
    yield service[0]
    service[0].flowing.set()


@pytest.fixture
def workers(service, model):
    database.query("DELETE FROM refunds")
    return service[1:]


@pytest.fixture
def order(workers, numbers=iter(range(3000, 9000))):  # noqa: B008
    """Makes a new order of Alice's, so that no test meets another's cached results or refunds."""

    def order():
        number = str(next(numbers))
        database.query("INSERT INTO orders VALUES (?, 'alice', 'radio', 'packed')", number)
        return number

    return order


def test_an_answer_streams_and_its_conversation_goes_on_at_the_other_worker(workers, model):
    one, two = workers
    model.flowing.clear()
    with one.saying("alice", "stream", "Where is order 1001?") as response:
        lines = response.iter_lines()
        assert json.loads(next(lines)) == {"text": "Order "}  # the model has not sent the rest
        assert two.post("alice", "stream/messages", text="Hello?").status_code == 409
        model.flowing.set()
        assert json.loads(list(lines)[-1]) == {"end": "complete", "calls": ["executed"]}
    assert two.say("alice", "stream", "And 1001 now?") == ("Order 1001, the kettle, is packed.", ["cached"])
    assert [each["text"] for each in one.chat("alice", "stream")["messages"]] == [
        *("Where is order 1001?", "Order 1001, the kettle, is packed."),
        *("And 1001 now?", "Order 1001, the kettle, is packed."),
    ]


def test_users_who_pick_the_same_chat_id_share_nothing(workers, model, order):
    one, two = workers
    model.flowing.clear()
    with one.saying("alice", "same", "My orders?") as hers, one.saying("bob", "same", "My orders?") as his:
        streams = [hers.iter_lines(), his.iter_lines()]
        assert [json.loads(next(each)) for each in streams] == [{"text": "Order "}] * 2  # both are running
        model.flowing.set()
        her_text, his_text = ("".join(each) for each in streams)
    assert "kettle" in her_text and "tent" not in her_text
    assert "tent" in his_text and "kettle" not in his_text

    number = order()
    assert "radio" in one.say("alice", "same", f"Where is {number}?")[0]
    assert two.say("bob", "same", f"Where is {number}?")[0] == "I could not do that for this order."
    (button,) = one.park("alice", "same", f"Refund {number}.")
    seen = two.chat("bob", "same")
    assert seen["parked"] == [] and "radio" not in str(seen) and "kettle" not in str(seen)
    assert "answered already" in turn_in(two.post("bob", f"{button}/confirm"))[1]
    assert two.post("bob", f"{button}/decline").status_code == 409
    assert len(two.chat("alice", "same")["parked"]) == 1

    (button,) = one.park("bob", "same", f"Refund {number}.")
    assert turn_in(two.post("bob", f"{button}/confirm"))[0] == "I could not do that for this order."
    assert refunds() == []


def test_a_write_parked_on_one_worker_runs_once_when_confirmed_on_the_other(workers, order):
    (one, two), number = workers, order()
    assert "packed" in one.say("alice", "refund", f"Where is {number}?")[0]
    (button,) = one.park("alice", "refund", f"Refund {number}.")
    assert refunds() == []
    done = f"Order {number}, the radio, is refunded."
    assert turn_in(two.post("alice", f"{button}/confirm")) == (done, ["executed"])
    assert "answered already" in turn_in(one.post("alice", f"{button}/confirm"))[1]
    assert one.say("alice", "refund", f"Where is {number}?") == (done, ["executed"])

    (button,) = one.park("alice", "again", f"Refund {number}.")
    assert turn_in(two.post("alice", f"{button}/confirm"))[1] == ["already_done"]
    assert refunds() == [number]


def test_a_double_click_that_reaches_both_workers_at_once_pays_once(workers, order):
    number, together = order(), threading.Barrier(2)
    (button,) = workers[0].park("alice", "double", f"Refund {number}.")

    def click(worker):
        together.wait()
        return worker.post("alice", f"{button}/confirm").text

    with ThreadPoolExecutor(2) as pool:
        assert sorted('"end"' in each for each in pool.map(click, workers)) == [False, True]
    assert refunds() == [number]


def test_each_button_answers_its_own_call(workers, order):
    (one, two), numbers = workers, [order(), order()]
    one.park("alice", "both", "Refund {} and {}.".format(*numbers))
    ids = {each["arguments"]["order_id"]: each["id"] for each in two.chat("alice", "both")["parked"]}
    wanted, unwanted = (f"both/parked/{ids[number]}" for number in numbers)
    assert turn_in(two.post("alice", f"{wanted}/confirm"))[1] == ["executed"]
    assert two.post("alice", f"{unwanted}/decline").status_code == 204
    assert "answered already" in turn_in(one.post("alice", f"{unwanted}/confirm"))[1]
    assert (refunds(), one.chat("alice", "both")["parked"]) == (numbers[:1], [])


def test_a_webhook_on_one_worker_invalidates_for_the_other(workers, order):
    (one, two), changed, other = workers, order(), order()
    for number in (changed, other):
        assert two.say("alice", "hook", f"Where is {number}?")[1] == ["executed"]
    two.say("alice", "hook", "My orders?")
    database.query("UPDATE orders SET status = 'shipped' WHERE id = ?", changed)

    for wrong in ("", "guess"):
        assert one.webhook(wrong, customer="alice", order_id=changed).status_code == 401
    assert one.webhook(SECRET, customer="alice").status_code == 422
    stale = (f"Order {changed}, the radio, is packed.", ["cached"])
    assert two.say("alice", "hook", f"Where is {changed}?") == stale

    assert one.webhook(SECRET, customer="alice", order_id=changed).status_code == 204
    fresh = f"Order {changed}, the radio, is shipped."
    assert two.say("alice", "hook", f"Where is {changed}?") == (fresh, ["executed"])
    assert fresh in two.say("alice", "hook", "My orders?")[0]
    assert two.say("alice", "hook", f"Where is {other}?")[1] == ["cached"]


def test_a_client_that_disconnects_in_mid_stream_leaves_nothing_behind(workers, model, order):
    (one, two), number = workers, order()
    (button,) = one.park("alice", "gone", f"Refund {number}.")
    model.flowing.clear()
    with one.http.stream("POST", f"/chats/{button}/confirm", headers=signed_in("alice")) as response:
        assert json.loads(next(response.iter_lines())) == {"text": "Order "}
    assert one.chat("bob", "gone") == {"messages": [], "parked": []}  # by now it has seen the client go
    model.flowing.set()
    until(is_idle)

    done = f"Order {number}, the radio, is refunded."
    chat = two.chat("alice", "gone")
    assert (chat["messages"][-1]["text"], chat["parked"], refunds()) == (done, [], [number])
    with Governor(store=f"sqlite:///{database.FOLDER}/governor.db") as gov:
        assert gov.unsettled() == []
    # An interrupted write would keep its order uncached, and a session left open would claim Bob's calls.
    assert two.say("alice", "gone", f"Where is {number}?") == (done, ["executed"])
    assert one.say("alice", "gone", f"Where is {number}?") == (done, ["cached"])
    assert one.say("bob", "gone", "Where is 2001?")[0] == "Order 2001, the tent, is packed."


def test_a_write_stays_in_the_conversation_when_the_model_then_fails(workers, model, order):
    (one, two), number = workers, order()
    (button,) = one.park("alice", "down", f"Refund {number}.")
    model.is_down = True
    assert "went wrong" in turn_in(one.post("alice", f"{button}/confirm"))[1]
    model.is_down = False
    assert "refunded" in database.messages_of("alice", "alice/down")[-1]["content"]
    assert "refunded" in two.say("alice", "down", f"Where is {number}?")[0]
    assert refunds() == [number]


def test_a_secret_is_not_saved_with_the_conversation(workers):
    workers[0].say("bob", "secret", "My password is hunter2x!9")
    with contextlib.closing(sqlite3.connect(database.FOLDER / "shop.db")) as connection:
        saved = "".join(connection.iterdump())
    assert "My password is" in saved and "hunter2x" not in saved


def test_bad_requests_are_refused(workers):
    one, _ = workers
    assert one.http.get("/chats/main").status_code == 401
    assert one.post("nobody", "main/messages", text="Hello").status_code == 401
    for path, text in [("main", ""), ("main", "x" * 4001), ("main", 7), ("a b", "Hi"), ("x" * 65, "Hi")]:
        assert one.post("alice", f"{path}/messages", text=text).status_code == 422
    assert one.post("alice", "main/parked/ /decline").status_code == 422
    headers = {**signed_in("alice"), "Content-Type": "application/json"}
    half = one.http.post("/chats/main/messages", content=json.dumps({"text": "\ud83d"}), headers=headers)
    assert half.status_code == 422 and half.json()["detail"].startswith("text: ")


def test_markup_is_served_as_data_and_the_page_parses_none(workers):
    one, _ = workers
    markup = "<b>Hello</b> & 'goodbye'"
    one.say("bob", "markup", markup)
    assert one.chat("bob", "markup")["messages"][0] == {"role": "user", "text": markup}
    page = one.http.get("/").text
    assert "textContent" in page
    assert not any(
        each in page for each in ("innerHTML", "outerHTML", "insertAdjacentHTML", "document.write")
    )


def test_a_worker_that_is_shut_down_first_finishes_its_turns(workers, model):
    """Comes last, as it stops a worker."""
    one, two = workers
    model.flowing.clear()
    with one.saying("bob", "deploy", "Where is 2001?") as response:
        next(response.iter_lines())
    one.process.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        one.process.wait(0.5)
    model.flowing.set()
    one.process.wait(60)
    assert two.chat("bob", "deploy")["messages"][-1]["text"] == "Order 2001, the tent, is packed."
    assert is_idle()
