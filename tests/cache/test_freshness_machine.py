"""The freshness promises against a plain model of the world, which knows nothing of marks or clocks.

Calls are coroutines that the machine suspends inside their tool, so any interleaving is one step here.
"""

import asyncio
import contextlib
import contextvars
import itertools
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from governor_core import Governor, Read, Write
from governor_core._util.runtime import Async, Blocking
from tests.support.doubles import Clock

pytestmark = pytest.mark.every_store

CELLS = ["a:1", "a:2", "b:1"]
GRACE = 60
users = st.sampled_from(["alice", "bob", None])
paths = st.sampled_from([*CELLS, "a", "*"])
TOOLS = {
    "read": Read(ttl=10_000, resources="{path}", share="everyone"),
    "vague_read": Read(ttl=10_000, share="everyone"),
    "private_read": Read(ttl=10_000, resources="{path}", share="user"),
    "outer_read": Read(ttl=10_000, resources=[], share="everyone"),
    "write": Write(resources="{path}"),
}


class Pause:
    def __await__(self):
        yield


def covered(path):
    return [cell for cell in CELLS if path in ("*", cell, cell[0])]


@dataclass
class Task:
    coroutine: object
    on_done: object
    context: contextvars.Context = field(default_factory=contextvars.copy_context)


class Freshness(RuleBasedStateMachine):
    hits = 0
    store_url = "memory://"
    _runs = itertools.count()

    def __init__(self):
        super().__init__()
        self.clock = Clock()
        self.gov = Governor(
            TOOLS, store=self.store_url, namespace=f"run {next(self._runs)}", clock=self.clock, grace=GRACE
        )
        self.versions = itertools.count(1)
        self.world = dict.fromkeys(CELLS, 0)
        self.settled = []  # (cell, version, writer, whether it named its resources) of writes that are over
        self.may_land = []
        self.tasks = []

    def teardown(self):
        for task in self.tasks:
            with contextlib.suppress(asyncio.CancelledError):
                task.context.run(task.coroutine.throw, asyncio.CancelledError())
        self.gov.close()

    def start(self, coroutine, on_done, finish):
        task = Task(coroutine, on_done)
        self.tasks.append(task)
        for _ in range(4 if finish else 1):
            if task in self.tasks:
                self.advance(task)

    def advance(self, task):
        try:
            task.context.run(task.coroutine.send, None)
        except (StopIteration, TimeoutError) as ending:
            self.tasks.remove(task)
            task.on_done(getattr(ending, "value", None))

    def change(self, path, writer, named):
        version = next(self.versions)
        self.world.update(dict.fromkeys(covered(path), version))
        return [(cell, version, writer, named) for cell in covered(path)]

    @rule(
        user=users, path=paths, tool=st.sampled_from([n for n in TOOLS if n != "write"]), finish=st.booleans()
    )
    def read(self, user, path, tool, finish):
        session = self.gov.session("chat", user=user)
        reaches_all = tool != "vague_read"
        owed = [
            (cell, version)
            for cell, version, writer, named in self.settled
            if cell in covered(path) and (writer in (user, "outside") or (named and reaches_all))
        ]

        async def look(path):
            seen = {"for": user, **self.world}
            await Pause()
            return seen

        async def look_through_another(path):
            return (await session.acall("private_read", {"path": path}, look)).value

        def check(outcome):
            Freshness.hits += outcome.status != "executed"
            assert all(outcome.value[cell] >= version for cell, version in owed), (outcome, owed)
            assert tool in ("read", "vague_read") or outcome.value["for"] == user

        function = look_through_another if tool == "outer_read" else look
        self.start(session.acall(tool, {"path": path}, function), check, finish)

    @rule(user=users, path=paths, named=st.booleans(), times_out=st.booleans(), finish=st.booleans())
    def write(self, user, path, named, times_out, finish):
        changes = []

        async def tool(path):
            await Pause()
            if times_out:
                self.may_land.append((self.clock() + GRACE, path, user, named))
                raise TimeoutError
            changes.extend(self.change(path, user, named))
            await Pause()

        call = self.gov.session("chat", user=user).acall(
            "write" if named else "undeclared", {"path": path}, tool
        )
        self.start(call, lambda _: self.settled.extend(changes), finish)

    @precondition(lambda self: self.tasks)
    @rule(index=st.integers(0, 7))
    def resume(self, index):
        self.advance(self.tasks[index % len(self.tasks)])

    @precondition(lambda self: self.may_land)
    @rule()
    def land_late(self):
        deadline, path, user, named = self.may_land.pop(0)
        if self.clock() < deadline:
            changes = self.change(path, user, named)
            self.clock.now = deadline
            self.settled += changes

    @rule(path=paths)
    def change_outside(self, path):
        changes = self.change(path, "outside", True)
        self.gov.invalidate(path)
        self.settled += changes

    @rule(seconds=st.sampled_from([1, 61]))
    def pass_time(self, seconds):
        self.clock.advance(seconds)


@pytest.fixture(autouse=True)
def no_event_loop(monkeypatch):
    async def wait(self, signal, timeout):
        await Pause()

    monkeypatch.setattr(Async, "wait", wait)
    monkeypatch.setattr(Async, "ask", Blocking.ask)
    monkeypatch.setattr(Async, "liveness", lambda self: lambda: True)


def test_no_read_is_stale_and_none_leaks(store_url, monkeypatch):
    # Small bounds, so that the store keeps forgetting.
    in_memory = store_url == "memory://"
    monkeypatch.setattr(
        Freshness, "store_url", store_url + ("?max_entries=4&max_marks=6" if in_memory else "&max_marks=6")
    )
    Freshness.hits = 0
    run_state_machine_as_test(
        Freshness, settings=settings(max_examples=250 if in_memory else 100, stateful_step_count=50)
    )
    assert Freshness.hits > 20  # a governor that never hits would pass the rest


def test_the_machine_catches_a_governor_that_ignores_writes(monkeypatch):
    monkeypatch.setattr(
        "governor_core.policy.mark_templates.MarkTemplates.changed", lambda self, args, reader: ()
    )
    with pytest.raises(AssertionError):
        quick = settings(
            max_examples=250, stateful_step_count=50, phases=["generate"], report_multiple_bugs=False
        )
        run_state_machine_as_test(Freshness, settings=quick)
