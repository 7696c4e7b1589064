"""The stored form of parked calls.

Each participant in a conversation has a separate record, so nobody can confirm another's calls. A call's
`state` is one of these, and the call is removed from the record when it runs:

    parked      It waits for an answer.
    confirmed   The governor will give it to the agent, without asking the model.
    issued      The governor has done so.
    allowed     It runs if the model asks for exactly it again in this turn.

A call with `button` set was confirmed by `Session.confirm`, so its turn has not begun yet.
"""

import base64
import contextlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from governor_core.chain.call import Call
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.chain.masks import masks_of
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests

_MAX_QUOTED = 200
_IDENTIFIER = re.compile(r"(?:^|_)(?i:ids?|number|uuid|key|path|url)$|[a-z]I[dD]s?$")
_QUANTITY = re.compile(r"amount|price|quantity|total|count$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Parked:
    """A write that is waiting for its owner's confirmation, or that is confirmed and has not run yet.

    Attributes:
        arguments: As the model gave them, so a masked value is still a placeholder.
        id: Names the call for `Session.confirm` and `Session.decline`, as in a button's payload.
    """

    tool: str
    arguments: Mapping[str, Any]
    confirmed: bool
    expires_at: float
    id: str = ""


def key_of(conversation: ConversationState) -> str:
    return conversation.key_for("parked", conversation.caller.speaker)


def calls_in(record: Fields | None) -> list[Fields]:
    return record["calls"] if record else []


def with_calls(record: Fields | None, calls: list[Fields]) -> Fields | None:
    """Returns the record with its calls replaced, or None (which removes it) if no calls are left."""
    return {**record, "calls": calls} if record and calls else None


def id_of(call: Fields) -> str:
    return digests.digest_of(call["tool"], call["arguments"], call.get("step"))[:16]


def as_fields(call: Call, digest: str, step: str, max_bytes: int) -> Fields:
    """Returns a call in its stored form. Raises `Unrepresentable` if its arguments cannot be encoded."""
    given, masks = dict(call.request.args), masks_of(call)
    arguments = masks.in_data(given) if masks else given
    return {
        "tool": call.tool.name,
        "arguments": base64.b64encode(codec.encode(arguments, max_bytes)).decode(),
        "digest": digest,
        "step": step,
        "subject": digests.call_digest(call.tool.name, _subject(call, arguments), (), max_bytes),
        "state": "parked",
    }


def _subject(call: Call, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that say what a call acts on. A later call with the same ones is taken to correct it.

    A wrong guess costs one more question, or leaves a call that runs only if the model asks for it again.
    """
    declared = {name for each in call.policy._templates for name in each.arguments}
    names = [name for name in arguments if name not in call.policy.ignore]
    named = [name for name in names if name in declared or _IDENTIFIER.search(name)]
    others = [name for name in names if not _QUANTITY.search(name)]
    return {name: arguments[name] for name in named or others[:1]}


def as_parked(record: Fields | None, calls: Iterable[Fields]) -> list[Parked]:
    """Decodes stored calls, and skips any whose arguments cannot be decoded."""
    found = []
    for call in calls if record else ():
        assert record is not None
        with contextlib.suppress(Unrepresentable):
            arguments = codec.decode(base64.b64decode(call["arguments"]))
            is_confirmed = call["state"] != "parked"
            found.append(Parked(call["tool"], arguments, is_confirmed, record["expires"], id_of(call)))
    return found


def describe(calls: Iterable[Parked]) -> str:
    """Lists calls for a notice to the model."""
    texts = ((each.tool, json.dumps(each.arguments, default=str, skipkeys=True)) for each in calls)
    return ", ".join(
        f"{tool}({text[:_MAX_QUOTED]}{'...' * (len(text) > _MAX_QUOTED)})" for tool, text in texts
    )


async def parked_calls(conversation: ConversationState) -> list[Parked]:
    """Returns the sender's calls that are parked, or are confirmed and have not run yet."""
    record = await conversation.read(key_of(conversation))
    return as_parked(record, calls_in(record))
