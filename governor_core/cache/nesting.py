"""Passes what a call's result rests on up to the read that made the call."""

import threading
from typing import Any

from governor_core._util import forks
from governor_core._util.runtime import unwinding
from governor_core.chain.call import TRIES, Call, CallNext, Dependencies, refused
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.policy.effects import Read, Write

_MAX_INHERITED_MARKS = 4096


class Nesting:
    def __init__(self) -> None:
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        parent = call.parent
        if parent is None:
            return await call_next(call)
        with self._lock:
            parent.children += 1
            parent.open_children += 1
            is_unrepeatable = isinstance(call.policy, Write) and not call.policy.idempotent
            for ancestor in call.ancestors if is_unrepeatable else ():
                ancestor.made_write = True
        call.refresh = parent.refresh  # a result that must be fresh cannot rest on stored ones
        outcome = None
        try:
            # Looked at after `made_write` is set, so that this is refused or else the retry is.
            if is_unrepeatable and not call.is_left_alone and any(each.is_set() for each in TRIES.get()):
                return refused(call, "the call that made it has timed out, and may be tried again")
            if not isinstance(call.policy, Read) and any(each.verifies for each in call.ancestors):
                return refused(call, "a verification makes nothing but reads")
            outcome = await call_next(call)
            return outcome
        finally:
            unwinding(lambda: self._hand_up(parent, call, outcome))

    def _hand_up(self, parent: Call, child: Call, outcome: Outcome[Any] | None) -> None:
        with self._lock:
            if isinstance(parent.policy, Read) and parent.bypass_reason is None:
                parent.bypass_reason = _inherit(parent, child, outcome)
            if outcome is not None and outcome.error is not None and not isinstance(child.policy, Read):
                parent.inherited_error = outcome.error
            parent.open_children -= 1


def _inherit(parent: Call, child: Call, outcome: Outcome[Any] | None) -> str | None:
    """Narrows the parent's basis by the child's, or says why the parent cannot be stored."""
    if not isinstance(child.policy, Read):
        return "it made a call that is not a read"
    if outcome is None or outcome.failed or not outcome.has_value:
        return "a call that it made failed"
    if child.owner is not parent.owner or child.caller.user != parent.caller.user:
        return "it made a call as another user or through another governor"
    if child.policy.etag is not None:
        return "it made a read that has an etag"
    ours, theirs = parent.dependencies, child.dependencies
    if ours is None or theirs is None or child.bypass_reason or ours.stamp.epoch != theirs.stamp.epoch:
        return "it made a read that could not be cached"
    marks = tuple(dict.fromkeys(ours.marks + theirs.marks))
    if len(marks) > _MAX_INHERITED_MARKS:
        return "it made too many reads"
    # What `vary` picked is in the child's key and not in the parent's.
    share = "session" if child.tool.injects else digests.narrowest(ours.share, theirs.share)
    parent.dependencies = Dependencies(
        min(ours.stamp, theirs.stamp), marks, min(ours.expires, theirs.expires), share
    )
    return None
