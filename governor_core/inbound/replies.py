"""Recognises short fixed replies, such as a plain yes or no."""

from collections.abc import Iterable

from governor_core._util import validate

YES = (
    *("yes", "y", "yep", "yeah", "yes please", "ok", "okay", "sure", "confirm", "confirmed", "i confirm"),
    *("approve", "approved", "go ahead", "yes go ahead", "do it", "yes do it", "yes confirm"),
)
NO = ("no", "n", "nope", "no thanks", "cancel", "deny", "denied", "reject", "rejected", "don't", "do not")

_MAX_LENGTH = 100


def phrases(option: str, given: str | Iterable[str]) -> frozenset[str]:
    """Validates the phrases given for an option, and returns them normalised."""
    return frozenset(map(as_phrase, validate.texts(option, given))) - {""}


def as_phrase(text: str) -> str:
    """Normalises a short reply by dropping case, commas and final punctuation. A long text becomes empty.

    A question mark is kept, because "yes?" is not a yes.
    """
    if len(text) > _MAX_LENGTH:
        return ""
    return " ".join(text.lower().replace("\u2019", "'").replace(",", " ").split()).rstrip(".! ")
