"""The stage of a call that a tool makes: the enclosing read inherits what its result depends on."""

from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import unwinding
from governor_core.cache.state import CacheState, Dependencies
from governor_core.chain.call import TIMEOUTS, Call, CallNext, refused
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.policy.effects import Read, Write

_MAX_INHERITED_MARKS = 4096


class Nesting:
    def __init__(self) -> None:
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        parent = call.parent
        assert parent is not None
        is_unrepeatable = isinstance(call.policy, Write) and not call.policy.idempotent
        with self._lock:
            parent.children.count += 1
            parent.children.running += 1
            for ancestor in call.ancestors if is_unrepeatable else ():
                ancestor.children.made_write = True
        call.decision.refresh = parent.decision.refresh  # a result that must be fresh cannot use stored ones
        outcome = None
        try:
            # Checked after `made_write` is set, so that either this call is refused or the retry is.
            if is_unrepeatable and not call.is_left_alone and any(each.is_set() for each in TIMEOUTS.get()):
                return refused(call, "the call that made it has timed out, and may be tried again")
            if not isinstance(call.policy, Read) and any(each.verifies for each in call.ancestors):
                return refused(call, "a verification may make only reads")
            outcome = await call_next(call)
            return outcome
        finally:
            unwinding(lambda: self._pass_to_parent(parent, call, outcome))

    def _pass_to_parent(self, parent: Call, child: Call, outcome: Outcome[Any] | None) -> None:
        with self._lock:
            if isinstance(parent.policy, Read) and parent.bypass_reason is None:
                parent.bypass(_inherit(parent, child, outcome))
            if outcome is not None and outcome.error is not None and not isinstance(child.policy, Read):
                parent.last_try.nested_error = outcome.error
            parent.children.running -= 1


def _inherit(parent: Call, child: Call, outcome: Outcome[Any] | None) -> str | None:
    """Adds the child's dependencies to the parent's, or says why the parent cannot be stored."""
    if not isinstance(child.policy, Read):
        return "it made a call that is not a read"
    if outcome is None or outcome.failed or not outcome.has_value:
        return "a call that it made failed"
    if child.owner is not parent.owner or child.caller.user != parent.caller.user:
        return "it made a call as another user or through another governor"
    if child.route.on_trial and not parent.shadow:
        return "it made a read that is in shadow mode"
    if child.policy.etag is not None:
        return "it made a read that has an etag"
    state, inner = parent.state(CacheState), child.state(CacheState)
    ours, theirs = state and state.dependencies, inner and inner.dependencies
    if not state or not ours or not theirs or child.bypass_reason or ours.stamp.epoch != theirs.stamp.epoch:
        return "it made a read that could not be cached"
    marks = tuple(dict.fromkeys(ours.marks + theirs.marks))
    if len(marks) > _MAX_INHERITED_MARKS:
        return "it made too many reads"
    # What `vary` picked is in the child's key and not in the parent's.
    share = "session" if child.tool.injects else digests.narrowest(ours.share, theirs.share)
    stamp, expires = min(ours.stamp, theirs.stamp), min(ours.expires, theirs.expires)
    state.dependencies = Dependencies(stamp, marks, expires, share)
    return None
