"""The `io_guardrail` step, which blocks a message that is too long, and masks secrets and personal data."""

import bisect
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from governor_core._util import validate
from governor_core._util.placeholders import PLACEHOLDER
from governor_core._util.validate import Duration
from governor_core.chain.call import running_call
from governor_core.chain.conversation import ConversationState
from governor_core.chain.masks import masks_of
from governor_core.inbound import masked_values
from governor_core.inbound.callbacks import run_scan
from governor_core.inbound.message import Block, InboundMessage
from governor_core.inbound.secrets import find as find_secrets
from governor_core.inbound.step import Builtin, Transform, Verdict

Handling: TypeAlias = Literal["mask", "block", "pass"]

_HANDLINGS = ("mask", "block", "pass")
_WORD = r"\w\u00c0-\u024f"  # Latin only, or a match would take in the Chinese text that it touches
_PERSONAL = {
    kind: re.compile(pattern, re.ASCII)
    for kind, pattern in {
        "card": r"(?<![\w-])[2-6](?:[ -]?\d){12,18}(?!\d)",
        "email": rf"(?<![{_WORD}.+-])[{_WORD}.+-]{{1,64}}+@"
        rf"(?:[{_WORD}-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}}\b",
        "iban": r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b",
        "ssn": r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])",
        "phone": r"(?<![\w+-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}"
        r"|(?:\(\d{3}\)|\d{3})[ .-]\d{3}[ .-]\d{4})(?![\d-])",
    }.items()
}


class _Found(NamedTuple):
    start: int
    end: int
    kind: str


class Guardrail(Builtin):
    """Implements `io_guardrail`."""

    def __init__(self, max_length: int, secrets: Handling, personal_data: Handling, keep: float) -> None:
        super().__init__(self._on_message)
        self.masks = "mask" in (secrets, personal_data)
        self._max_length = max_length
        self._secrets = secrets
        self._personal_data = personal_data
        self._keep = keep

    async def _on_message(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        text = message.text
        if len(text) > self._max_length:
            return Block(
                f"Your message is too long: {len(text):,} characters, and the limit is {self._max_length:,}."
            )
        # A subagent's task has the values that were restored for the tool which started it.
        if (masks := masks_of(running_call())) is not None:
            text = masks.in_text(text)
        found = await run_scan(conversation.scope.runtime, self._find, text)
        for what, handling, is_there in (
            ("a secret", self._secrets, any(each.kind == "secret" for each in found)),
            ("personal data", self._personal_data, any(each.kind != "secret" for each in found)),
        ):
            if is_there:
                message.diagnostics.setdefault("io_guardrail", []).append(what)
                if handling == "block":
                    return Block(f"Your message seems to contain {what}. Please send it again without that.")
        if not found:
            return text
        kinds = {text[start:end]: kind for start, end, kind in found}
        names, pieces, at = await masked_values.save(conversation, kinds, self._keep), [], 0
        for start, end, _ in found:
            pieces += [text[at:start], names[text[start:end]]]
            at = end
        return "".join([*pieces, text[at:]])

    def _find(self, text: str) -> list[_Found]:
        """Returns what to mask, in order. Of two that overlap, the one that was found first stays."""
        kept = [_Found(*each.span(), "") for each in PLACEHOLDER.finditer(text)]
        for new in self._candidates(text):
            at = bisect.bisect(kept, new)
            if all(each.end <= new.start or new.end <= each.start for each in kept[max(at - 1, 0) : at + 1]):
                kept.insert(at, new)
        return [each for each in kept if each.kind]

    def _candidates(self, text: str) -> Iterator[_Found]:
        if self._secrets != "pass":
            yield from (_Found(*span, "secret") for span in find_secrets(text))
        for kind, pattern in _PERSONAL.items() if self._personal_data != "pass" else ():
            for found in pattern.finditer(text):
                if kind != "card" or _passes_luhn(found[0]):
                    yield _Found(*found.span(), kind)


def io_guardrail(
    *,
    max_length: int = 100_000,
    secrets: Handling = "mask",
    personal_data: Handling = "pass",
    keep: Duration = 86400,
) -> Transform:
    """Blocks messages over `max_length` characters, and masks, blocks or passes secrets and personal data.

    Args:
        secrets: What to do with API keys, bearer tokens, private keys and passwords.
        personal_data: What to do with email addresses, and phone, card, IBAN and US social security numbers.
        keep: How long the store keeps a masked value, for the session's tools. With 0, none is kept.
    """
    validate.count("max_length", max_length)
    validate.choice("secrets", secrets, _HANDLINGS)
    validate.choice("personal_data", personal_data, _HANDLINGS)
    return Transform(
        "io_guardrail", Guardrail(max_length, secrets, personal_data, validate.seconds("keep", keep))
    )


def _passes_luhn(number: str) -> bool:
    """Returns whether a number has a valid Luhn checksum, as payment card numbers do."""
    digits = [int(each) for each in reversed(number) if each.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
