"""The `human_gate` step, which reads a person's yes or no to a question that the application asked."""

import contextlib
import os
from collections.abc import Callable, Iterable

from governor_core._util import validate
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.inbound import callbacks, replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict

_TOPIC = "question"
_ANSWER_TTL = 3600.0


def human_gate(
    *,
    on_answer: Callable[[InboundMessage], object] | None = None,
    yes: str | Iterable[str] = replies.YES,
    no: str | Iterable[str] = replies.NO,
    approved: str = "Approved.",
    declined: str = "Declined.",
) -> Guard:
    """While a question from `Session.put_question` is pending, consumes its owner's yes or no.

    Args:
        on_answer: Called once with the answering message. Its `diagnostics["human_gate"]` has the question's
            `id`, its `question` and whether it was `approved`.
        approved: The reply to a yes.
        declined: The reply to a no.
    """
    meanings = {
        **dict.fromkeys(replies.phrases("yes", yes), True),
        **dict.fromkeys(replies.phrases("no", no), False),
    }
    answers = {True: validate.text("approved", approved), False: validate.text("declined", declined)}
    if on_answer is not None:
        validate.function("on_answer", on_answer, "the message")

    async def on_message(message: InboundMessage, conversation: ConversationState) -> Verdict:
        is_approved = meanings.get(replies.as_phrase(message.text))
        if is_approved is None or message.nested:
            return None

        def answered(record: Fields | None) -> Fields | None:
            if record is None or record["approved"] is not None:
                return record
            return {**record, "approved": is_approved, "expires": conversation.clock() + _ANSWER_TTL}

        record = None
        with contextlib.suppress(StoreError):  # the question stays pending
            record = await conversation.change(
                conversation.key_for(_TOPIC, conversation.caller.speaker), answered
            )
        if record is None or record["approved"] is not None:
            return None
        message.diagnostics["human_gate"] = {
            "id": record["id"],
            "question": record["question"],
            "approved": is_approved,
        }
        if on_answer is not None:
            await callbacks.run(conversation.scope.runtime, on_answer, message)
        return answers[is_approved]

    return Guard("human_gate", Builtin(on_message))


async def put_question(conversation: ConversationState, question: str, expires: float) -> str:
    """Stores a pending question for the sender, replacing any earlier one, and returns its id."""
    id = os.urandom(8).hex()
    record = {"id": id, "question": question, "approved": None, "expires": conversation.clock() + expires}
    await conversation.change(
        conversation.key_for(_TOPIC, conversation.caller.speaker), lambda earlier: record
    )
    return id


async def answer_to(conversation: ConversationState, id: str) -> bool | None:
    """Returns whether a question was approved, or None while it is unanswered."""
    record = await conversation.read(conversation.key_for(_TOPIC, conversation.caller.speaker))
    if record is None or record["id"] != id:
        raise LookupError("there is no such question: it has expired, or a later one has replaced it")
    approved: bool | None = record["approved"]
    return approved
