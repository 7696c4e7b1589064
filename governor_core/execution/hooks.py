"""Governs a call once when it passes several layers, as a wrapped tool does under a middleware."""

import sys
from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.errors import Unrepresentable
from governor_core.keys import marks
from governor_core.once import equality
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import HookLevel, ToolCall
from governor_core.stores.client.client import StoreClient


def continues(outer: Call, inner: ToolCall) -> bool:
    """`would_continue`, and if so notes that it got here."""
    if does := would_continue(outer, inner):
        outer.innermost = inner.tool.level
    return does


def would_continue(outer: Call, inner: ToolCall) -> bool:
    """Whether `inner` is the call `outer` itself, one layer further in.

    A second arrival is a retry, and one with other arguments was edited: each is a call of its own.
    """
    reached = outer.tool.level if outer.innermost is None else outer.innermost
    if inner.tool.name != outer.tool.name or inner.tool.level >= reached:
        return False
    given, arrived = outer.request.args, inner.args
    if ignored := outer.policy.ignore:
        given, arrived = (
            {name: args[name] for name in args if name not in ignored} for args in (given, arrived)
        )
    # A function's own defaults may be added on the way, but nothing that another middleware adds.
    if _all_in(given, arrived) and (reached is not HookLevel.MIDDLEWARE or len(given) == len(arrived)):
        return True
    return bool(outer.once_keys) and _is_same_write(outer, inner)


def _is_same_write(outer: Call, inner: ToolCall) -> bool:
    """One whose arguments were only converted on the way would be refused by its own claim."""
    try:
        first, second = (
            equality.once_digests(each, outer.policy.ignore, sys.maxsize) for each in (outer.request, inner)
        )
    except Unrepresentable:
        return False
    return not set(first).isdisjoint(second)


def announces(governed: Call, name: str, args: Arguments) -> bool:
    """Whether a framework that tells its observers of a call means this one."""
    return name == governed.tool.name and _all_in(args, governed.args)


def _all_in(some: Arguments, others: Arguments) -> bool:
    try:
        return all(
            name in others and (others[name] is value or others[name] == value)
            for name, value in some.items()
        )
    except Exception:  # values, such as arrays, that cannot be compared
        return False


async def relay(client: StoreClient, call_next: CallNext, call: Call) -> Outcome[Any]:
    """For a middleware: distrusts a result that did not come from this tool with these arguments."""
    outcome = await call_next(call)
    if call.innermost is None and call.ran and not call.paused and not outcome.failed:
        call.bypass_reason, call.answered_by_another = "later middleware changed or answered the call", True
        if not call.children:
            # Something ran that the governor never saw.
            unknown = marks.changed_by_write(None, call.caller.reader)
            await client.send(call.scope, client.hold(unknown, call.tool.name).end())
    return outcome
