"""Governs a call once when it passes several hooks, as a wrapped tool does under a middleware."""

from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.chain.tries import TryStatus
from governor_core.keys import marks
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import HookLevel, ToolCall
from governor_core.stores.client.client import StoreClient


def continues(outer: Call, inner: ToolCall) -> bool:
    """Does what `would_continue` does, and if the answer is yes notes that the call has reached this hook."""
    if does := would_continue(outer, inner):
        outer.last_try.reached = inner.tool.level
    return does


def would_continue(outer: Call, inner: ToolCall) -> bool:
    """Whether `inner` is the call `outer` itself, one hook further in.

    A second arrival is a retry, and one with other arguments was edited. Each is a call of its own.
    """
    if not outer.is_on_its_way_to(inner.tool):
        return False
    given, arrived = outer.request.args, inner.args
    if ignored := outer.policy.ignore:
        given, arrived = (
            {name: args[name] for name in args if name not in ignored} for args in (given, arrived)
        )
    # A function's own defaults may be added on the way, but nothing that another middleware adds.
    is_from_middleware = outer.tool.level is HookLevel.MIDDLEWARE and outer.last_try.reached is None
    if _all_in(given, arrived) and (not is_from_middleware or len(given) == len(arrived)):
        return True
    return outer.decision.is_same_call is not None and outer.decision.is_same_call(inner)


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


async def detect_interception(client: StoreClient, call_next: CallNext, call: Call) -> Outcome[Any]:
    """For a middleware: distrusts a result that did not come from this tool with these arguments."""
    outcome, this_try = await call_next(call), call.last_try
    if this_try.reached is None and not call.paused and not outcome.failed:
        this_try.bypass_reason = "later middleware changed or answered the call"
        if this_try.status is not TryStatus.DEFERRED:
            this_try.status = TryStatus.INTERCEPTED
        if not call.children.count:  # something ran that the governor never saw
            unknown = marks.changed_by_write(None, call.caller.reader)
            await client.send(call.scope, client.hold(unknown, call.tool.name).end())
    return outcome
