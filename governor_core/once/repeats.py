"""The outcome of a repeated once-only write, and what the model is told of it."""

from typing import Any

from governor_core.cache import results
from governor_core.chain.call import NOT_RUN, Call, refused
from governor_core.errors import StoreError, Unrepresentable
from governor_core.once import identity
from governor_core.once.attempts import AttemptRecord, AttemptState, Failure
from governor_core.once.changes import LaterChange
from governor_core.once.identity import ClaimKey
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Write
from governor_core.telemetry.events import EventKind

_CHECK = "Check whether it took effect, or tell the user."


def of_another_caller(call: Call) -> Outcome[Any]:
    """Says nothing of how the other attempt went."""
    notice = (
        f"{NOT_RUN} The same action has already been requested, and may be done only once. "
        "Do not repeat it. Look up the current state, or tell the user."
    )
    return refused(call, "an equal call was made by a caller who is not known to be this one", notice)


def of_unfinished(call: Call, earlier: AttemptRecord, *, is_retry: bool) -> Outcome[Any]:
    """`is_retry` says that the repeat comes from inside the call that holds the claim."""
    if earlier.state is AttemptState.PAUSED:
        notice = f"{NOT_RUN} The same call is waiting for approval, or goes on as a task."
        return refused(call, "an equal call is paused", notice)
    if earlier.state is AttemptState.RUNNING and not is_retry:
        return refused(call, "an equal call is still running", f"{NOT_RUN} The same call is still running.")
    notice = (
        f"{NOT_RUN} An earlier attempt at it did not clearly succeed, and its outcome is unknown: "
        f"it may have taken effect. {_advice(call, earlier.failure)}"
    )
    return refused(call, "outcome unknown: an earlier attempt may have taken effect", notice)


def of_done(call: Call, earlier: AttemptRecord, key: ClaimKey, change: LaterChange | None) -> Outcome[Any]:
    if change is not None and change.rules_out_done:
        notice = (
            f"{NOT_RUN} An equal call of {call.tool.name!r} succeeded earlier, and may be made only once. "
            f"Since then {change.cause} has changed or may have changed the same thing, so the earlier "
            "result may no longer hold. Look up the current state, and tell the user that it was not "
            "done again."
        )
        return refused(call, f"an equal call took effect, and was followed by {change.cause}", notice)
    if not key.is_exact and (unknown := identity.unknown_key_arguments(call)):
        notice = (
            f"{NOT_RUN} It cannot be told from an earlier call that may be made only once. Tell the user."
        )
        return refused(call, f"once_key names {unknown[0]!r}, which is no argument of the call", notice)
    call.decision.kind = EventKind.ALREADY_DONE
    reason, notes = "an equal call has taken effect", ["This was already done, and was not done again."]
    try:
        outcome = results.unpack(earlier.result, Status.ALREADY_DONE, reason, call.request.function)
        notes.append("This is the result of the first call.")
    except Unrepresentable:
        outcome = Outcome(Status.ALREADY_DONE, reason)
        notes.append("Its result is not available.")
    if not key.is_exact:
        notes.append(
            f"{_what_repeats(call)} The other arguments of this call differed, and were not applied."
        )
    if change is not None:
        notes.append(f"It may since have been changed by {change.cause}, so check the current state.")
    outcome.notice = " ".join(notes)
    return outcome


def of_store_failure(call: Call, failure: StoreError) -> Outcome[Any]:
    return refused(call, f"it cannot be recorded: {failure}", f"{NOT_RUN} It can be tried again later.")


def of_lost_records(call: Call) -> Outcome[Any]:
    reason = "the store lost its once-only records; wait out the window, or call accept_lost_attempts()"
    return refused(call, reason, f"{NOT_RUN} It cannot be told whether it was done before. Tell the user.")


def _advice(call: Call, failure: Failure | None) -> str:
    quoted = f"It answered {failure.text!r}. " if failure else ""
    if failure is None or failure.is_transient:
        return f"{quoted}Do not repeat it, even with other arguments. {_CHECK}"
    return (
        f"{quoted}If that shows that the call was rejected, correct it and call again. {_what_repeats(call)} "
        "Otherwise check whether it took effect, or tell the user."
    )


def _what_repeats(call: Call) -> str:
    assert isinstance(call.policy, Write)
    if call.policy.once_key is None:
        return "A call with the same arguments counts as a repeat."
    same = f" with the same {' and '.join(call.policy.once_key)}" if call.policy.once_key else ""
    return f"Any call{same} counts as a repeat."
