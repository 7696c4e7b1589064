"""Two-phase confirmation: a `Write(confirm=True)` call is parked (held) until its owner says yes.

Each participant in a conversation has a separate record, so nobody can confirm another's calls. A call's
state goes from `parked` to `confirmed`, and then to `issued` if the governor gives it to the agent without
asking the model. The call is removed from the record when it runs.
"""

import base64
import contextlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError, Unrepresentable
from governor_core.inbound import replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Gate, Verdict
from governor_core.keys import codec

_TOPIC = "parked"
MAX_CALLS = 50
_MAX_YES_POSITIONS = 20
_MAX_FAILED_CANCELS = 100_000


@dataclass(frozen=True, slots=True)
class Parked:
    """A write that is waiting for its owner's confirmation, or that is confirmed and has not run yet."""

    tool: str
    arguments: Mapping[str, Any]
    confirmed: bool
    expires_at: float


class Confirmations(Builtin):
    """Implements `two_phase_confirm`: parks, confirms, issues and cancels calls in the store."""

    def __init__(self, yes: frozenset[str], expires: float) -> None:
        super().__init__(self._on_message)
        self.expires = expires
        self._yes = yes
        # Keys of records whose cancellation may not have reached the store. A later yes must not count.
        self._failed_cancels: dict[str, None] = {}

    async def cancel(self, conversation: ConversationState) -> bool:
        """Cancels all of the sender's waiting calls, and returns whether there were any."""
        key = _key(conversation)
        try:
            cancelled = await conversation.change(key, lambda record: None)
        except StoreError:
            self._failed_cancels[key] = None
            if len(self._failed_cancels) > _MAX_FAILED_CANCELS:
                self._failed_cancels = dict.fromkeys(list(self._failed_cancels)[_MAX_FAILED_CANCELS // 2 :])
            return False
        self._failed_cancels.pop(key, None)
        return bool(cancelled)

    async def park(self, conversation: ConversationState, call: Fields, step: str, run: str | None) -> bool:
        """Parks a call, and returns whether it replaced calls that an earlier step had parked.

        Those calls are dropped because the user may never have been asked about them.
        """

        def parked(record: Fields | None) -> Fields:
            is_same_step = record is not None and record["step"] == step
            kept = [each for each in _calls_in(record) if is_same_step or each["state"] != "parked"]
            kept = [each for each in kept if each["digest"] != call["digest"]]
            if len(kept) >= MAX_CALLS:
                raise StoreError("too many calls are waiting for confirmation")
            calls = [*kept, {**call, "state": "parked"}]
            return {"calls": calls, "step": step, "run": run, "expires": conversation.clock() + self.expires}

        if _key(conversation) in self._failed_cancels:
            await self.cancel(conversation)
        before = await conversation.change(_key(conversation), parked)
        others = [
            each
            for each in _calls_in(before)
            if each["state"] == "parked" and each["digest"] != call["digest"]
        ]
        return bool(before and others and before["step"] != step)

    async def use(self, conversation: ConversationState, digest: str) -> Fields | None:
        """Removes and returns the confirmed call with this digest, if any. Only one caller receives it."""

        def matches(call: Fields) -> bool:
            return bool(call["digest"] == digest and call["state"] != "parked")

        if _key(conversation) in self._failed_cancels:
            return None
        before = await conversation.change(
            _key(conversation),
            lambda record: _with_calls(record, [c for c in _calls_in(record) if not matches(c)]),
        )
        return next(filter(matches, _calls_in(before)), None)

    async def give_back(self, conversation: ConversationState, call: Fields) -> None:
        """Restores the confirmation of a call that paused and will be made again."""
        new_record = {"step": "", "expires": conversation.clock() + self.expires}
        await conversation.change(
            _key(conversation),
            lambda record: {
                **(record or new_record),
                "calls": [*_calls_in(record), {**call, "state": "issued"}],
            },
        )

    def prefetch(self, conversation: ConversationState) -> None:
        """Prefetches what `issue` reads."""
        conversation.prefetch(_key(conversation))

    async def issue(
        self, conversation: ConversationState, tools: Container[str] | None, limit: int = MAX_CALLS
    ) -> list[Parked]:
        """Returns the confirmed calls for the agent to make, and marks them so that each is issued once.

        Only calls of `tools` are issued, or of any tool if `tools` is None.
        """

        def due(record: Fields | None) -> list[Fields]:
            return [
                each
                for each in _calls_in(record)
                if each["state"] == "confirmed" and (tools is None or each["tool"] in tools)
            ][:limit]

        def issued(record: Fields | None) -> Fields | None:
            chosen = due(record)
            return _with_calls(
                record, [{**c, "state": "issued"} if c in chosen else c for c in _calls_in(record)]
            )

        before = (
            None
            if _key(conversation) in self._failed_cancels
            else await conversation.change(_key(conversation), issued)
        )
        return _as_parked(before, due(before))

    async def _on_message(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        """Confirms the sender's parked calls if the message is a yes, and otherwise cancels them."""
        run = conversation.turn.invocation if conversation.turn else None

        def can_confirm(record: Fields | None) -> bool:
            """Rejects a yes from the run that parked the calls: a graph node sent it, not a person."""
            return record is not None and (run is None or record.get("run") != run)

        def confirmed(record: Fields | None) -> Fields | None:
            calls = [{**c, "state": "confirmed"} if c["state"] == "parked" else c for c in _calls_in(record)]
            if record is None or not can_confirm(record) or calls == record["calls"]:
                return record
            return {**record, "calls": calls, "expires": conversation.clock() + self.expires}

        if replies.as_phrase(message.text) not in self._yes or _key(conversation) in self._failed_cancels:
            if await self.cancel(conversation):
                message.diagnostics["two_phase_confirm"] = "cancelled"
            return None
        with contextlib.suppress(StoreError):  # the model will ask again
            if await self._record_yes(conversation) and can_confirm(
                await conversation.change(_key(conversation), confirmed)
            ):
                message.diagnostics["two_phase_confirm"] = "confirmed"
        return None

    async def _record_yes(self, conversation: ConversationState) -> bool:
        """Records this yes, and returns whether it is the first at its position in the transcript.

        When a request is sent again, its yes must not confirm calls that were parked after the original.
        """
        if conversation.position is None:
            return True

        def with_position(record: Fields | None) -> Fields:
            positions = [*(record or {}).get("positions", ()), conversation.position][-_MAX_YES_POSITIONS:]
            return {"positions": positions, "expires": conversation.clock() + 2 * self.expires}

        before = await conversation.change(
            conversation.key_for("yeses", conversation.caller.speaker), with_position
        )
        return conversation.position not in (before or {}).get("positions", ())


def two_phase_confirm(*, expires: Duration = 600, yes: str | Iterable[str] = replies.YES) -> Gate:
    """Confirms parked `Write(confirm=True)` calls on their owner's yes. Any other message cancels them."""
    confirmations = Confirmations(
        replies.phrases("yes", yes), validate.seconds("expires", expires, zero=False)
    )
    return Gate("two_phase_confirm", confirmations, enabled=lambda message: not message.nested)


def as_fields(tool: str, arguments: Mapping[str, Any], digest: str, max_bytes: int) -> Fields:
    """Returns a call in its stored form. Raises `Unrepresentable` if its arguments cannot be encoded."""
    packed = base64.b64encode(codec.encode(dict(arguments), max_bytes)).decode()
    return {"tool": tool, "arguments": packed, "digest": digest}


async def parked_calls(conversation: ConversationState) -> list[Parked]:
    """Returns the sender's calls that are parked, or are confirmed and have not run yet."""
    record = await conversation.read(_key(conversation))
    return _as_parked(record, _calls_in(record))


def _as_parked(record: Fields | None, calls: Iterable[Fields]) -> list[Parked]:
    """Decodes stored calls, and skips any whose arguments cannot be decoded."""
    found = []
    for call in calls if record else ():
        assert record is not None
        with contextlib.suppress(Unrepresentable):
            arguments = codec.decode(base64.b64decode(call["arguments"]))
            found.append(Parked(call["tool"], arguments, call["state"] != "parked", record["expires"]))
    return found


def _key(conversation: ConversationState) -> str:
    return conversation.key_for(_TOPIC, conversation.caller.speaker)


def _calls_in(record: Fields | None) -> list[Fields]:
    return record["calls"] if record else []


def _with_calls(record: Fields | None, calls: list[Fields]) -> Fields | None:
    """Returns the record with its calls replaced, or None (which removes it) if no calls are left."""
    return {**record, "calls": calls} if record and calls else None
