"""The `io_guardrail` step, which blocks a message that is too long, and masks secrets and personal data."""

import re
from typing import Literal, TypeAlias

from governor_core._util import redact, validate
from governor_core.chain.conversation import ConversationState
from governor_core.inbound.callbacks import run_scan
from governor_core.inbound.message import Block, InboundMessage
from governor_core.inbound.step import Builtin, Transform, Verdict

Handling: TypeAlias = Literal["mask", "block", "pass"]

_HANDLINGS = ("mask", "block", "pass")
_PERSONAL = {
    "[email]": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b"),
    "[iban]": re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b"),
    "[ssn]": re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])"),
    "[phone]": re.compile(
        r"(?<![\w+-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\d-])"
    ),
}
_CARD = re.compile(r"(?<![\w-])[2-6](?:[ -]?\d){12,18}(?!\d)")


def io_guardrail(
    *, max_length: int = 100_000, secrets: Handling = "mask", personal_data: Handling = "pass"
) -> Transform:
    """Blocks messages over `max_length` characters, and masks, blocks or passes secrets and personal data.

    Args:
        secrets: What to do with API keys, bearer tokens, private keys and password assignments.
        personal_data: What to do with email addresses, and phone, card, IBAN and US social security numbers.
    """
    validate.count("max_length", max_length)
    validate.choice("secrets", secrets, _HANDLINGS)
    validate.choice("personal_data", personal_data, _HANDLINGS)
    checks = [
        (secrets, redact.masked, "a secret"),
        (personal_data, _without_personal_data, "personal data"),
    ]

    async def screen(message: InboundMessage, conversation: ConversationState) -> Verdict:
        text = message.text
        if len(text) > max_length:
            return Block(
                f"Your message is too long: {len(text):,} characters, and the limit is {max_length:,}."
            )
        for handling, mask, what in checks:
            if (
                handling != "pass"
                and (masked := await run_scan(conversation.scope.runtime, mask, text)) != text
            ):
                message.diagnostics.setdefault("io_guardrail", []).append(what)
                if handling == "block":
                    return Block(f"Your message seems to contain {what}. Please send it again without that.")
                text = masked
        return text

    return Transform("io_guardrail", Builtin(screen))


def _without_personal_data(text: str) -> str:
    text = _CARD.sub(lambda found: "[card]" if _passes_luhn(found[0]) else found[0], text)
    for mask, pattern in _PERSONAL.items():
        text = pattern.sub(mask, text)
    return text


def _passes_luhn(number: str) -> bool:
    """Returns whether a number has a valid Luhn checksum, as payment card numbers do."""
    digits = [int(each) for each in reversed(number) if each.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
