"""Silences a bot that talks too much, and bots that echo each other."""

import contextlib

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.inbound.message import DROP, InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict
from governor_core.keys import digests

_ECHOES_KEPT = 20


def bot_loop_guard(*, limit: int = 5, window: Duration = 120) -> Guard:
    """Drops a bot's messages beyond `limit` within `window`, and one that repeats another bot's.

    It counts within one conversation, whoever its users are. People are not limited.
    """
    limit, seconds = validate.count("limit", limit), validate.seconds("window", window, zero=False)

    async def screen(message: InboundMessage, conversation: ConversationState) -> Verdict:
        now = conversation.clock()
        bot = digests.digest_of(conversation.caller.speaker)[:12]
        said = digests.digest_of(" ".join(message.text.lower().split()))[:12]

        def recent(heard: Fields | None) -> list[list[str | float]]:
            return [each for each in (heard or {}).get("messages", []) if each[0] > now - seconds]

        def with_this(heard: Fields | None) -> Fields:
            earlier = recent(heard)
            ours = [each for each in earlier if each[1] == bot][-limit:]
            others = [each for each in earlier if each[1] != bot][-_ECHOES_KEPT * limit :]
            return {"messages": [*others, *ours, [now, bot, said]], "expires": now + seconds}

        # Not the session's key: each bot may be a user of its own.
        key, earlier = f"bots:{digests.digest_of(message.platform, message.session)}", []
        with contextlib.suppress(StoreError):
            earlier = recent(await conversation.change(key, with_this))
        if sum(each[1] == bot for each in earlier) >= limit:
            message.diagnostics["bot_loop_guard"] = "too many messages"
        elif any(each[1] != bot and each[2] == said for each in earlier):
            message.diagnostics["bot_loop_guard"] = "an echo of another bot"
        else:
            return None
        return DROP

    return Guard(
        "bot_loop_guard", Builtin(screen), enabled=lambda message: message.is_bot and not message.nested
    )
