import asyncio
import contextlib
import enum
import os
import threading

import pytest

from governor_core import Poll, Read, Write, file_etag
from tests.support.doubles import PATIENCE, Counter, eventually, in_thread

pytestmark = pytest.mark.every_store

TOOLS = {
    "read": Read(ttl=3600, resources="{resource}", share="everyone"),
    "write": Write(resources="{resource}"),
    "vague_read": Read(ttl=3600, share="everyone"),
    "harmless": Write(resources=[]),
    "poll": Poll(resources="job:{job}"),
}
ORDER = {"resource": "order:7"}


@pytest.fixture
def gov(make):
    return make(TOOLS)


@pytest.mark.parametrize(
    ("read", "written", "overlap"),
    [
        ("order:7", "order:7", True),
        ("order:7", "order", True),
        ("order", "order:7:items", True),
        ("order:7", "order:70", False),
        ("order:7", "orders:7", False),
        ("order:7", "*", True),
        ("*", "order:7", True),
        ("order/7", "ORDER:7", True),
        ("straße:1", "STRASSE:1", True),
        ("caf\u00e9:1", "cafe\u0301:1", True),
        ("order:7", "order:007", True),
        ("order:7", "order:7.0", True),
        ("order:7", "order: 7", True),
        ("order:7", "order::./x/../7", True),
        ("order:7:items", "order:*:notes", True),
        ("order:7", "order:../../user", True),
        ("user:1", "order:../user:1", False),
        ("docs:b", "docs:a/*/../../b", True),
        ("file:src/app.py", "file:{cwd}/src/app.py", True),
        ("file:src/app.py", "file://{cwd}/src", True),
        ("file:src/app.py", "file:../{here}/src/app.py", True),
        ("file:src/app.py", "file:src/*.py", True),
        ("file:/etc/hosts", "file:*", True),
        ("file:~/notes", "file:{home}/notes", True),
        ("file:/d/a.txt", "file:/d/10:30/../a.txt", True),
        ("file:src/app.py", "file:src/app.pyc", False),
    ],
)
def test_overlap(gov, read, written, overlap):
    written = written.format(
        cwd=os.getcwd(), here=os.path.basename(os.getcwd()), home=os.path.expanduser("~")
    )
    bob, tool = gov.session(user="bob"), Counter()
    bob.call("read", {"resource": read}, tool)
    gov.session(user="alice").call("write", {"resource": written}, Counter())
    outcome = bob.call("read", {"resource": read}, tool)
    assert (outcome.reason == "invalidated by write") is overlap
    assert outcome.value == 1 + overlap


@pytest.mark.parametrize(
    ("resources", "args", "stale"),
    [
        ("order:{id}", {"id": 7}, {"7"}),
        ("order:{id}", {"id": ["7", "8"]}, {"7", "8"}),
        ("order:{id}", {}, {"7", "8", "9"}),
        ("order:{id}", {"id": None}, {"7", "8", "9"}),
        ("order:{id}", {"id": ""}, {"7", "8", "9"}),
        ("order:{id}", {"id": []}, {"7", "8", "9"}),
        ("order:{id}", {"id": {"n": 7}}, {"7", "8", "9"}),
        ("order:{id}", {"id": list(range(100, 5000))}, {"7", "8", "9"}),
        ("order:{lines.order}", {"lines": [{"order": 7}, {"order": 9}]}, {"7", "9"}),
        (lambda args: [f"order:{args['id'] + 1}"], {"id": 7}, {"8"}),
        (lambda args: args["absent"], {}, {"7", "8", "9"}),
    ],
)
def test_what_a_writes_arguments_reach(make, resources, args, stale):
    gov = make({**TOOLS, "write": Write(resources=resources)})
    bob = gov.session(user="bob")

    def executed():
        return {
            n for n in "789" if bob.call("read", {"resource": f"order:{n}"}, Counter()).status == "executed"
        }

    executed()
    gov.session(user="alice").call("write", args, Counter())
    assert executed() == stale


def test_a_relative_path_is_another_call_in_another_directory(gov, tmp_path, monkeypatch):
    session, tool = gov.session(), Counter()
    session.call("read", {"resource": "file:a.txt"}, tool)
    monkeypatch.chdir(tmp_path)
    assert session.call("read", {"resource": "file:a.txt"}, tool).value == 2


@pytest.mark.parametrize(("read", "write"), [("read", "undeclared"), ("vague_read", "write")])
def test_unknown_resources_overlap_only_for_the_user_who_wrote(gov, read, write):
    tool = Counter()
    gov.session(user="bob").call(read, ORDER, tool)
    gov.session("one", user="alice").call(write, {"resource": "elsewhere"}, Counter())
    assert gov.session(user="bob").call(read, ORDER, tool).value == 1
    assert gov.session().call(read, ORDER, tool).value == 1
    assert gov.session("two", user="alice").call(read, ORDER, tool).value == 2


def test_sessions_with_no_user_are_one_user(gov):
    tool = Counter()
    gov.session().call("read", ORDER, tool)
    gov.session().call("undeclared", {}, Counter())
    assert gov.session().call("read", ORDER, tool).value == 2


def test_a_write_of_nothing_invalidates_nothing(gov):
    session, tool = gov.session(), Counter()
    session.call("vague_read", {}, tool)
    session.call("harmless", {}, Counter())
    assert session.call("vague_read", {}, tool).value == 1


@pytest.mark.parametrize(
    ("act", "stale"),
    [
        (lambda gov: gov.invalidate("order:7"), {"7", "vague"}),
        (lambda gov: gov.invalidate(["order:7"], "order:8"), {"7", "8", "vague"}),
        (lambda gov: asyncio.run(gov.ainvalidate("other")), {"vague"}),
        (lambda gov: gov.invalidate(tool="read"), {"7", "8"}),
        (lambda gov: gov.invalidate(tool="read", arguments={"resource": "order:8"}), {"8"}),
        (lambda gov: gov.clear(), {"7", "8", "vague"}),
        (lambda gov: asyncio.run(gov.aclear()), {"7", "8", "vague"}),
    ],
)
def test_the_application_invalidates(gov, act, stale):
    calls = {"7": ("read", ORDER), "8": ("read", {"resource": "order:8"}), "vague": ("vague_read", {})}
    session = gov.session(user="alice")

    def executed():
        return {label for label, call in calls.items() if session.call(*call, Counter()).status == "executed"}

    executed()
    act(gov)
    assert executed() == stale
    assert executed() == set()


@pytest.mark.parametrize(
    "change",
    [
        lambda gov, alice: alice.call("write", ORDER, Counter()),
        lambda gov, alice: alice.call("undeclared", {}, Counter()),
        lambda gov, alice: gov.invalidate("order"),
        lambda gov, alice: gov.invalidate(tool="read", arguments=ORDER),
        lambda gov, alice: gov.clear(),
    ],
)
def test_a_read_begun_before_a_change_is_neither_joined_nor_served(gov, gate, change):
    alice = gov.session(user="alice")
    slow = in_thread(gov.session(user="bob").call, "read", ORDER, gate.before("old"))
    gate.reached()
    change(gov, alice)
    assert alice.call("read", ORDER, Counter("new")).value == "new"
    gate.open()
    assert slow.result().value == "old"
    assert alice.call("read", ORDER, Counter("newer")).value == "new"


def test_a_read_during_a_write_is_neither_served_nor_stored(gov, gate, clock):
    session, tool = gov.session(), Counter()
    session.call("read", ORDER, tool)
    write = in_thread(session.call, "write", ORDER, gate.before("ok"))
    gate.reached()
    clock.advance(1000)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [2, 3]
    gate.open()
    write.result()
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [4, 4]


def test_a_write_that_raised_keeps_its_resources_uncached_for_the_grace(gov, clock):
    session, tool, error = gov.session(), Counter(), TimeoutError()
    with pytest.raises(TimeoutError) as raised:
        session.call("write", ORDER, Counter(error))
    assert raised.value is error
    clock.advance(59)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [1, 2]
    clock.advance(1)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [3, 3]


def test_what_another_user_cached_during_the_grace_is_stale_for_the_writer(gov, clock):
    alice, tool = gov.session(user="alice"), Counter()
    with pytest.raises(TimeoutError):
        alice.call("undeclared", {}, Counter(TimeoutError()))
    gov.session(user="bob").call("read", ORDER, tool)
    clock.advance(61)
    assert alice.call("read", ORDER, tool).value == 2


def test_a_write_refused_by_its_signature_needs_no_grace(gov):
    session, tool = gov.session(), Counter()
    with pytest.raises(TypeError):
        session.call("write", {**ORDER, "typo": 1}, lambda resource: "ok")
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [1, 1]


async def test_a_cancelled_write_is_held_until_its_thread_really_ends(gov, gate, clock):
    session, tool = gov.session(), Counter()
    threads = []

    def slow_write(resource):
        threads.append(threading.current_thread())
        gate.hold()

    task = asyncio.create_task(session.acall("write", ORDER, slow_write))
    await asyncio.to_thread(gate.reached)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    clock.advance(1000)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [1, 2]
    gate.open()
    await asyncio.get_running_loop().shutdown_default_executor()
    threads[0].join(PATIENCE)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [3, 4]

    def is_cached_again():
        clock.advance(60)
        return [session.call("read", ORDER, tool).status for _ in range(2)] == ["executed", "cached"]

    eventually(is_cached_again)


def test_a_poll_invalidates_on_its_first_answer_and_each_changed_one(gov):
    session, read, status = gov.session(), Counter(), Counter("pending", "pending", "done")
    seen = [session.call("read", {"resource": "job:1:log"}, read).value]
    for _ in range(3):
        session.call("poll", {"job": 1}, status)
        seen.append(session.call("read", {"resource": "job:1:log"}, read).value)
    assert seen == [1, 2, 2, 3]


def test_order_does_not_rest_on_the_clock(gov, clock):
    session, tool = gov.session(), Counter()
    session.call("read", ORDER, tool)
    clock.advance(-1000)
    session.call("write", ORDER, Counter())
    assert session.call("read", ORDER, tool).value == 2


def test_a_files_etag_shows_a_change_at_once(make, tmp_path):
    session, path = make({"cat": Read(etag=file_etag("path"))}).session(), tmp_path / "a"

    def cat():
        return session.call(
            "cat", {"path": str(path)}, lambda **_: path.read_text() if path.exists() else "gone"
        )

    path.write_text("one")
    assert [cat().status, cat().status] == ["executed", "cached"]
    before = path.stat()
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    outcome = cat()
    assert (outcome.value, outcome.reason) == ("two", "its etag changed")
    path.unlink()
    assert cat().value == "gone"


async def test_an_etag_may_be_async_and_one_that_raises_bypasses(make):
    async def etag(args):
        return 1 / version

    session, tool, outcomes = make({"read": Read(etag=etag)}).session(), Counter(), []
    for version in (1, 1, 2, 0):  # noqa: B007
        outcomes.append(await session.acall("read", {}, tool))
    assert [each.value for each in outcomes] == [1, 1, 2, 3]
    assert outcomes[-1].reason == "its etag function raised ZeroDivisionError"


def test_a_result_is_not_stored_under_an_etag_that_changed_while_it_ran(make):
    content = ["a"]
    session = make({"read": Read(etag=lambda args: content[0])}).session()

    def read_after_a_change():
        content[0] = "b"
        return "b"

    session.call("read", {}, read_after_a_change)
    content[0] = "a"
    assert session.call("read", {}, lambda: content[0]).value == "a"


def test_a_write_whose_exception_an_outer_layer_hides_still_has_its_grace(gov):
    write, session, tool = gov.govern(Counter(TimeoutError()), name="write"), gov.session(), Counter()

    def forgiving(**arguments):
        with contextlib.suppress(TimeoutError):
            write(**arguments)

    session.call("write", ORDER, forgiving)
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [1, 2]


def test_a_write_that_returns_a_generator_may_still_land(gov):
    session, tool = gov.session(), Counter()
    session.call("write", ORDER, lambda resource: (yield))
    assert [session.call("read", ORDER, tool).value for _ in range(2)] == [1, 2]


def test_a_session_that_wrote_before_it_took_a_user_sees_that_write(gov):
    tool = Counter()
    gov.session(user="bob").call("read", ORDER, tool)
    session = gov.session()
    session.call("undeclared", {}, Counter())
    with gov.session(user="alice"), session:
        assert session.call("read", ORDER, tool).value == 2


def test_any_number_of_resources_can_be_invalidated_at_once(gov):
    session, orders = gov.session(), (0, 1500, 2999, 3000)

    def executed():
        calls = {n: session.call("read", {"resource": f"order:{n}"}, Counter()) for n in orders}
        return [n for n, outcome in calls.items() if outcome.status == "executed"]

    executed()
    gov.invalidate(f"order:{n}" for n in range(3000))
    assert executed() == [0, 1500, 2999]


def test_a_tool_named_by_an_enum_is_the_tool_of_that_name(make):
    name = enum.StrEnum("Name", ["by_enum"]).by_enum
    gov, tool = make({name: Read()}), Counter()
    session = gov.session()
    for invalidated, called in [("by_enum", name), (name, "by_enum")]:
        before = session.call(called, {}, tool).value
        gov.invalidate(tool=invalidated)
        assert session.call(called, {}, tool).value == before + 1
