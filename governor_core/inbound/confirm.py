"""Two-phase confirmation: a `Write(confirm=True)` call is parked (held) until its owner says yes."""

import functools
import numbers
from collections.abc import Callable, Collection, Container, Iterable
from typing import NamedTuple

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.inbound import answers, callbacks, notes, replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.opening_yes import is_hedged, opens_with_yes
from governor_core.inbound.parked import Parked, as_parked, calls_in, describe, key_of, with_calls
from governor_core.inbound.step import Builtin, Gate, Verdict
from governor_core.telemetry.events import logger

MAX_CALLS = 50
_MAX_YES_POSITIONS = 20
_MAX_FAILED_CANCELS = 100_000
# How long an expired call is kept, so that the model can be told of it when the user answers at last.
_KEPT_EXPIRED = 86400.0
_DROPPED = (
    "These calls needed the user's confirmation, and were dropped without being run because {why}: {calls}. "
    "If the user still wants one, call it again and ask them."
)
_NOT_A_YES = "the next message was not a clear yes"


class Taken(NamedTuple):
    """A confirmed call that is about to run, and the others that wait for the model to ask again."""

    call: Fields
    allowed: list[Parked]


class Confirmations(Builtin):
    """Implements `two_phase_confirm`: parks, confirms, issues and cancels calls in the store."""

    def __init__(
        self,
        yes: frozenset[str],
        expires: float,
        opening_yes: bool,
        classifier: Callable[[str], object] | None,
        timeout: float | None,
    ) -> None:
        super().__init__(self._on_message)
        self.expires = expires
        self._yes = yes
        self._own_yeses = None if yes == replies.phrases("yes", replies.YES) else yes
        self._opening_yes = opening_yes
        self._classifier = classifier
        self._timeout = timeout
        # Keys of records whose cancellation may not have reached the store. A later yes must not count.
        self._failed_cancels: dict[str, None] = {}

    async def cancel(
        self, conversation: ConversationState, why: str = _NOT_A_YES, rule: answers.Rule = answers.no
    ) -> list[Parked] | None:
        """Drops the sender's waiting calls and returns them, or None if the store fails."""
        key = key_of(conversation)
        try:
            rule = answers.no if key in self._failed_cancels else rule
            _, dropped = await self._answer(conversation, rule, why)
        except StoreError:
            self._failed_cancels[key] = None
            if len(self._failed_cancels) > _MAX_FAILED_CANCELS:
                self._failed_cancels = dict.fromkeys(list(self._failed_cancels)[_MAX_FAILED_CANCELS // 2 :])
            return None
        self._failed_cancels.pop(key, None)
        return dropped

    async def confirm(self, conversation: ConversationState, ids: Collection[str] | None) -> list[Parked]:
        """Confirms the calls with these ids, or with None does what a plain yes does. Raises `StoreError`."""
        if key_of(conversation) in self._failed_cancels:
            await self.decline(conversation, None)
            return []
        confirmed, _ = await self._answer(conversation, answers.confirm_button(ids), "")
        return confirmed

    async def decline(self, conversation: ConversationState, ids: Collection[str] | None) -> list[Parked]:
        """Drops the calls with these ids, or with None all. Raises `StoreError`."""
        dropped = await self.cancel(conversation, "the user declined", answers.decline_button(ids))
        if dropped is None:
            raise StoreError(
                "the store is failing, so other workers may not know that the calls were declined"
            )
        return dropped

    async def park(self, conversation: ConversationState, call: Fields, run: str | None) -> list[Parked]:
        """Parks a call, and returns the calls of earlier steps that it replaces as their correction."""

        def is_corrected(each: Fields, record: Fields) -> bool:
            # A call that release 0.1.0 parked has no subject, and any later step replaced it.
            is_earlier = each["state"] == "parked" and each.get("step", record["step"]) != call["step"]
            is_other = each["digest"] != call["digest"]
            return bool(is_earlier and is_other and each.get("subject", call["subject"]) == call["subject"])

        def parked(record: Fields | None) -> Fields:
            kept = [
                each
                for each in calls_in(record)
                if record and each["digest"] != call["digest"] and not is_corrected(each, record)
            ]
            if len(kept) >= MAX_CALLS:
                raise StoreError("too many calls are waiting for confirmation")
            expires = conversation.clock() + self.expires
            return {"calls": [*kept, call], "step": call["step"], "run": run, "expires": expires}

        if key_of(conversation) in self._failed_cancels:
            await self.cancel(conversation)
        before = await self._change(conversation, parked)
        return as_parked(before, [each for each in calls_in(before) if before and is_corrected(each, before)])

    async def use(
        self, conversation: ConversationState, digest: str, *, any_state: bool = False
    ) -> Taken | None:
        """Removes and returns the confirmed call with this digest, if any. Only one caller receives it."""

        def matches(call: Fields) -> bool:
            return bool(call["digest"] == digest and (any_state or call["state"] != "parked"))

        if key_of(conversation) in self._failed_cancels:
            return None
        before = await self._change(
            conversation, lambda record: with_calls(record, [c for c in calls_in(record) if not matches(c)])
        )
        call = next(filter(matches, calls_in(before)), None)
        allowed = [each for each in calls_in(before) if each["state"] == "allowed" and each is not call]
        return Taken(call, as_parked(before, allowed)) if call else None

    async def give_back(self, conversation: ConversationState, call: Fields) -> None:
        """Restores the confirmation of a call that paused and will be made again."""
        new_record = {"step": "", "expires": conversation.clock() + self.expires}
        await self._change(
            conversation,
            lambda record: {
                **(record or new_record),
                "calls": [*calls_in(record), {**call, "state": "issued"}],
            },
        )

    def prefetch(self, conversation: ConversationState) -> None:
        """Prefetches what `issue` and the notes read."""
        conversation.prefetch(key_of(conversation))
        notes.prefetch(conversation)

    async def issue(
        self, conversation: ConversationState, tools: Container[str] | None, limit: int = MAX_CALLS
    ) -> list[Parked]:
        """Returns the confirmed calls for the agent to make, and marks them so that each is issued once.

        Only calls of `tools` are issued, or of any tool if `tools` is None.
        """

        def due(record: Fields | None) -> list[Fields]:
            return [
                each
                for each in calls_in(record)
                if each["state"] == "confirmed" and (tools is None or each["tool"] in tools)
            ][:limit]

        def issued(record: Fields | None) -> Fields | None:
            chosen = due(record)
            return with_calls(
                record, [{**c, "state": "issued"} if c in chosen else c for c in calls_in(record)]
            )

        if key_of(conversation) in self._failed_cancels:
            return []
        before = await self._change(conversation, issued)
        return as_parked(before, due(before))

    async def _on_message(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        """Confirms or allows the sender's parked calls if the message is a yes, and otherwise drops them."""
        rule = None
        if key_of(conversation) not in self._failed_cancels:
            is_plain = replies.as_phrase(message.text) in self._yes
            if is_plain or self._may_be_other_yes(message.text):
                try:
                    if not await self._record_yes(conversation):
                        return None
                    if is_plain or await self._classify(message, conversation):
                        rule = answers.plain_yes if is_plain else answers.other_yes
                        await self._on_yes(message, conversation, rule)
                except StoreError:
                    rule = answers.plain_yes if is_plain else None  # the model will ask again
        if rule is None and await self.cancel(conversation, rule=functools.partial(_not_a_yes, message.text)):
            message.diagnostics["two_phase_confirm"] = "cancelled"
        return None

    async def _on_yes(
        self, message: InboundMessage, conversation: ConversationState, rule: answers.Rule
    ) -> None:
        run = conversation.turn.invocation if conversation.turn else None

        def if_from_a_person(call: Fields, record: Fields) -> Fields | None:
            """Ignores a yes that the parking run wrote, or that starts the turn of another call's button."""
            is_same_run = run is not None and record.get("run") == run
            follows_button = call["state"] == "parked" and any(each.get("button") for each in record["calls"])
            return call if is_same_run or follows_button else rule(call, record)

        changed, _ = await self._answer(conversation, if_from_a_person, "their turn has ended")
        if changed:
            message.diagnostics["two_phase_confirm"] = "confirmed"

    def _may_be_other_yes(self, text: str) -> bool:
        if self._classifier is not None:
            return True
        return self._opening_yes and opens_with_yes(text, self._own_yeses)

    async def _classify(self, message: InboundMessage, conversation: ConversationState) -> bool:
        """Returns False if there is a classifier, and it is not needed or does not find a yes."""
        if self._classifier is None:
            return True
        if await conversation.read(key_of(conversation)) is None:
            return False
        runtime = conversation.scope.runtime
        try:
            work = functools.partial(callbacks.run, runtime, self._classifier, message.text)
            score = await callbacks.with_timeout(runtime, work, self._timeout)
            if not isinstance(score, numbers.Real) or not 0 <= float(score) <= 1:
                raise TypeError("the classifier must return True, False or a number from 0 to 1")
        except Exception as error:  # only its type is logged, as its text could quote the user
            message.diagnostics.setdefault("errors", {})["two_phase_confirm"] = error
            logger.warning(
                "the classifier of two_phase_confirm raised %s; that is a no", type(error).__name__
            )
            return False
        return float(score) >= 0.5

    async def _answer(
        self, conversation: ConversationState, rule: answers.Rule, why: str
    ) -> tuple[list[Parked], list[Parked]]:
        """Applies a rule, and returns the calls that changed state and those that were dropped."""
        now = conversation.clock()
        moved: list[Fields] = []
        dropped: list[Fields] = []

        def answered(record: Fields | None) -> Fields | None:
            is_live = record is not None and record["expires"] > now
            pairs = [(call, rule(call, record) if record and is_live else None) for call in calls_in(record)]
            moved[:] = [new for old, new in pairs if new and new["state"] != old["state"]]
            dropped[:] = [old for old, new in pairs if new is None]
            renewed = {**record, "expires": now + self.expires} if record and moved else record
            return with_calls(renewed, [new for _, new in pairs if new])

        before = await conversation.change(key_of(conversation), answered, _KEPT_EXPIRED, with_expired=True)
        if before is None:
            return [], []
        # One that was issued may have been run by a layer that the governor does not see.
        if never_run := as_parked(before, [call for call in dropped if call["state"] != "issued"]):
            why = why if before["expires"] > now else "they expired"
            await notes.add(conversation, _DROPPED.format(why=why, calls=describe(never_run)))
        return as_parked({"expires": now + self.expires}, moved), as_parked(before, dropped)

    async def _change(
        self, conversation: ConversationState, change: Callable[[Fields | None], Fields | None]
    ) -> Fields | None:
        return await conversation.change(key_of(conversation), change, _KEPT_EXPIRED)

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


def _not_a_yes(text: str, call: Fields, record: Fields) -> Fields | None:
    return None if not call.get("button") or is_hedged(text) else answers.neutral(call, record)


def two_phase_confirm(
    *,
    expires: Duration = 600,
    yes: str | Iterable[str] = replies.YES,
    opening_yes: bool = True,
    classifier: Callable[[str], object] | None = None,
    timeout: Duration | None = 15,
) -> Gate:
    """Confirms parked `Write(confirm=True)` calls on their owner's yes. Any other message drops them.

    Args:
        yes: The whole messages that are a plain yes. If you give your own, only they can open a yes.
        opening_yes: Whether a message that opens with a yes, and holds no condition, contrast or question,
            lets the model make the parked calls again.
        classifier: Decides that instead, for each message that is no plain yes while calls wait. It is a
            function of the text, plain or async, that returns a bool or a number from 0 to 1.
        timeout: How long the classifier may take. If it fails, the message is not a yes.
    """
    if classifier is not None:
        validate.function("classifier", classifier, "a message's text")
    confirmations = Confirmations(
        replies.phrases("yes", yes),
        validate.seconds("expires", expires, zero=False),
        validate.flag("opening_yes", opening_yes),
        classifier,
        None if timeout is None else validate.seconds("timeout", timeout, zero=False),
    )
    return Gate("two_phase_confirm", confirmations, enabled=lambda message: not message.nested)
