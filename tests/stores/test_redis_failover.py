"""Replicas, promotions, hidden restarts, and a rolling deploy beside release 0.1.0."""

import contextlib
import warnings

import pytest

from governor_core import GovernorWarning, Read, Write
from tests.support.doubles import Counter, eventually, in_thread
from tests.support.redis_server import PATIENT, RedisServer
from tests.support.released import extract, released_worker

TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone", origin="shop"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=600),
}
WITHOUT_INFO = ("--user", "default", "on", "nopass", "~*", "&*", "+@all", "-@dangerous")
WITHOUT_INFO += ("+save", "+replicaof", "+role", "+psync", "+replconf")


def call(gov, name, value="ok", order=7):
    outcome = gov.session(user="alice").call(
        name, {"order": order}, value if callable(value) else Counter(value)
    )
    return str(outcome.status), outcome.value if outcome.has_value else None


def follow(replica, primary):
    replica.client.replicaof("127.0.0.1", primary.port)
    eventually(lambda: replica.client.role()[3] == b"connected")


@contextlib.contextmanager
def pair(program, *settings):
    settings = ("--repl-diskless-sync-delay", 0, *settings)
    with RedisServer(*settings, program=program) as first, RedisServer(*settings, program=program) as second:
        follow(second, first)
        yield first, second


@pytest.mark.filterwarnings("ignore:.*refuses INFO")
@pytest.mark.parametrize(
    "settings", [(), ("--replica-read-only", "no"), WITHOUT_INFO], ids=["plain", "writable", "without INFO"]
)
def test_a_demoted_primary_serves_no_hit_and_takes_no_claim(program, start, settings):
    with pair(program, *settings) as (old, new):
        left_behind = start(f"{old.url}?{PATIENT}", TOOLS)
        assert [call(left_behind, "get", "old")[0] for _ in range(2)] == ["executed", "cached"]
        assert call(left_behind, "refund", "paid", order=8) == ("executed", "paid")
        eventually(lambda: sorted(new.client.scan_iter()) == sorted(old.client.scan_iter()))
        eventually(lambda: new.client.role()[4] == old.client.role()[1])
        new.client.replicaof("NO", "ONE")
        with RedisServer("--requirepass", "x", password="x", program=program) as unreachable:
            old.client.replicaof("127.0.0.1", unreachable.port)  # so it keeps its old data
            moved = start(f"{new.url}?{PATIENT}", TOOLS)
            call(moved, "cancel")
            assert call(left_behind, "get", "new") == ("executed", "new")
            assert call(left_behind, "refund", tool := Counter())[0] == "refused" and tool.runs == 0
        assert call(moved, "refund", "again", order=8)[0] == "already_done"
        assert [call(moved, "get", "new") for _ in range(2)] == [("executed", "new"), ("cached", "new")]


def test_a_replica_is_named_as_the_cause(program, start, caplog):
    with pair(program) as (_, replica):
        assert call(start(f"{replica.url}?{PATIENT}", TOOLS), "get", "new") == ("executed", "new")
    assert "is a replica" in caplog.text


def test_a_primary_that_comes_back_with_a_lagging_replicas_data_serves_nothing_old(program, start):
    with pair(program) as (first, second):
        gov = start(f"{first.url}?{PATIENT}", TOOLS)
        call(gov, "get", "old")
        eventually(lambda: second.client.dbsize() == 2 and second.client.role()[4] == first.client.role()[1])
        second.client.replicaof("NO", "ONE")
        call(gov, "cancel")  # which the second never gets
        follow(first, second)
        first.client.replicaof("NO", "ONE")
        assert first.client.dbsize() == 2 and call(gov, "get", "new") == ("executed", "new")


def test_a_first_replica_costs_no_hit(program, start):
    with RedisServer("--repl-diskless-sync-delay", 0, program=program) as primary:
        gov = start(f"{primary.url}?{PATIENT}", TOOLS)
        call(gov, "get", "old")
        with RedisServer(program=program) as replica:
            follow(replica, primary)
            assert call(gov, "get", "new") == ("cached", "old")


def test_without_info_there_is_a_warning_and_a_restart_still_serves_nothing_old(program, start):
    with RedisServer(*WITHOUT_INFO, program=program) as server:
        with pytest.warns(GovernorWarning, match=r"refuses INFO.*\+info"):
            gov = start(f"{server.url}?{PATIENT}", TOOLS)
        call(gov, "get", "old")
        with warnings.catch_warnings(action="ignore"):
            assert call(start(f"{server.url}?{PATIENT}", TOOLS), "get") == ("cached", "old")
        server.client.save()
        call(gov, "cancel")
        server.kill()
        server.start()
        assert server.client.dbsize() == 2
        eventually(lambda: call(gov, "get", "new")[0] == "cached")
        assert call(gov, "get") == ("cached", "new")


def test_a_flushed_script_cache_fails_no_call(shared_server, start, caplog):
    gov = start(f"{shared_server.url}?{PATIENT}", TOOLS)
    call(gov, "get", "old", order=8)
    shared_server.client.script_flush()
    assert call(gov, "refund", "paid") == ("executed", "paid")
    assert call(gov, "get", "new", order=8) == ("cached", "old") and "failing" not in caplog.text


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return extract(tmp_path_factory.mktemp("release"))


def test_a_worker_of_the_first_release_works_beside_this_one(shared_server, start, release, gate):
    url = f"{shared_server.url}?{PATIENT}"
    with released_worker(release, url) as old:
        old("refund", 8, "paid")
        old("get", 7, "first")
        gov = start(url, TOOLS)
        assert call(gov, "get") == ("cached", "first")
        assert call(gov, "refund", order=8) == ("already_done", "paid")

        # Each version's hold outlasts a write that the other begins and ends on the same resource.
        ours = in_thread(call, gov, "cancel", gate.before("ok"))
        gate.reached()
        old("cancel")
        assert [old("get", 7, value) for value in "ab"] == [("executed", "a"), ("executed", "b")]
        assert old("cancel", 7, "wait") == ("running",)
        gate.open()
        ours.result()
        assert [call(gov, "get", value) for value in "cd"] == [("executed", "c"), ("executed", "d")]
        old()

        assert call(gov, "get", "second") == ("executed", "second") and old("get") == ("cached", "second")
        assert call(gov, "refund", "paid") == ("executed", "paid")
        assert old("refund")[0] == "already_done" and old("get", 7, "third") == ("executed", "third")
