"""Finds out whether a once-only write's resources have changed since it took effect."""

from typing import NamedTuple

from governor_core.keys import marks
from governor_core.once.attempts import AttemptRecord
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Poll
from governor_core.policy.tool import Tool
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import CLEARED, FORGOTTEN


class LaterChange(NamedTuple):
    """What happened to an attempt's resources after it.

    Attributes:
        cause: The tool that changed them, or what else did.
        rules_out_done: Whether the write may have been reversed, so that it must not be called done.
    """

    cause: str
    rules_out_done: bool


async def change_since(
    client: StoreClient,
    scope: StoreScope,
    declarations: Declarations,
    attempt: AttemptRecord,
    reader: str,
    running: list[str],
) -> LaterChange | None:
    """`reader` makes the repeat, inside calls of the `running` tools. Raises `StoreError`."""
    if not attempt.marks:
        return None
    # With unknown resources every write of the user's overlaps, which is only a suspicion.
    is_declared = any(mark[0] != marks.PERSONAL for mark in attempt.marks)
    watched = marks.overlapping([*attempt.marks, marks.OWN_WRITE + reader])  # they may have signed in since
    _, writes = await client.lookup(scope, None, marks.of_writes(watched), "")
    if writes.held or writes.cause == FORGOTTEN:
        # Tick 0 means that no write was logged, as for an attempt that an earlier version recorded.
        is_lost = writes.held or writes.changed > 0
        if is_lost:
            return LaterChange("a write that the store no longer remembers", is_declared)
    elif writes.cause == CLEARED:
        return LaterChange("something before the cache was cleared", False)
    elif not marks.is_logged_by(writes.cause, attempt.id):
        return LaterChange(repr(marks.tool_in_log(writes.cause)), is_declared)
    # The log holds neither a write that is still running, nor one by a governor with no once-only writes.
    _, survey = await client.lookup(scope, None, watched, "")
    if survey.cause == attempt.tool and writes.cause == FORGOTTEN:  # its own write, or a later one
        return LaterChange(f"another call of {attempt.tool!r}", False)
    if survey.cause in (attempt.tool, FORGOTTEN, CLEARED) or (survey.held and survey.cause in running):
        return None
    if survey.cause.endswith("()"):
        return LaterChange("something outside the agent", False)
    is_write = not isinstance(declarations.fixed_policy(Tool(survey.cause)), Poll)
    return LaterChange(repr(survey.cause), is_declared) if is_write else None


async def last_write_after(client: StoreClient, scope: StoreScope, attempt: AttemptRecord) -> str | None:
    """The log's entry for a write that came after this attempt, if there is one. Raises `StoreError`."""
    watched = marks.of_writes(marks.overlapping(attempt.marks or ()))
    _, writes = await client.lookup(scope, None, watched, "")
    is_other = writes.cause not in (CLEARED, FORGOTTEN) and not marks.is_logged_by(writes.cause, attempt.id)
    return writes.cause if is_other and not writes.held else None
