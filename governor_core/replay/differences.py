"""Finds small differences between two English questions that change the meaning but not the embedding."""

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
# Words that are treated as proper names even in lower case.
_NAMES = frozenset(
    "today tomorrow yesterday tonight monday tuesday wednesday thursday friday saturday sunday january "
    "february march april june july august september october november december".split()
)
# Swapping two words of one group changes a question's meaning, but hardly changes its embedding.
_CONTRASTS = [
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
_SYMBOLS = "%#*/@"


class _Tokens(NamedTuple):
    """A question's lower-case words and symbols, and those of them that must match exactly."""

    words: list[str]
    named: set[str]


def find_difference(first: str, second: str) -> str | None:
    """Names a difference that stops two questions from sharing an answer, or returns None."""
    ours, theirs = _tokenise(first), _tokenise(second)
    for (what, one), other in zip(
        _exact_features(ours.words).items(), _exact_features(theirs.words).values(), strict=True
    ):
        if one != other:
            return what
    is_named = (ours.named | theirs.named | _NAMES).__contains__
    if list(filter(is_named, ours.words)) != list(filter(is_named, theirs.words)):
        return "named tokens"
    if _are_opposed(set(ours.words), set(theirs.words)):
        return "opposites"
    return "the order of words" if _is_reordered(ours.words, theirs.words) else None


def signature_of(question: str) -> int:
    """Returns a hash of a question's numbers, question words and negations.

    Questions with different hashes never match, so a search can skip them without a full comparison.
    """
    return hash(tuple(_exact_features(_tokenise(question).words).values()))


def _tokenise(text: str) -> _Tokens:
    """Splits a question into words and symbols, and marks the names and symbols among them."""
    tokens, starts_sentence = _Tokens([], set()), True
    for token in _TOKEN.findall(text.replace("\u2019", "'")):
        word = token.lower().removesuffix("'s")
        if token[0].isalnum() or len(token) > 1:
            tokens.words.append(word)
            if _is_name(token, starts_sentence):
                tokens.named.add(word)
            starts_sentence = False
        elif token in _SYMBOLS or (unicodedata.category(token)[0] in "SM" and token != "`"):
            tokens.words.append(token)
            tokens.named.add(token)
        starts_sentence = starts_sentence or token in ".?!"
    return tokens


def _is_name(token: str, starts_sentence: bool) -> bool:
    """Returns whether a token looks like a proper name, an identifier or a word in a non-Latin script."""
    if token.partition("'")[0] == "I":
        return False
    # An English embedder gives all words of another script much the same vector.
    is_foreign = any(ord(each) > 0x24F for each in token)
    return is_foreign or "_" in token or any(map(str.isupper, token[starts_sentence:]))


def _exact_features(words: list[str]) -> dict[str, object]:
    """Returns the features that must be equal in two matching questions, by name."""
    return {
        "numbers": tuple(word for word in words if word in _NUMBERS or any(map(str.isnumeric, word))),
        "question words": tuple(word for word in words if word in _QUESTION_WORDS),
        "negations": sum(word in _NEGATIONS or word.endswith("n't") for word in words),
    }


def _are_opposed(ours: set[str], theirs: set[str]) -> bool:
    """Returns whether one question has a word that contrasts with or negates a word of the other."""
    ours, theirs = ours - theirs, theirs - ours
    if any(not group.isdisjoint(ours) and not group.isdisjoint(theirs) for group in _CONTRASTS):
        return True
    return any(
        prefix + word in others
        for words, others in ((ours, theirs), (theirs, ours))
        for word in words
        for prefix in _NEGATING_PREFIXES
    )


def _is_reordered(ours: list[str], theirs: list[str]) -> bool:
    """Returns whether the words that two questions share appear in a different order."""
    stemmer = Stemmer.Stemmer("english", 0)  # a stemmer is not thread-safe, so none is shared
    first, second = (
        dict.fromkeys(stemmer.stemWords([word for word in words if word not in _FILLERS]))
        for words in (ours, theirs)
    )
    return [stem for stem in first if stem in second] != [stem for stem in second if stem in first]
