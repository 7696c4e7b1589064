import json
import multiprocessing
import os
import threading
from decimal import Decimal

import pytest

from governor_core import Governor, GovernorWarning, Read, Recording, Write
from governor_core.insight import simulate
from governor_core.telemetry.recording.recorder import Recorder
from tests.support.doubles import Counter


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.jsonl"


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_each_event_is_on_disk_when_its_call_returns(make, path, clock):
    session = make({"get": Read()}, recording=path).session("chat", user="alice")
    for _ in range(2):
        session.call("get", {"id": 7}, Counter({"price": Decimal("1.5")}))
    miss, hit = lines(path)
    assert miss.pop("fingerprint") == hit["fingerprint"] and hit["kind"] == "hit"
    assert miss == {
        "toolgovernor": 1,
        "kind": "miss",
        "reason": "no stored result",
        "at": clock(),
        "namespace": "default",
        "tool": "get",
        "session": "chat",
        "user": "alice",
        "characters": 15,
        "arguments": {"id": 7},
        "result": {"price": "1.5"},
    }
    assert path.stat().st_mode & 0o077 == 0


def test_no_value_keeps_a_call_out_of_the_recording(make, path):
    cyclic = []
    cyclic += [cyclic, cyclic]
    awkward = [cyclic, object(), "\ud800", 10**30, {(1, 2): 3}, float("nan"), "x" * (9 << 20), None]
    session = make(recording=path).session()
    for value in awkward:
        session.call("tool", {"value": value}, Counter(value))
    assert len(lines(path)) == simulate_quietly(path).calls == len(awkward)


def simulate_quietly(path):
    with pytest.warns(GovernorWarning):
        return simulate(path)


def test_digests_hold_no_value_and_depend_on_the_secret(make, path):
    for secret in ("one", "one", "two"):
        session = make(recording=Recording(path, digests=True, secret=secret)).session(
            "private", user="private"
        )
        session.call("get", {"id": "private", "more": [{"private": 1}]}, Counter("private"))
        with pytest.raises(KeyError):
            session.call("get", {}, Counter(KeyError("private")))
    one, same, other = lines(path)[::2]
    assert "private" not in path.read_text() and one == same
    assert all(one[name] != other[name] for name in ("arguments", "fingerprint", "user"))


def test_redact_edits_a_copy_drops_a_line_and_fails_closed(make, path):
    def redact(line):
        if line["tool"] == "drop":
            return None
        line["arguments"]["card"]["number"] = "hidden"
        return line

    session, args = make(recording=Recording(path, redact=redact)).session(), {"card": {"number": "private"}}
    for tool, given in (("pay", args), ("drop", args), ("other", {"pin": "private"})):
        session.call(tool, given, Counter())
    assert [line["tool"] for line in lines(path)] == ["pay", "other"] and "private" not in path.read_text()
    assert args == {"card": {"number": "private"}}


def write_many(path, barrier):
    session = Governor(recording=path).session()
    barrier.wait()
    for number in range(100):
        session.call("tool", {"number": number}, Counter("x" * 20_000))
    os._exit(0)


def test_processes_that_die_without_closing_lose_and_mix_nothing(path):
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(3)
    workers = [context.Process(target=write_many, args=(path, barrier)) for _ in range(3)]
    for act in ("start", "join"):
        for worker in workers:
            getattr(worker, act)()
    assert sorted(line["arguments"]["number"] for line in lines(path)) == sorted([*range(100)] * 3)


@pytest.mark.parametrize("kept", [1, 9, 60])
@pytest.mark.parametrize("restarts", [True, False])
def test_a_line_torn_by_a_crash_costs_only_itself(make, path, restarts, kept):
    gov = make(recording=path)
    gov.session().call("tool", {}, Counter())
    path.write_bytes(path.read_bytes() + path.read_bytes()[:kept])
    for _ in range(2):
        (make(recording=path) if restarts else gov).session().call("tool", {}, Counter())
    assert simulate_quietly(path).calls == 3


async def test_an_event_loop_never_waits_for_the_disk(path, monkeypatch):
    writers, append = set(), Recorder._append
    monkeypatch.setattr(
        Recorder, "_append", lambda *given: writers.add(threading.current_thread()) or append(*given)
    )
    async with Governor(recording=path) as gov:
        for number in range(20):
            await gov.session().acall("tool", {"number": number}, Counter())
    assert [line["arguments"]["number"] for line in lines(path)] == list(range(20))
    assert threading.current_thread() not in writers


def test_a_failing_disk_fails_no_call_and_is_logged_once(make, path, caplog):
    session = make(recording=path).session()
    path.unlink(), path.mkdir()
    assert [session.call("tool", {}, Counter("ok")).value for _ in range(2)] == ["ok", "ok"]
    assert caplog.text.count("missing from the recording") == 1
    path.rmdir()
    session.call("tool", {}, Counter())
    assert len(lines(path)) == 1


def test_a_missing_folder_is_an_error_at_the_start(path):
    with pytest.raises(FileNotFoundError, match="cannot record to"):
        Governor(recording=path / "trace.jsonl")


def test_no_digest_of_an_attempt_or_an_invalidation_escapes_the_secret(make, path):
    gov = make({"pay": Write(once_within=60)}, recording=Recording(path, digests=True, secret="one"))
    attempt = gov.session().call("pay", {"pin": 1234}, Counter()).attempt_id
    gov.invalidate("private:7", tool="get", arguments={"id": "private"})
    assert attempt[:16] not in path.read_text() and "private" not in path.read_text()
    assert list(lines(path)[1]["arguments"]) == ["id"]
