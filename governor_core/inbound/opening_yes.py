"""Recognises a message that opens with a yes, and holds no condition, contrast or question.

A wrong refusal only makes the model ask again, so the test for a hedge is wide, and in all languages at once.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from governor_core.inbound.yes_words import FRIENDLY_EMOJI, HARMLESS, SPACED, UNSPACED, YES_EMOJI

MAX_LENGTH = 2000

_LEADING = " *_\u00a1"
_PUNCTUATION = r"(?= ?(?:$|[,.!:;\u3001\u3002\u060c\u0964\u2013\u2014" + FRIENDLY_EMOJI + "]|- )|[*_])"
# Vowel signs are no word characters to `re`, so `\b` would end a word in the middle.
_LETTER = r"[\w\u0900-\u0963]"
_QUESTION_MARKS = r"[?\u00bf\u061f\u203d]"
# A byte order mark, skin tones, emoji variation selectors and Arabic vowel marks.
_IGNORED = re.compile(r"^\ufeff|[\U0001f3fb-\U0001f3ff\ufe0e\ufe0f\u064b-\u0652]")
_APOSTROPHE = re.compile(r"[`\u00b4\u02b9\u02bc\u2018\u2019\u2032]")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
# The first word of the Unicode name of each letter whose hedges are known.
_SCRIPTS = {"LATIN", "CYRILLIC", "ARABIC", "DEVANAGARI", "CJK", "HIRAGANA", "KATAKANA", "HANGUL"}


class _Patterns(NamedTuple):
    opening: re.Pattern[str]
    harmless: re.Pattern[str]
    hedge: re.Pattern[str]


def opens_with_yes(text: str, own_yeses: Iterable[str] | None = None) -> bool:
    """Returns whether a text is an unhedged yes. `own_yeses` take the place of the built-in ones."""
    if len(text) > MAX_LENGTH:
        return False
    patterns, text = _patterns(), _normalised(text)
    if own_yeses is None:
        opening = patterns.opening.match(text)
    else:
        opening = re.match(rf"(?:{'|'.join(map(re.escape, own_yeses)) or '(?!)'}){_PUNCTUATION}", text)
    # From inside the yes, since its last character may begin a hedge in a script without spaces.
    return opening is not None and not _is_hedged(text, max(opening.end() - 1, 1))


def is_hedged(text: str) -> bool:
    """Returns whether a text may hold a condition, a contrast, a negation or a question."""
    if len(text) > MAX_LENGTH:
        return True
    return _is_hedged(_normalised(text), 0)


def _is_hedged(text: str, start: int) -> bool:
    patterns = _patterns()
    if not all(map(_is_understood, set(text))):
        return True
    # A word may be drawn out, as in "nooo".
    forms = {text, *(text[:start] + _DRAWN_OUT.sub(kept, text[start:]) for kept in (r"\1", r"\1\1"))}
    return any(patterns.hedge.search(patterns.harmless.sub("_", each), start) for each in forms)


def _normalised(text: str) -> str:
    text = _IGNORED.sub("", unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", text))).casefold()
    lines = (" ".join(line.split()) for line in text.splitlines())
    return ". ".join(filter(None, lines)).lstrip(_LEADING)


def _is_understood(character: str) -> bool:
    """Returns False for what could hide a hedge: another script's letter, a picture, an invisible mark."""
    category = unicodedata.category(character)
    if category in ("Ll", "Lo", "Lu"):
        return unicodedata.name(character, "").partition(" ")[0] in _SCRIPTS
    return category not in ("So", "Cf") or character in FRIENDLY_EMOJI


@functools.cache
def _patterns() -> _Patterns:
    """Compiled at first use, as that takes longer than importing the package."""
    spaced, unspaced = SPACED.values(), UNSPACED.values()
    opening = (
        rf"(?:{'|'.join(each.yes for each in spaced)})(?!{_LETTER}|['/]|-\w)"
        rf"|{'|'.join(each.yes for each in unspaced)}"
        rf"|(?:{'|'.join(each.yes_alone for each in spaced)}){_PUNCTUATION}"
        rf"|(?:{'|'.join(each.yes_alone for each in unspaced)})(?:{_PUNCTUATION}|(?= ))"
        rf"|[{YES_EMOJI}]|:(?:\+1|thumbsup|white_check_mark):"
    )
    hedge = (
        rf"{_QUESTION_MARKS}|(?<!{_LETTER})(?:{'|'.join(each.hedges for each in spaced)})(?!{_LETTER})"
        rf"|{'|'.join(each.hedges for each in unspaced)}|:(?:-1|thumbsdown|x):|:-?\(| /s\b"
    )
    return _Patterns(re.compile(opening), re.compile(rf"\b(?:{HARMLESS})\b"), re.compile(hedge))
