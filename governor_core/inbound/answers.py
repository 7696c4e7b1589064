"""What each kind of answer does to a stored call. A rule returns the changed call, or None to drop it."""

from collections.abc import Callable, Collection
from typing import TypeAlias

from governor_core.chain.conversation import Fields
from governor_core.inbound.parked import id_of

# It is given a call and the record that holds it.
Rule: TypeAlias = Callable[[Fields, Fields], Fields | None]


def plain_yes(call: Fields, record: Fields) -> Fields | None:
    """The user was surely asked about the last step's calls. The model may have given up an earlier one."""
    if call["state"] == "parked":
        is_last = call.get("step", record["step"]) == record["step"]
        return {**call, "state": "confirmed" if is_last else "allowed"}
    return neutral(call, record) if call["state"] == "allowed" else {**call, "button": False}


def other_yes(call: Fields, record: Fields) -> Fields | None:
    """The rest of the message may change what the user wants, so the model has to read it first."""
    if call["state"] in ("parked", "confirmed") and not call.get("button"):
        return {**call, "state": "allowed"}
    return neutral(call, record)


def neutral(call: Fields, record: Fields) -> Fields | None:
    """After a button, an application may need a message of its own to start the turn."""
    return {**call, "button": False} if call.get("button") else None


def no(call: Fields, record: Fields) -> Fields | None:
    return None


def unasked(call: Fields, record: Fields) -> Fields | None:
    return None if call["state"] == "parked" else call


def confirm_button(ids: Collection[str] | None) -> Rule:
    def rule(call: Fields, record: Fields) -> Fields | None:
        if ids is None and call["state"] == "parked":
            return {**(plain_yes(call, record) or call), "button": True}
        if ids is not None and id_of(call) in ids and call["state"] != "issued":
            return {**call, "state": "confirmed", "button": True}
        return call

    return rule


def decline_button(ids: Collection[str] | None) -> Rule:
    return lambda call, record: None if ids is None or id_of(call) in ids else call
