"""What the application does to the cache from outside: invalidates or clears it."""

import contextlib
import itertools
from collections.abc import Sequence

from governor_core._util.interrupts import release_locks, releases_locks
from governor_core._util.runtime import Runtime
from governor_core.api import settling
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import digests, marks
from governor_core.policy.effects import Arguments
from governor_core.policy.templates import MAX_RESOURCES
from governor_core.policy.tool import Tool
from governor_core.stores.client.client import StoreScope
from governor_core.telemetry.events import EventKind

_MAX_OPTIONAL_ARGUMENTS = 8


@releases_locks
async def invalidate(
    engine: Engine, runtime: Runtime, resources: Sequence[str], tool: str | None, args: Arguments | None
) -> None:
    # In batches, so that none keeps the store busy for long.
    changes = [
        marks.changed_from_outside(resources[start : start + MAX_RESOURCES])
        for start in range(0, len(resources), MAX_RESOURCES)
    ]
    what = ["resources"] if resources else []
    if tool is not None:
        changes.append((marks.of_tool(tool),) if args is None else _marks_of_call(engine, tool, args))
        what.append("a tool" if args is None else "one call")
    scope, holds = (
        StoreScope(runtime),
        [engine.services.client.hold(changed, "invalidate()").end() for changed in changes],
    )
    try:
        while holds and scope.failure is None:
            await engine.services.client.send(scope, holds[-1])
            holds.pop()
    finally:
        release_locks()
        for hold in holds:  # the store failed, or the caller was cancelled or interrupted
            engine.services.client.enqueue(hold)
    reason = f"the application invalidated {' and '.join(what) or 'nothing'}"
    engine.services.events.emit(
        EventKind.INVALIDATE, reason, tool, arguments=args, resources=tuple(resources)
    )


@releases_locks
async def clear(engine: Engine, runtime: Runtime) -> None:
    scope = StoreScope(runtime)
    await settling.clear_keeping_later_writes(engine, scope)
    engine.fast_path.forget()
    with contextlib.suppress(StoreError):  # what is left is stale, and expires by itself
        await engine.services.client.request(scope, engine.services.client.store.sweep)
    engine.services.events.emit(EventKind.INVALIDATE, "the application cleared the cache", resources=("*",))


def _marks_of_call(engine: Engine, name: str, args: Arguments) -> marks.Marks:
    """Any of `args` may be a default that the stored call left out; this process may not know which."""
    if len(args) > _MAX_OPTIONAL_ARGUMENTS:
        return (marks.of_tool(name),)
    ignored, limit = (
        engine.services.declarations.declared_for(Tool(name), args)[0].ignore,
        engine.services.config.max_value_bytes,
    )
    left_out = (some for count in range(len(args) + 1) for some in itertools.combinations(args, count))
    try:
        calls = [digests.call_digest(name, args, {*ignored, *some}, limit) for some in left_out]
    except Unrepresentable:
        return (marks.of_tool(name),)
    return (marks.of_call(calls[0]), *map(marks.of_call_without_defaults, dict.fromkeys(calls)))
