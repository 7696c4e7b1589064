"""Finds the small differences between two English questions that an embedder passes over."""

import re
import unicodedata
from typing import NamedTuple

import Stemmer

_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,:]\d+)*|[^\W\d]\w*(?:'[^\W\d]+)?|\S")
_NEGATIONS = frozenset(
    "not no never none nothing nobody neither nor without cannot except dont doesnt didnt cant wont isnt "
    "arent wasnt havent hasnt shouldnt".split()
)
_NUMBERS = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand "
    "million billion dozen half twice first second third fourth fifth sixth seventh eighth ninth "
    "tenth".split()
)
_QUESTION_WORDS = frozenset("what which when where who whom whose why how many much long often far".split())
# Words that name a thing even in lower case.
_NAMES = frozenset(
    "today tomorrow yesterday tonight monday tuesday wednesday thursday friday saturday sunday january "
    "february march april june july august september october november december".split()
)
# One of these in place of another of its group changes the meaning, and hardly moves an embedding.
_RIVALS = [
    frozenset(group.split())
    for group in (
        "on off|in out|up down|to from|before after|above below|over under|next last previous this|and or"
        "|more less fewer|most least|min minimum max maximum|highest lowest|oldest newest|earliest latest"
        "|enable disable|open close|start stop|add remove|buy sell|increase decrease|import export"
        "|upload download|upgrade downgrade|login logout|include exclude|ascending descending|all any some"
        "|my your our his her their|hour day week month year|hourly daily weekly monthly yearly annual"
    ).split("|")
]
_NEGATING_PREFIXES = ("un", "de", "dis", "non", "in", "im", "re")
_FILLERS = frozenset(
    "a an the is are was were be been am do does did can could would will you i me my please of it that this "
    "some any".split()
)
_SIGNS = "%#*/@"


class _Reading(NamedTuple):
    words: list[str]
    named: set[str]


def veto(first: str, second: str) -> str | None:
    """What differs between two questions that must be the same for one to stand for the other."""
    ours, theirs = _read(first), _read(second)
    for (what, one), other in zip(
        _essentials(ours.words).items(), _essentials(theirs.words).values(), strict=True
    ):
        if one != other:
            return what
    is_named = (ours.named | theirs.named | _NAMES).__contains__
    if list(filter(is_named, ours.words)) != list(filter(is_named, theirs.words)):
        return "named tokens"
    if _are_opposed(set(ours.words), set(theirs.words)):
        return "opposites"
    return "the order of words" if _is_reordered(ours.words, theirs.words) else None


def kind_of(question: str) -> int:
    """Differs only between questions that are vetoed, so that a search can pass over those at once."""
    return hash(tuple(_essentials(_read(question).words).values()))


def _read(text: str) -> _Reading:
    reading, starts_sentence = _Reading([], set()), True
    for token in _TOKEN.findall(text.replace("\u2019", "'")):
        word = token.lower().removesuffix("'s")
        if token[0].isalnum() or len(token) > 1:
            reading.words.append(word)
            if _is_name(token, starts_sentence):
                reading.named.add(word)
            starts_sentence = False
        elif token in _SIGNS or (unicodedata.category(token)[0] in "SM" and token != "`"):
            reading.words.append(token)
            reading.named.add(token)
        starts_sentence = starts_sentence or token in ".?!"
    return reading


def _is_name(token: str, starts_sentence: bool) -> bool:
    if token.partition("'")[0] == "I":
        return False
    # An English embedder gives all words of another script much the same vector.
    is_foreign = any(ord(each) > 0x24F for each in token)
    return is_foreign or "_" in token or any(map(str.isupper, token[starts_sentence:]))


def _essentials(words: list[str]) -> dict[str, object]:
    return {
        "numbers": tuple(word for word in words if word in _NUMBERS or any(map(str.isnumeric, word))),
        "question words": tuple(word for word in words if word in _QUESTION_WORDS),
        "negations": sum(word in _NEGATIONS or word.endswith("n't") for word in words),
    }


def _are_opposed(ours: set[str], theirs: set[str]) -> bool:
    ours, theirs = ours - theirs, theirs - ours
    if any(not group.isdisjoint(ours) and not group.isdisjoint(theirs) for group in _RIVALS):
        return True
    return any(
        prefix + word in others
        for words, others in ((ours, theirs), (theirs, ours))
        for word in words
        for prefix in _NEGATING_PREFIXES
    )


def _is_reordered(ours: list[str], theirs: list[str]) -> bool:
    stemmer = Stemmer.Stemmer("english", 0)  # not one for all, as it is not safe in threads
    first, second = (
        dict.fromkeys(stemmer.stemWords([word for word in words if word not in _FILLERS]))
        for words in (ours, theirs)
    )
    return [stem for stem in first if stem in second] != [stem for stem in second if stem in first]
