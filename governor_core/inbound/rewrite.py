"""The `pre_dispatch_rewrite` step, which makes the last changes to a message: aliases and custom hooks."""

import dataclasses
from collections.abc import Iterable, Mapping

from governor_core._util import validate
from governor_core.chain.conversation import ConversationState
from governor_core.inbound import callbacks, replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Function, Transform, Verdict

CONTINUE = "Continue from where you left off."


def pre_dispatch_rewrite(
    *,
    aliases: Mapping[str, str] | None = None,
    continue_as: str | None = CONTINUE,
    hooks: Iterable[Function] = (),
) -> Transform:
    """Expands aliases and a bare "continue", and then runs hooks in order.

    Args:
        aliases: Expansions of a whole message or its first word, as `{"/w": "What is the weather in"}`.
        continue_as: The text that replaces "continue" and "/continue", or None to leave them unchanged.
        hooks: Functions of the message, plain or async. Each returns None to allow it, new text,
            `Block(reply)` or `DROP`.
    """
    if not isinstance(aliases, Mapping | None):
        raise TypeError(f"aliases must be a dict of texts; got a {type(aliases).__name__}")
    expansions = {
        validate.text("an alias", alias).strip().lower(): validate.text(f"the alias {alias!r}", text)
        for alias, text in (aliases or {}).items()
    }
    if continue_as is not None:
        validate.text("continue_as", continue_as)
    hook_steps = [Transform("a hook", hook) for hook in ([hooks] if callable(hooks) else hooks)]

    def expanded(text: str) -> str:
        if expansions and (whole := expansions.get(text.strip().lower())):
            return whole
        if continue_as and replies.as_phrase(text) in ("continue", "/continue"):
            return continue_as
        first, *rest = (text.split(maxsplit=1) if expansions else None) or [""]
        return " ".join([expansions[first.lower()], *rest]) if first.lower() in expansions else text

    async def rewrite(message: InboundMessage, conversation: ConversationState) -> Verdict:
        text = expanded(message.text)
        for hook in hook_steps:
            returned = await callbacks.run(
                conversation.scope.runtime, hook.function, dataclasses.replace(message, text=text)
            )
            verdict = text if returned is None else hook._verdict_from(returned)
            if not isinstance(verdict, str):
                return verdict
            text = verdict
        return text

    return Transform("pre_dispatch_rewrite", Builtin(rewrite))
