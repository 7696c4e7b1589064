"""Takes a person's yes or no to a question that the application put to them."""

import contextlib
import os
from collections.abc import Callable, Iterable

from governor_core._util import validate
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.inbound import replies, running
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict

_TOPIC = "question"
_ANSWER_KEPT_FOR = 3600.0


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
        on_answer: Is given the message, once. Its `diagnostics["human_gate"]` has the question's `id`, its
            `question` and whether it was `approved`.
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

    async def take(message: InboundMessage, conversation: ConversationState) -> Verdict:
        said = meanings.get(replies.as_phrase(message.text))
        if said is None or message.nested:
            return None

        def answered(asked: Fields | None) -> Fields | None:
            if asked is None or asked["approved"] is not None:
                return asked
            return {**asked, "approved": said, "expires": conversation.clock() + _ANSWER_KEPT_FOR}

        asked = None
        with contextlib.suppress(StoreError):  # the question stays pending
            asked = await conversation.change(
                conversation.key_for(_TOPIC, conversation.caller.speaker), answered
            )
        if asked is None or asked["approved"] is not None:
            return None
        message.diagnostics["human_gate"] = {
            "id": asked["id"],
            "question": asked["question"],
            "approved": said,
        }
        if on_answer is not None:
            await running.run(conversation.scope.runtime, on_answer, message)
        return answers[said]

    return Guard("human_gate", Builtin(take))


async def put_question(conversation: ConversationState, question: str, expires: float) -> str:
    id = os.urandom(8).hex()
    asked = {"id": id, "question": question, "approved": None, "expires": conversation.clock() + expires}
    await conversation.change(
        conversation.key_for(_TOPIC, conversation.caller.speaker), lambda earlier: asked
    )
    return id


async def answer_to(conversation: ConversationState, id: str) -> bool | None:
    asked = await conversation.read(conversation.key_for(_TOPIC, conversation.caller.speaker))
    if asked is None or asked["id"] != id:
        raise LookupError("there is no such question: it has expired, or a later one has replaced it")
    approved: bool | None = asked["approved"]
    return approved
