"""The placeholders that stand for masked values, such as `[email-3f9a1c2e]`."""

import os
import re

KINDS = ("secret", "email", "phone", "card", "iban", "ssn")

_NAME = rf"(?:{'|'.join(KINDS)})"
PLACEHOLDER = re.compile(rf"\[{_NAME}-[0-9a-f]{{8}}\]")
# Also as a model may spoil one: in capitals, without its brackets, with its number cut or left out, or
# escaped for a URL or for Markdown, or with another sign for its hyphen.
LOOSE = re.compile(
    rf"(?P<bracket>\[|%5B)?(?P<kind>{_NAME})"
    r"(?:(?:(?P<hyphen>[-_])|%2D|[-_\\ :#\u2010-\u2015\u2212]{0,3})(?P<number>[0-9a-f]{8})(?![0-9a-f])"
    r"|(?:[-_][0-9a-f]{1,12})?\])",
    re.IGNORECASE | re.ASCII,
)


def new(kind: str) -> str:
    """The number is random, so a placeholder from another session, or an expired one, never fits a value."""
    return f"[{kind}-{os.urandom(4).hex()}]"
