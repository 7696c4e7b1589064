"""What a once-only call holds while it runs, and how an inner or a resumed call is matched to it."""

import dataclasses
from typing import Any

from governor_core.chain.call import Call, running_call
from governor_core.keys import digests
from governor_core.once.attempts import AttemptRecord, AttemptState
from governor_core.outcome import Outcome
from governor_core.policy.tool import HookLevel

_ANY_EQUAL_CALL = "any"


def idempotency_key() -> str:
    """Inside a once-only write, a key to pass downstream.

    It is the same for calls that count as repeats of each other, in every process and on every try. It
    changes once the write has been undone or released.
    """
    call = running_call()
    for each in (call, *call.ancestors) if call else ():
        if (state := each.state(OnceState)) is not None:
            return state.idempotency_key
    raise LookupError("idempotency_key() works only inside a tool that is declared Write(once_within=...)")


@dataclasses.dataclass
class OnceState:
    """What this stage keeps on a call: the names of its keys, and the key that its tool passes downstream."""

    keys: frozenset[str]
    idempotency_key: str


def shares_a_key(call: Call, other: Call) -> bool:
    ours, theirs = call.state(OnceState), other.state(OnceState)
    return ours is not None and theirs is not None and not ours.keys.isdisjoint(theirs.keys)


def is_resumed_by(earlier: AttemptRecord, call: Call) -> bool:
    if earlier.state is not AttemptState.PAUSED or earlier.resume is None:
        return False
    if earlier.resume == _ANY_EQUAL_CALL:  # a caller outside any session has no private key
        state = call.state(OnceState)
        return not earlier.is_withheld or (state is not None and state.keys == set(earlier.all_keys))
    return not earlier.is_withheld and earlier.resume == _resume_name(call)


def is_outermost(call: Call) -> bool:
    """False for a retry by something inside the call that holds the claim."""
    return not any(shares_a_key(call, ancestor) for ancestor in call.ancestors)


def resumed_by(call: Call, outcome: Outcome[Any] | None) -> str | None:
    """Work in the background goes on by itself, so nothing resumes it.

    An MCP client answers a question in a new request, and a plain call has no id to be known by.
    """
    if call.last_try.in_background:
        return None
    is_question = outcome is not None and outcome.has_value
    return _ANY_EQUAL_CALL if is_question or call.tool.level <= HookLevel.SESSION else _resume_name(call)


def _resume_name(call: Call) -> str | None:
    return call.request.id and digests.digest_of(call.request.id)
