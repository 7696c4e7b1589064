"""The `bot_loop_guard` step, which drops messages from a bot that sends too many or repeats another bot."""

import contextlib

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.inbound.message import DROP, InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict
from governor_core.keys import digests

_OTHER_BOTS_TRACKED = 20


def bot_loop_guard(*, limit: int = 5, window: Duration = 120) -> Guard:
    """Drops a bot's messages beyond `limit` within `window`, and any that repeats another bot's message.

    Messages are counted for each conversation, across all its users. Messages from people are not limited.
    """
    limit, seconds = validate.count("limit", limit), validate.seconds("window", window, zero=False)

    async def screen(message: InboundMessage, conversation: ConversationState) -> Verdict:
        now = conversation.clock()
        bot = digests.digest_of(conversation.caller.speaker)[:12]
        text_digest = digests.digest_of(" ".join(message.text.lower().split()))[:12]

        def recent(record: Fields | None) -> list[list[str | float]]:
            return [each for each in (record or {}).get("messages", []) if each[0] > now - seconds]

        def with_message(record: Fields | None) -> Fields:
            earlier = recent(record)
            from_this_bot = [each for each in earlier if each[1] == bot][-limit:]
            from_other_bots = [each for each in earlier if each[1] != bot][-_OTHER_BOTS_TRACKED * limit :]
            return {
                "messages": [*from_other_bots, *from_this_bot, [now, bot, text_digest]],
                "expires": now + seconds,
            }

        # The session's key includes the user, and each bot may be a separate user, so it is not used here.
        key, earlier = f"bots:{digests.digest_of(message.platform, message.session)}", []
        with contextlib.suppress(StoreError):
            earlier = recent(await conversation.change(key, with_message))
        if sum(each[1] == bot for each in earlier) >= limit:
            message.diagnostics["bot_loop_guard"] = "too many messages"
        elif any(each[1] != bot and each[2] == text_digest for each in earlier):
            message.diagnostics["bot_loop_guard"] = "an echo of another bot"
        else:
            return None
        return DROP

    return Guard(
        "bot_loop_guard", Builtin(screen), enabled=lambda message: message.is_bot and not message.nested
    )
