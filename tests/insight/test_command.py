import asyncio
import importlib.util
import json
import os
import pty
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from governor_core import Governor, Read, Write
from governor_core.insight import report
from tests.insight.conftest import episode
from tests.support.doubles import Counter
from tests.support.redis_server import RedisServer

TOOLS = {"get": Read(resources="order:{id}", share="user"), "pay": Write(resources=[], once_within=600)}
HOSTILE = '<script>alert(1)</script>[bold red]"\x1b[2J\u202e$x$\ud800'
GOVERNOR = Path(sys.executable).with_name("governor")
shared = pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)


def work(gov, name="get"):
    session = gov.session("chat", user="alice")
    session.new_turn()
    with pytest.raises(TimeoutError):
        session.call("pay", {}, Counter(TimeoutError()))
    for _ in range(6):
        session.call(name, {"id": name}, Counter("open"))


def check(found):
    get = found["stats"]["tools"]["get"]
    assert (get["hits"], get["loops_stopped"], get["miss_reasons"]["no stored result"]) == (1, 1, 1)
    assert {tool["name"]: (tool["calls"], tool["failures"]) for tool in found["health"]["tools"]} == {
        "get": (4, 0),
        "pay": (1, 1),
    }
    assert [(each["tool"], each["state"]) for each in found["unsettled"]] == [("pay", "unknown")]


def test_a_report_on_a_recording(command):
    work(Governor(TOOLS, recording="trace"))
    found = json.loads(command("report", "trace", "--json")[1])
    check(found)
    assert [each["decision"] for each in found["timeline"]][2:4] == ["cached", "executed, loop warned"]
    assert (
        json.loads(command("report", "trace", "--json", "--policy", "policy.toml")[1])["stats"]["hits"] == 0
    )
    assert 'some are ["chat"]' in command("report", "trace", "--session", "other")[2]


@shared
def test_a_report_on_a_store_adds_up_its_workers(command, store_url):
    with Governor(TOOLS, store=store_url, namespace="shop") as gov:
        work(gov)
    check(json.loads(command("report", store_url, "--namespace", "shop", "--json")[1]))
    with Governor(TOOLS, store=store_url, namespace="shop") as gov:
        gov.session(user="alice").call("get", {"id": "get"}, Counter())
        assert (gov.stats().hits, report(gov).stats.hits, report(gov).stats.hits) == (1, 2, 2)


@pytest.mark.parametrize("has_rich", [True, False])
def test_users_text_stays_text_in_the_terminal(command, monkeypatch, has_rich):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: has_rich)
    work(Governor(TOOLS, recording="trace"), HOSTILE)
    code, out, _ = command("report", "trace")
    assert code == 0 and r'[bold red]"\x1b[2J\u202e' in out and out.replace("\n", "").isprintable()
    for title in (
        "Savings",
        "Why calls missed",
        "Loops",
        "Tool health",
        "Unsettled writes",
        "Timeline of chat",
    ):
        assert title in out


def test_users_text_stays_text_in_a_page_that_needs_no_other_file(command):
    work(gov := Governor(TOOLS, recording="trace"), HOSTILE)
    assert command("report", "trace", "--html", "page.html")[0] == 0
    for page in (Path("page.html").read_text(), gov.stats()._repr_html_(), gov.health.report()._repr_html_()):
        parser, tags, texts = HTMLParser(), [], []
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.extend([tag, *dict(attributes)])
        parser.handle_data = texts.append
        parser.feed(page)
        assert not {"script", "src", "href"}.intersection(tags) and "span" in tags
        assert any(text.startswith("<script>alert(1)</script>") for text in texts)


def test_figures_convert_to_data_frames(save):
    from governor_core.insight import simulate

    work(gov := Governor(TOOLS))
    assert gov.stats().to_frame().loc["get", "hits"] == report(gov).to_frame().loc["get", "hits"] == 1
    assert gov.health.report().to_frame().loc["python:default:pay", "failures"] == 1
    assert simulate(save(episode()), "policy.toml").to_frame()["stale"].sum() == 1


@shared
@pytest.mark.parametrize(
    "words",
    [["clear"], ["invalidate", "order:7"], ["invalidate", "--tool", "get", "--arguments", '{"id": 7}']],
)
def test_invalidating_reaches_a_running_worker(command, store_url, words):
    Path("policy.toml").write_text(f'store = "{store_url}"\nnamespace = "shop"')
    with Governor.from_file("policy.toml", TOOLS) as gov, gov.session() as session:
        get = Counter()
        assert [session.call("get", {"id": 7}, get).value for _ in range(2)] == [1, 1]
        assert command(*words, "--policy", "policy.toml")[0] == 0
        assert session.call("get", {"id": 7}, get).value == 2


@shared
@pytest.mark.parametrize(
    ("verdict", "status"), [("--applied", "already_done"), ("--not-applied", "executed")]
)
def test_listing_and_settling(command, store_url, verdict, status):
    with Governor(TOOLS, store=store_url) as gov:
        work(gov)
        (attempt,) = json.loads(command("attempts", "--store", store_url, "--json")[1])
        assert attempt["id"] in command("attempts", "--store", store_url)[1]
        assert command("settle", attempt["id"], verdict, "--store", store_url)[0] == 0
        assert gov.session(user="alice").call("pay", {}, Counter()).status == status
        assert command("settle", "nothing", verdict, "--store", store_url)[0] == 1


@shared
@pytest.mark.parametrize(("given", "value"), [('{"refund": 99}', {"refund": 99}), ("refund 99", "refund 99")])
def test_settling_with_a_result_and_releasing(command, store_url, given, value):
    with Governor(TOOLS, store=store_url) as gov:
        work(gov)
        where, alice = [gov.unsettled()[0].id, "--store", store_url], gov.session(user="alice")
        assert command("settle", *where, "--not-applied", "--result", given)[0] == 2
        assert command("settle", *where, "--applied", "--result", given)[0] == 0
        assert alice.call("pay", {}, Counter()).value == value
        assert command("release", *where)[0] == 0
        assert alice.call("pay", {}, Counter()).status == "executed"


@shared
def test_a_namespace_that_no_worker_uses_draws_a_warning(command, store_url):
    with Governor(TOOLS, store=store_url, namespace="shop") as gov:
        work(gov)
    right, wrong = (command("clear", "--store", store_url, "--namespace", name) for name in ("shop", "shp"))
    assert right[2] == "" and "'shp'; is --namespace right?" in wrong[2]


def test_a_store_that_did_not_hear_is_a_failure(command, needs_redis):
    with RedisServer() as server, server.frozen():
        code, out, errors = command("invalidate", "order:7", "--store", server.url)
    assert (code, out) == (1, "") and errors.startswith("governor: error: ")


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ([], 2, "COMMAND"),
        (["--help"], 0, "simulate"),
        (["settle", "--help"], 0, "--not-applied"),
        (["--version"], 0, "governor 0."),
        (["simulate", "absent"], 1, "absent: No such file"),
        (["simulate", "."], 1, "Is a directory"),
        (["simulate", "policy.toml"], 1, "policy.toml, line 2"),
        (["simulate", "trace", "--policy", "trace"], 1, "trace: it is not valid TOML"),
        (["report"], 2, "give a trace"),
        (["report", "trace", "--html", "./trace"], 2, "overwrite"),
        (["clear"], 2, "--store"),
        (["clear", "--store", "memory://"], 1, "within its process"),
        (["clear", "--store", "sqlite:///typo.db"], 1, "no such store"),
        (["attempts", "--store", "trace"], 1, "this file is not one"),
        (["invalidate", "--store", "memory://"], 2, "RESOURCE"),
        (["settle", "a", "--store", "memory://"], 2, "--applied"),
    ],
)
def test_exit_codes(command, save, words, code, said):
    save(episode())
    found = command(*words)
    assert found[0] == code and said in found[2 if code else 1] and not Path("typo.db").exists()


def test_the_installed_command_reads_a_pipe_and_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    done = subprocess.run(
        [GOVERNOR, "simulate", "-", "--policy", "policy.toml", "--json"],
        input=json.dumps(episode()).encode() + b'\n{"calls',
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
        check=True,
    )
    shown = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert json.loads(done.stdout)["hits"] == 2 and b"Reading" in shown and b"warning" in shown


async def test_a_recording_knows_a_cancelled_write_and_one_whose_window_has_passed(clock):
    async with Governor(TOOLS, recording="trace", clock=clock) as gov:
        session, running = gov.session(), asyncio.Event()
        await session.acall("pay", {"id": 1}, Counter("Error: declined"))
        clock.advance(601)
        await session.acall("pay", {"id": 1}, Counter())

        async def hangs(id):
            running.set()
            await asyncio.Event().wait()

        task = asyncio.ensure_future(session.acall("pay", {"id": 2}, hangs))
        await running.wait()
        task.cancel()
        await asyncio.wait([task])
        (unknown,) = gov.unsettled()
    assert [each.id for each in report("trace").unsettled] == [unknown.id]
