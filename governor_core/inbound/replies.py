"""Tells a plain yes or no from anything else."""

from collections.abc import Iterable

from governor_core._util import validate

YES = (
    *("yes", "y", "yep", "yeah", "yes please", "ok", "okay", "sure", "confirm", "confirmed", "i confirm"),
    *("approve", "approved", "go ahead", "yes go ahead", "do it", "yes do it", "yes confirm"),
)
NO = ("no", "n", "nope", "no thanks", "cancel", "deny", "denied", "reject", "rejected", "don't", "do not")

_LONGEST = 100


def phrases(option: str, given: str | Iterable[str]) -> frozenset[str]:
    return frozenset(map(as_phrase, validate.texts(option, given))) - {""}


def as_phrase(text: str) -> str:
    """Less case, commas and what ends a sentence. A question mark stays, as "yes?" is no yes."""
    if len(text) > _LONGEST:
        return ""
    return " ".join(text.lower().replace("\u2019", "'").replace(",", " ").split()).rstrip(".! ")
