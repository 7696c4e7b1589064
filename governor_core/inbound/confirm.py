"""Parks the calls of `Write(confirm=True)` until their owner says yes.

Each party to a conversation has a record of their own, so that no other's yes can reach it. Its calls are
`parked`, then `confirmed`, perhaps `issued` to the agent in the model's place, and removed as they run.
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
_YESES_KEPT = 20
_MAX_VOID = 100_000


@dataclass(frozen=True, slots=True)
class Parked:
    """A write that waits for its owner's yes, or has it and has not run yet."""

    tool: str
    arguments: Mapping[str, Any]
    confirmed: bool
    expires_at: float


class Confirming(Builtin):
    def __init__(self, yes: frozenset[str], expires: float) -> None:
        super().__init__(self._take)
        self.expires = expires
        self._yes = yes
        # Those whose cancellation the store may not have heard of. A later yes must not confirm them.
        self._void: dict[str, None] = {}

    async def cancel(self, conversation: ConversationState) -> bool:
        """Whether there was anything to cancel."""
        key = _key(conversation)
        try:
            cancelled = await conversation.change(key, lambda record: None)
        except StoreError:
            self._void[key] = None
            if len(self._void) > _MAX_VOID:
                self._void = dict.fromkeys(list(self._void)[_MAX_VOID // 2 :])
            return False
        self._void.pop(key, None)
        return bool(cancelled)

    async def park(self, conversation: ConversationState, call: Fields, step: str, run: str | None) -> bool:
        """Whether it replaced calls of an earlier step, which the user may never have been asked about."""

        def parked(record: Fields | None) -> Fields:
            is_same_step = record is not None and record["step"] == step
            kept = [each for each in _calls_in(record) if is_same_step or each["state"] != "parked"]
            kept = [each for each in kept if each["digest"] != call["digest"]]
            if len(kept) >= MAX_CALLS:
                raise StoreError("too many calls are waiting for confirmation")
            calls = [*kept, {**call, "state": "parked"}]
            return {"calls": calls, "step": step, "run": run, "expires": conversation.clock() + self.expires}

        if _key(conversation) in self._void:
            await self.cancel(conversation)
        before = await conversation.change(_key(conversation), parked)
        others = [
            each
            for each in _calls_in(before)
            if each["state"] == "parked" and each["digest"] != call["digest"]
        ]
        return bool(before and others and before["step"] != step)

    async def use(self, conversation: ConversationState, digest: str) -> Fields | None:
        """Takes the confirmation of a call, if it has one. Only one caller gets it."""

        def is_it(call: Fields) -> bool:
            return bool(call["digest"] == digest and call["state"] != "parked")

        if _key(conversation) in self._void:
            return None
        before = await conversation.change(
            _key(conversation), lambda record: _with(record, [c for c in _calls_in(record) if not is_it(c)])
        )
        return next(filter(is_it, _calls_in(before)), None)

    async def give_back(self, conversation: ConversationState, call: Fields) -> None:
        """For a call that paused, and will come again."""
        fresh = {"step": "", "expires": conversation.clock() + self.expires}
        await conversation.change(
            _key(conversation),
            lambda record: {**(record or fresh), "calls": [*_calls_in(record), {**call, "state": "issued"}]},
        )

    async def issue(
        self, conversation: ConversationState, tools: Container[str] | None, most: int = MAX_CALLS
    ) -> list[Parked]:
        """The confirmed calls of these tools, or of any, for the agent to make. Each is given out once."""

        def due(record: Fields | None) -> list[Fields]:
            return [
                each
                for each in _calls_in(record)
                if each["state"] == "confirmed" and (tools is None or each["tool"] in tools)
            ][:most]

        def issued(record: Fields | None) -> Fields | None:
            chosen = due(record)
            return _with(record, [{**c, "state": "issued"} if c in chosen else c for c in _calls_in(record)])

        before = (
            None
            if _key(conversation) in self._void
            else await conversation.change(_key(conversation), issued)
        )
        return _as_parked(before, due(before))

    async def _take(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        run = conversation.turn.invocation if conversation.turn else None

        def is_for(record: Fields | None) -> bool:
            """No person answers within the run that asked, though a graph's node may speak for one."""
            return record is not None and (run is None or record.get("run") != run)

        def confirmed(record: Fields | None) -> Fields | None:
            calls = [{**c, "state": "confirmed"} if c["state"] == "parked" else c for c in _calls_in(record)]
            if record is None or not is_for(record) or calls == record["calls"]:
                return record
            return {**record, "calls": calls, "expires": conversation.clock() + self.expires}

        if replies.as_phrase(message.text) not in self._yes or _key(conversation) in self._void:
            if await self.cancel(conversation):
                message.diagnostics["two_phase_confirm"] = "cancelled"
            return None
        with contextlib.suppress(StoreError):  # the model will ask again
            if await self._is_new(conversation) and is_for(
                await conversation.change(_key(conversation), confirmed)
            ):
                message.diagnostics["two_phase_confirm"] = "confirmed"
        return None

    async def _is_new(self, conversation: ConversationState) -> bool:
        """The yes of a request that is sent again must not confirm what was parked after it."""
        if conversation.position is None:
            return True

        def with_it(heard: Fields | None) -> Fields:
            positions = [*(heard or {}).get("positions", ()), conversation.position][-_YESES_KEPT:]
            return {"positions": positions, "expires": conversation.clock() + 2 * self.expires}

        before = await conversation.change(
            conversation.key_for("yeses", conversation.caller.speaker), with_it
        )
        return conversation.position not in (before or {}).get("positions", ())


def two_phase_confirm(*, expires: Duration = 600, yes: str | Iterable[str] = replies.YES) -> Gate:
    """Lets their owner's yes confirm calls of `Write(confirm=True)`, and any other message cancel them."""
    confirming = Confirming(replies.phrases("yes", yes), validate.seconds("expires", expires, zero=False))
    return Gate("two_phase_confirm", confirming, enabled=lambda message: not message.nested)


def as_fields(tool: str, arguments: Mapping[str, Any], digest: str, max_bytes: int) -> Fields:
    """Raises `Unrepresentable`."""
    packed = base64.b64encode(codec.encode(dict(arguments), max_bytes)).decode()
    return {"tool": tool, "arguments": packed, "digest": digest}


async def parked_at(conversation: ConversationState) -> list[Parked]:
    record = await conversation.read(_key(conversation))
    return _as_parked(record, _calls_in(record))


def _as_parked(record: Fields | None, calls: Iterable[Fields]) -> list[Parked]:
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


def _with(record: Fields | None, calls: list[Fields]) -> Fields | None:
    return {**record, "calls": calls} if record and calls else None
