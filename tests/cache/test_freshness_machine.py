"""The freshness promises against a plain model of the world, which knows nothing of marks or clocks.

Calls are coroutines that the machine suspends inside their tool, so any interleaving is one step here.
"""

import asyncio
import contextlib
import contextvars
import itertools
import json
from collections import Counter
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from governor_core import Governor, Read, Write
from governor_core._util.runtime import Async, Blocking
from governor_core.cache.from_result import known_from
from governor_core.cache.keying import complete
from governor_core.policy.templates import Known
from governor_core.stores.client.operations import WriteHold
from governor_core.stores.protocol import ProvisionalChange
from tests.support.doubles import Clock

pytestmark = pytest.mark.every_store

CELLS = ["a:1", "a:2", "b:1", "home:alice", "home:bob"]
GRACE = 60
users = st.sampled_from(["alice", "bob", None])
paths = st.sampled_from([*CELLS[:4], "a", "*"])
TOOLS = {
    "read": Read(ttl=10_000, resources="{path}", share="everyone"),
    "vague_read": Read(ttl=10_000, share="everyone"),
    "private_read": Read(ttl=10_000, resources="{path}", share="user"),
    "outer_read": Read(ttl=10_000, resources=[], share="everyone"),
    "found_read": Read(ttl=10_000, resources="{$result.kind}:{$result.cells.id}", share="everyone"),
    "outer_found_read": Read(ttl=10_000, resources=[], share="everyone"),
    "timed_read": Read(ttl=lambda seen: seen["lasts"], resources="{path}", share="everyone"),
    "outer_timed_read": Read(ttl=10_000, resources=[], share="everyone"),
    "own_read": Read(ttl=10_000, resources="home:{$user}", share="everyone"),
    "tried_read": Read(ttl=10_000, resources=[], share="everyone"),  # wrong, but in shadow mode
    "write": Write(resources="{path}"),
    "tried_write": Write(resources="{$result.kind}:{$result.cells.id}"),
    "found_write": Write(resources="{$result.kind}:{$result.cells.id}"),
    "own_write": Write(resources="home:{$user}"),
}
INNER = {"outer_read": "private_read", "outer_found_read": "found_read", "outer_timed_read": "timed_read"}
ALL_READS = [name for name, each in TOOLS.items() if isinstance(each, Read)]
ALL_WRITES = ["found_write", "own_write", "write", "undeclared", "tried_write"]
ENDINGS = ["succeeds", "succeeds", "succeeds", "names nothing", "returns an error", "times out"]
reads, endings = st.sampled_from(ALL_READS), st.sampled_from(ENDINGS)
writes = st.sampled_from(ALL_WRITES)
# How far a call gets at first. A write has changed the world after two steps, and has not yet returned.
TO_THE_END = 4
progress = st.sampled_from([TO_THE_END, 2, 1])


class Pause:
    def __await__(self):
        yield


def covered(path):
    return [cell for cell in CELLS if path in ("*", cell, cell.partition(":")[0])]


def home_of(user):
    return f"home:{user}" if user else "home"


def naming(path):
    """The part of a result that names the cells of a path, and has no name for all of them."""
    cells = [{"id": cell.partition(":")[2]} for cell in covered(path)]
    return {} if path == "*" else {"kind": path.partition(":")[0], "cells": cells}


@dataclass
class Task:
    coroutine: object
    on_done: object
    context: contextvars.Context = field(default_factory=contextvars.copy_context)


class Freshness(RuleBasedStateMachine):
    hits = None
    store_url = "memory://"
    _runs = itertools.count()

    def __init__(self):
        super().__init__()
        self.clock = Clock()
        options = {"namespace": f"run {next(self._runs)}", "clock": self.clock, "grace": GRACE}
        self.gov = Governor(TOOLS, store=self.store_url, shadow="tried_*", **options)
        self.versions = itertools.count(1)
        self.world = dict.fromkeys(CELLS, 0)
        self.changes = []  # (cell, version, writer, whether it named its resources)
        self.may_land = []
        self.tasks = []
        self.asked = []

    def teardown(self):
        for task in self.tasks:
            with contextlib.suppress(asyncio.CancelledError):
                task.context.run(task.coroutine.throw, asyncio.CancelledError())
        self.gov.close()

    def start(self, coroutine, on_done, steps):
        self.tasks.append(task := Task(coroutine, on_done))
        self.proceed(task, steps)
        return task

    def proceed(self, task, steps):
        for _ in range(steps):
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
        self.changes += [(cell, version, writer, named) for cell in covered(path)]

    @rule(user=users, path=paths, tool=reads, steps=progress)
    def read(self, user, path, tool, steps):
        self.start_read(user, path, tool, steps)

    def start_read(self, user, path, tool, steps):
        session, asked_at = self.gov.session("chat", user=user), self.clock()
        args = {} if tool == "own_read" else {"path": path}
        path = args.get("path", home_of(user))
        self.asked.append((user, path, tool))
        reaches_all = tool != "vague_read"
        owed = [
            (cell, version)
            for cell, version, writer, named in self.changes
            if cell in covered(path) and (writer in (user, "outside") or (named and reaches_all))
        ]

        async def look(path=path):
            seen = {"for": user, "at": self.clock(), "lasts": 30, **naming(path), **self.world}
            await Pause()
            return seen

        async def look_through_another(path):
            return (await session.acall(INNER[tool], {"path": path}, look)).value

        def check(outcome):
            Freshness.hits[tool] += outcome.status != "executed"
            assert all(outcome.value[cell] >= version for cell, version in owed), (outcome, owed)
            if tool in ("private_read", "outer_read", "own_read"):
                assert outcome.value["for"] == user
            if "timed" in tool and outcome.status == "cached":
                assert asked_at < outcome.value["at"] + outcome.value["lasts"]

        function = look_through_another if tool in INNER else look
        return self.start(session.acall(tool, args, function), check, steps)

    @precondition(lambda self: self.asked)
    @rule(user=users)
    def read_all_again(self, user):
        """Most random reads are of something new, which can be neither a hit nor stale."""
        for asker, path, tool in list(dict.fromkeys(self.asked))[-4:]:
            self.read(user if tool == "own_read" else asker, path, tool, TO_THE_END)

    @rule(
        reader=users,
        tool=reads,
        before=progress,
        user=users,
        path=paths,
        name=writes,
        ending=endings,
        steps=progress,
    )
    def read_around_a_write(self, reader, tool, before, user, path, name, ending, steps):
        """Separate rules seldom meet on one cell."""
        path = home_of(user) if name == "own_write" else path
        first = self.start_read(reader, path, tool, before)
        self.write(user, path, name, ending, steps)
        self.proceed(first, TO_THE_END)
        self.read(reader, path, tool, TO_THE_END)

    @rule(user=users, path=paths, name=writes, ending=endings, steps=progress)
    def write(self, user, path, name, ending, steps):
        named = name != "undeclared"
        path = home_of(user) if name == "own_write" else path

        async def tool(path):
            await Pause()
            if ending == "times out":
                self.may_land.append((self.clock() + GRACE, path, user, named))
                raise TimeoutError
            self.change(path, user, named)
            await Pause()
            if ending == "returns an error":  # having changed other cells than those that it names
                return {"error": "it failed half way", **naming("b:1")}
            return json.dumps({} if ending == "names nothing" else naming(path))

        call = self.gov.session("chat", user=user).acall(name, {"path": path}, tool)
        self.start(call, lambda _: None, steps)

    @precondition(lambda self: self.tasks)
    @rule(index=st.integers(0, 7))
    def resume(self, index):
        self.advance(self.tasks[index % len(self.tasks)])

    @precondition(lambda self: self.tasks)
    @rule(index=st.integers(0, 7))
    def cancel(self, index):
        task = self.tasks.pop(index % len(self.tasks))
        with pytest.raises(asyncio.CancelledError):
            task.context.run(task.coroutine.throw, asyncio.CancelledError())

    @precondition(lambda self: self.may_land)
    @rule()
    def land_late(self):
        deadline, path, user, named = self.may_land.pop(0)
        if self.clock() < deadline:
            self.change(path, user, named)
            self.clock.now = deadline

    @rule(path=paths)
    def change_outside(self, path):
        self.change(path, "outside", True)
        self.gov.invalidate(path)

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


def meet_every_read_with_every_write():
    """Goes through one rule's cases in turn, so that what is covered does not depend on chance."""
    Freshness.hits, machine = Counter(), Freshness()
    timings = [(TO_THE_END, TO_THE_END), (TO_THE_END, 2), (1, TO_THE_END)]
    try:
        for name, ending, tool, (before, steps) in itertools.product(
            ALL_WRITES[:3], dict.fromkeys(ENDINGS), ALL_READS, timings
        ):
            path = "home:alice" if tool == "own_read" else "a:1"
            machine.read_around_a_write("alice", tool, before, "alice", path, name, ending, steps)
            for task in list(machine.tasks):
                machine.proceed(task, TO_THE_END)
            machine.read_all_again("alice")
            machine.pass_time(GRACE + 1)
            machine.read_all_again("alice")
            machine.asked.clear(), machine.changes.clear()
            machine.change_outside("*")
    finally:
        machine.teardown()


def test_no_write_leaves_a_read_stale_and_each_read_is_served(store_url, monkeypatch):
    monkeypatch.setattr(Freshness, "store_url", store_url)
    meet_every_read_with_every_write()
    assert [tool for tool in ALL_READS if not Freshness.hits[tool]] == ["tried_read"]


def test_no_read_is_stale_and_none_leaks(store_url, monkeypatch):
    # Small bounds, so that the store keeps forgetting.
    in_memory = store_url == "memory://"
    monkeypatch.setattr(
        Freshness, "store_url", store_url + ("?max_entries=4&max_marks=6" if in_memory else "&max_marks=6")
    )
    Freshness.hits = Counter()
    run_state_machine_as_test(
        Freshness, settings=settings(max_examples=120 if in_memory else 50, stateful_step_count=50)
    )
    # A governor that never hits would pass the rest.
    assert Freshness.hits.total() and not Freshness.hits["tried_read"]


def trusting_any_result(call, outcome):
    return known_from(call.caller.user, outcome.value if outcome.has_value else None)


def restamped(state, call, outcome):
    complete(state, call, outcome)
    state.dependencies = state.dependencies._replace(
        stamp=call.owner.client.store.lookup(None, (), "")[1].now
    )


def holding_nothing_provisionally(self, store, running, calls=WriteHold.calls):
    return [] if running and isinstance(self.change, ProvisionalChange) else calls(self, store, running)


BREAKAGES = {
    "nothing stands in while a write runs": (
        "stores.client.operations.WriteHold.calls",
        holding_nothing_provisionally,
    ),
    "a read in shadow mode is served": ("policy.declarations.Declarations.is_on_trial", lambda *_: False),
    "writes are ignored": ("policy.mark_templates.MarkTemplates.changed", lambda self, args, reader: ()),
    "a failed write's result is trusted": ("cache.writes.known_after", trusting_any_result),
    "a missing path names one resource": ("policy.templates._ANY", "unknown"),
    "a read does not watch what its result names": (
        "policy.mark_templates.MarkTemplates.watched_with",
        lambda self, args, known: (),
    ),
    "a read counts from when its resources are known": ("cache.stage.complete", restamped),
    "the user is ignored by writes": ("cache.writes.known_before", lambda call: Known("nobody")),
    "a ttl function is ignored": ("cache.from_result.ttl_of", lambda *arguments: 10_000),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_the_machine_catches_a_broken_rule(monkeypatch, breakage):
    target, broken = BREAKAGES[breakage]
    monkeypatch.setattr(f"governor_core.{target}", broken)
    with pytest.raises(AssertionError):
        meet_every_read_with_every_write()
