"""Makes writes, and polls whose answer has changed, invalidate what they overlap."""

import threading
from typing import Any

from cachetools import LRUCache

from governor_core import forks, keys, marks
from governor_core.calls.call import Call, Proceed
from governor_core.ledger import Ledger, new_change
from governor_core.marks import Marks
from governor_core.outcome import Outcome
from governor_core.runtime import ThreadJob

_MAX_POLLS = 10_000


class Writes:
    """Holds a write's marks from before it starts until it can no longer land."""

    def __init__(self, ledger: Ledger, grace: float) -> None:
        self._ledger = ledger
        self._grace = grace

    async def __call__(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        change = new_change(changed_marks(call), call.tool.name[:100])
        if not change.marks:
            return await proceed(call)
        try:
            await self._ledger.begin(call.runtime, change)
            outcome = await proceed(call)
        except BaseException:
            # Cancelling a caller does not stop the thread that runs its tool.
            (call.job or ThreadJob()).abandon(lambda: self._ledger.end_soon(change, self._grace))
            raise
        await self._ledger.end(call.runtime, change, self._grace if may_still_land(call, outcome) else 0.0)
        return outcome


class Polls:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.after_fork()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()
        # Forgetting an answer makes the next one a first, which invalidates.
        self._answers: LRUCache[str, str | None] = LRUCache(_MAX_POLLS)

    async def __call__(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        changed = changed_marks(call)
        outcome = await proceed(call)
        if call.paused or not changed:
            return outcome
        poll = keys.digest_of(call.caller.audiences["session"], call.tool.origin, call.digest, *changed)
        answer = call.fingerprint(outcome) if call.digest else None
        with self._lock:
            unchanged = answer is not None and self._answers.get(poll) == answer
        if not unchanged:
            await self._ledger.end(call.runtime, new_change(changed, call.tool.name[:100]))
            # Only now, or an equal poll could return before the invalidation is in place.
            with self._lock:
                self._answers[poll] = answer
        return outcome


def changed_marks(call: Call) -> Marks:
    reader = call.caller.reader
    try:
        return marks.changed_by_write(call.policy.named_resources(call.args), reader)
    except Exception as error:
        # It meant to name resources for every user, and they could be any.
        call.doubt = (
            f"its resources function failed with {type(error).__name__}, so it invalidated everything"
        )
        return tuple({*marks.changed_by_write(["*"], reader), *marks.changed_by_write(None, reader)})


def may_still_land(call: Call, outcome: Outcome[Any]) -> bool:
    raised = outcome.error is not None or (call.reply is not None and call.reply.failed)
    return raised and call.ran and not call.paused
