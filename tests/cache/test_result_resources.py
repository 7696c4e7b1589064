"""Resources that are named by a call's result or its user, and a `ttl` that is a function of the result."""

import dataclasses
import json
import time
from collections import namedtuple
from datetime import timedelta

import pytest
from langchain_core.messages import ToolMessage
from llama_index.core.tools import ToolOutput
from mcp.types import CallToolResult, ImageContent, TextContent

from governor_core import Governor, NotApplied, Poll, Read, Retry, ToolTimeout, Write, idempotency_key
from governor_core.insight import simulate
from governor_core.stores import Change, MemoryStore
from governor_core.stores.client import operations
from tests.support.doubles import Counter, eventually, in_thread

pytestmark = pytest.mark.every_store

TOOLS = {
    "get_user": Read(ttl=3600, resources="user:{id}", share="everyone"),
    "owner_of": Read(ttl=3600, resources="user:{$result.user_id}", share="everyone"),
    "cancel": Write(resources=["order:{order}", "user:{$result.user_id}"]),
    "rename": Write(resources="user:{id}"),
}
ANN = {"user_id": "ann"}


def cached_users(session, users=("ann", "bob")):
    """The users whose record is a hit. Afterwards all are stored, unless a write holds them."""
    return [id for id in users if session.call("get_user", {"id": id}, Counter()).status == "cached"]


@pytest.fixture
def gov(make):
    return make(TOOLS, loops=False, grace=60)


@pytest.fixture
def session(gov):
    session = gov.session(user="clerk")
    cached_users(session)
    return session


def test_a_write_holds_the_wider_resource_and_changes_only_the_one_that_it_names(session, gate):
    write = in_thread(session.call, "cancel", {"order": 1}, gate.before(ANN))
    gate.reached()
    assert cached_users(session) == []
    gate.open()
    write.result()
    assert cached_users(session) == ["bob"]
    assert cached_users(session) == ["ann", "bob"]


@pytest.mark.parametrize(
    "result",
    [{}, {"user_id": None}, {"user_id": ""}, [ANN, {}], [], "Cancelled.", None, {"error": "no", **ANN}],
)
def test_a_result_that_names_no_one_or_is_an_error_changes_the_wider_resource(session, result):
    session.call("cancel", {"order": 1}, Counter(result))
    assert cached_users(session) == []
    assert cached_users(session) == ["ann", "bob"]


def test_the_reason_names_the_path_that_was_missing(session):
    assert "{$result.user_id}" in session.call("cancel", {"order": 1}, Counter({"userId": "ann"})).reason
    assert "$result" not in session.call("cancel", {"order": 1}, Counter(ANN)).reason


def test_a_success_does_not_hide_a_failure_that_held_the_same_resource(session, clock, gate):
    write = in_thread(session.call, "cancel", {"order": 1}, gate.before(ANN))
    gate.reached()
    with pytest.raises(ConnectionError):
        session.call("cancel", {"order": 2}, Counter(ConnectionError()))
    clock.advance(61)
    gate.open()
    write.result()
    assert cached_users(session) == []
    assert cached_users(session) == ["ann", "bob"]


def test_a_late_result_and_that_of_a_retry_do_not_narrow(make, clock, gate):
    resources = "user:{$result.user_id}"
    slow = Write(resources=resources, timeout=0.01)
    retried = Write(resources=resources, idempotent=True, retry=Retry(attempts=2, backoff=0))
    session = make({**TOOLS, "slow": slow, "retried": retried}, loops=False, grace=0).session()
    cached_users(session)
    session.call("retried", {}, Counter(ConnectionError(), ANN))
    assert cached_users(session) == []
    with pytest.raises(ToolTimeout):
        session.call("slow", {}, gate.before(ANN))
    gate.open()
    assert eventually(lambda: cached_users(session, ["cy"]))  # the hold has ended
    assert cached_users(session) == []


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
@pytest.mark.memory_only
def test_a_dead_workers_write_changes_the_wider_resource_though_another_succeeds_meanwhile(make, gate):
    gov = make(TOOLS, loops=False, clock=None)
    session, client = gov.session(), gov._engine.services.client
    cached_users(session)
    write = in_thread(session.call, "cancel", {"order": 1}, gate.before(ANN))
    gate.reached()
    running = next(each for each in client._outbox._running if isinstance(each, operations.WriteHold))
    dead = type(running.change)("dead", running.change.marks, "cancel")
    client.store.begin(dead, 0.001, 0)  # all that a worker leaves behind when it is killed
    lapsed = time.time() + 0.01
    eventually(lambda: time.time() > lapsed)
    gate.open()
    write.result()
    assert cached_users(session) == []


@pytest.mark.memory_only
def test_a_store_that_knows_no_provisional_change_loses_only_hits():
    class Older(MemoryStore):
        def end(self, change, grace):
            id, marks, cause = change
            super().end(Change(id, marks, cause), grace)

    with Governor(TOOLS, store=Older(), loops=False) as gov:
        cached_users(session := gov.session())
        session.call("cancel", {"order": 1}, Counter(ANN))
        assert cached_users(session) == []


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
@pytest.mark.memory_only
@pytest.mark.parametrize(("result", "kept"), [(ANN, ["bob"]), ({}, []), ({"error": "no", **ANN}, [])])
def test_another_worker_sees_the_hold_and_then_what_the_result_named(make, session, gate, result, kept):
    owner = lambda: session.call("owner_of", {"order": 1}, Counter(ANN)).status  # noqa: E731
    assert [owner(), owner()] == ["executed", "cached"]
    write = in_thread(make(TOOLS).session(user="ann").call, "cancel", {"order": 1}, gate.before(result))
    gate.reached()
    assert (cached_users(session), owner()) == ([], "executed")
    gate.open()
    write.result()
    assert (cached_users(session), owner()) == (kept, "executed")


@pytest.mark.filterwarnings("ignore:Once-only writes are recorded in memory")
def test_a_repeat_that_runs_in_shadow_mode_changes_what_its_own_result_names(make):
    tools = {**TOOLS, "cancel": Write(resources="user:{$result.user_id}", once_within=600)}
    session = make(tools, loops=False, shadow="cancel").session(user="clerk")
    session.call("cancel", {"order": 1}, Counter(ANN))
    cached_users(session)
    session.call("cancel", {"order": 1}, Counter({"user_id": "bob"}))
    assert cached_users(session) == ["ann"]


def test_a_read_watches_what_its_result_names(session):
    read = lambda: session.call("owner_of", {"order": 1}, Counter(ANN)).status  # noqa: E731
    assert [read(), read(), read()] == ["executed", "cached", "cached"]
    session.call("rename", {"id": "bob"}, Counter())
    assert read() == "cached"
    session.call("rename", {"id": "ann"}, Counter())
    assert [read(), read()] == ["executed", "cached"]


def test_a_read_that_overlapped_a_write_to_what_it_names_is_neither_stored_nor_joined(
    session, gate, followers
):
    first = in_thread(session.call, "owner_of", {"order": 1}, gate.before({**ANN, "name": "old"}))
    gate.reached()
    session.call("rename", {"id": "ann"}, Counter())
    second = in_thread(session.call, "owner_of", {"order": 1}, Counter({**ANN, "name": "new"}))
    followers.expect()
    gate.open()
    assert "overlapped rename" in first.result().reason and second.result().value["name"] == "new"
    assert session.call("owner_of", {"order": 1}, Counter()).value["name"] == "new"


def test_the_user_names_a_resource_and_limits_the_share(make):
    tools = {
        "mine": Read(resources="user:{$user}", share="everyone"),
        "pay": Write(resources="user:{$user}"),
        **TOOLS,
    }
    gov = make(tools, loops=False)

    def mine(user, **args):
        outcome = gov.session(user=user).call("mine", args, lambda **_: user)
        assert outcome.value == user
        return outcome.status

    assert [mine(each) for each in ("ann", "bob", "ann", "bob")] == ["executed"] * 2 + ["cached"] * 2
    gov.session(user="bob").call("pay", {"$user": "ann"}, Counter())
    assert [mine("ann"), mine("bob")] == ["cached", "executed"]
    gov.session(user="clerk").call("rename", {"id": "ann"}, Counter())
    assert [mine("ann"), mine("bob")] == ["executed", "cached"]
    gov.session().call("pay", {}, Counter())  # it could be anyone's
    assert [mine("ann"), mine("bob")] == ["executed", "executed"]


def test_a_repeat_is_still_done_after_a_write_for_another_customer(make):
    session = make({"cancel": Write(resources="user:{$result.user_id}", once_within=600)}).session(user="u")
    session.call("cancel", {"order": 1}, Counter(ANN))
    session.call("cancel", {"order": 2}, Counter({"user_id": "bob"}))
    assert session.call("cancel", {"order": 1}, Counter()).status == "already_done"
    session.call("cancel", {"order": 3}, Counter(ANN))
    assert session.call("cancel", {"order": 1}, Counter()).status == "refused"


BOOKING = {
    "book": Write(resources=["booking:{$result.id}", "user:{$user}"], once_within=600, undone_by="cancel*"),
    "cancel": Write(resources=["booking:{id}", "user:{$user}"]),
    "cancel_last": Write(resources="booking:{$result.id}"),
}


@pytest.mark.filterwarnings("ignore:Once-only writes are recorded in memory")
@pytest.mark.parametrize(
    ("booked", "undo", "args", "result", "is_freed"),
    [
        ({"id": 1}, "cancel", {"id": 1}, "ok", True),
        ({"id": 1}, "cancel_last", {}, '{"id": 1}', True),
        ({"id": 1}, "cancel", {"id": 2}, "ok", False),
        ({"id": 1}, "cancel_last", {}, {"id": 2}, False),
        ({"id": 1}, "cancel_last", {}, {}, False),
        ({}, "cancel", {"id": 1}, "ok", False),
        ({}, "cancel_last", {}, {}, False),
    ],
)
def test_an_undo_frees_only_the_write_whose_resource_it_surely_names(
    make, booked, undo, args, result, is_freed
):
    session, book = make(BOOKING, loops=False).session(user="ann"), Counter(booked)
    session.call("book", {"seat": "1A"}, book)
    session.call(undo, args, Counter(result))
    session.call("book", {"seat": "1A"}, book)
    assert book.runs == 1 + is_freed


def test_the_idempotency_key_changes_after_an_undo_that_came_past_the_window(make, clock):
    session, keys = make(BOOKING, loops=False).session(user="ann"), []

    def book(seat):
        keys.append(idempotency_key())
        if len(keys) == 2:
            raise NotApplied("busy")
        return {"id": len(keys)}

    session.call("book", {"seat": "1A"}, book)
    clock.advance(601)
    session.call("cancel", {"id": 1}, Counter())
    with pytest.raises(NotApplied):
        session.call("book", {"seat": "1A"}, book)
    session.call("book", {"seat": "1A"}, book)
    assert keys[0] != keys[1] == keys[2]


@pytest.mark.memory_only
def test_a_poll_invalidates_what_its_last_two_answers_name(make):
    session = make({**TOOLS, "queue": Poll(resources="user:{$result}")}, loops=False).session()
    users, poll = ("ann", "bob", "cy"), Counter(["ann"], ["bob"])
    cached_users(session, users)
    session.call("queue", {}, poll)
    assert cached_users(session, users) == []
    session.call("queue", {}, poll)
    assert cached_users(session, users) == ["cy"]


@dataclasses.dataclass
class Order:
    id: str


class Hostile:
    def __getattr__(self, name):
        raise (AttributeError if name.startswith("__") else RuntimeError)(name)


def text_block(text):
    return {"type": "text", "text": text, "id": "lc_random"}


DATA = {"id": "ann"}
TEXT = json.dumps(DATA)
PICTURE = ImageContent.model_validate({"type": "image", "data": "AAAA", "mimeType": "image/png"})


@pytest.mark.memory_only
@pytest.mark.parametrize(
    ("path", "result", "kept"),
    [
        *(
            (".id", each, ["bob", "cy"])
            for each in (
                Order("ann"),
                namedtuple("Row", "id")("ann"),
                TEXT,
                TEXT.encode(),
                json.dumps(TEXT),
                str(DATA),
                [text_block(TEXT)],
                text_block(TEXT),
                ToolMessage(TEXT, tool_call_id="1", id="bob"),
                ToolOutput("cancel", "Done.", raw_input={}, raw_output=DATA),
                CallToolResult(content=[TextContent(type="text", text=TEXT), PICTURE]),
                CallToolResult.model_validate({"content": [], "structuredContent": DATA}),
                {"content": [text_block("Done.")], "structuredContent": {"result": [DATA]}},
                json.dumps({"content": [text_block(TEXT)], "isError": False}),
            )
        ),
        (".id", [text_block(TEXT), text_block('{"id": "bob"}')], ["cy"]),
        (".orders.lines.by", {"orders": [{"lines": [{"by": "ann"}]}, {"lines": {"by": ["bob"]}}]}, ["cy"]),
        (".to", {"type": "text", "text": '{"to": "bob"}', "to": "ann"}, ["bob", "cy"]),
        (".to", json.dumps([{"type": "text", "text": '{"to": "bob"}', "to": "ann"}]), ["bob", "cy"]),
        (".to", namedtuple("Sent", "type text to")("text", '{"to": "bob"}', "ann"), ["bob", "cy"]),
        (".owner", {"type": "file", "url": "a.txt", "owner": "ann"}, ["bob", "cy"]),
        (".body.id", {"body": TEXT}, ["bob", "cy"]),
        ("", "ann", ["bob", "cy"]),
        ("", '["ann", "bob"]', ["cy"]),
        *(("", each, []) for each in (TEXT, "null", "None", '{"cut', [text_block(TEXT)])),
        *(
            (".id", each, [])
            for each in (
                [text_block("Done.")],
                {"type": "text", "text": TEXT, "id": "bob"},
                [text_block(TEXT), text_block("And another.")],
                [{"type": "image", "base64": "AAAA", "id": "lc_random"}],
                ToolMessage("Done.", tool_call_id="1", id="random"),
                [{"id": number} for number in range(300)],
                "[" * 100_000,
                Hostile(),
            )
        ),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_path_is_found_in_the_tools_data_and_never_in_its_wrapping(make, path, result, kept):
    session = make({**TOOLS, "write": Write(resources=f"user:{{$result{path}}}")}, loops=False).session()
    cached_users(session, ("ann", "bob", "cy"))
    session.call("write", {}, lambda: result)
    assert cached_users(session, ("ann", "bob", "cy")) == kept


@pytest.mark.memory_only
def test_an_id_of_many_digits_is_not_rounded(session):
    cached_users(session, [10**30 + 1, "bob"])
    session.call("cancel", {"order": 1}, Counter(json.dumps({"user_id": 10**30 + 1})))
    assert cached_users(session, [10**30 + 1, "bob"]) == ["bob"]


@pytest.mark.memory_only
def test_another_name_with_a_dollar_is_still_an_argument_and_the_user_has_no_fields(make):
    session = make({**TOOLS, "write": Write(resources="user:{$filter}")}, loops=False).session()
    cached_users(session)
    session.call("write", {"$filter": "ann"}, Counter())
    assert cached_users(session) == ["bob"]
    with pytest.raises(ValueError, match="only an id"):
        Read(resources="user:{$user.id}")


@pytest.mark.parametrize("result", [{"lasts": 30}, '{"lasts": 30}', {"lasts": timedelta(seconds=30)}])
def test_a_ttl_function_counts_from_when_the_call_began(make, clock, result):
    session = make({"link": Read(ttl=lambda result: result["lasts"])}, loops=False).session()
    call = lambda: session.call("link", {}, lambda: clock.advance(10) or result).status  # noqa: E731
    assert call() == "executed"
    clock.advance(19)
    assert [call(), call()] == ["cached", "cached"]
    clock.advance(1)
    assert call() == "executed"


@pytest.mark.memory_only
@pytest.mark.parametrize(
    ("lasts", "reason"),
    [(None, "ttl is 0"), (-5, "ttl is 0"), ("soon", "TypeError"), (True, "TypeError"), (1e999, "TypeError")],
)
def test_a_ttl_function_that_gives_no_time_keeps_the_result_out(make, lasts, reason):
    session = make({"link": Read(ttl=lambda result: result["lasts"])}, loops=False).session()
    outcomes = [session.call("link", {}, Counter({"lasts": lasts})) for _ in "12"]
    assert all(each.status == "executed" and reason in each.reason for each in outcomes)


@pytest.mark.memory_only
def test_a_policy_file_is_simulated_with_the_traces_results_and_users(tmp_path):
    (policy := tmp_path / "policy.toml").write_text(
        '[tools.mine]\neffect = "read"\nresources = "user:{$user}"\nshare = "user"\n'
        '[tools.cancel]\neffect = "write"\nresources = "user:{$result.user_id}"\n'
    )
    with Governor(recording=tmp_path / "trace", loops=False) as gov:
        for result in ("open", "cancelled"):
            gov.session(user="ann").call("mine", {}, Counter(result))
            gov.session(user="bob").call("mine", {}, Counter("open"))
            gov.session(user="clerk").call("cancel", {}, Counter(ANN))
    simulated = simulate(tmp_path / "trace", policy)
    assert (simulated.hits, simulated.checked, simulated.stale) == (1, 1, 0)
