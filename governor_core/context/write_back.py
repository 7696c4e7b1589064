"""Refuses a write that would save one of the context budget's pointers or markers as if it were content."""

from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.call import NOT_RUN, Call, CallNext, refused
from governor_core.context import placeholders
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.policy.effects import Write
from governor_core.policy.tool import PAGER

_MAX_REMEMBERED = 10_000


class WriteBackCheck:
    """It goes by the wording, so a worker refuses what another one showed, with no store between them."""

    def __init__(self) -> None:
        # Such sentences that a tool itself returned to a session, as a file that quotes one does.
        self._real_content: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        if call.is_left_alone or not call.tool.exists or call.tool.name == PAGER:
            return await call_next(call)
        given = placeholders.find(dict(call.request.args))
        for sentence, kind in given.items() if isinstance(call.policy, Write) else ():
            if not self._is_real_content(call, sentence):
                notice = (
                    f"{NOT_RUN} Its arguments hold {kind.name}. That was put into your context by "
                    f"toolgovernor, and is not the real content. {kind.advice}"
                )
                return refused(call, f"its arguments hold {kind.name}", notice)
        outcome = await call_next(call)
        # A tool may echo its arguments, and a subagent may repeat what it was shown.
        if outcome.has_value and not given and not call.children.count:
            for sentence in placeholders.find(outcome.value):
                with self._lock:
                    self._real_content[_key(call, sentence)] = None
        return outcome

    def _is_real_content(self, call: Call, sentence: str) -> bool:
        with self._lock:
            return _key(call, sentence) in self._real_content


def _key(call: Call, sentence: str) -> str:
    return digests.digest_of(call.caller.audiences["session"], sentence)
