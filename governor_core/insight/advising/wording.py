"""Judges a tool's effect from its definition: its MCP hints, name, description and schema."""

import re
from typing import Literal, NamedTuple, TypeAlias

from governor_core.insight.advising import words
from governor_core.insight.advising.definitions import Definition
from governor_core.insight.advising.words import own_words, singular, words_of

EffectName: TypeAlias = Literal["read", "poll", "write"]

_READS = words.READ_VERBS | words.COMPUTING_VERBS
_WRITES = words.WRITE_VERBS | words.WRITE_VERBS_OR_NOUNS
_SENTENCE_END = re.compile(r"[.!?:;]\s|\n")
_MAX_DESCRIPTION = 1000
# Words that may stand before a sentence's verb, as in "Use this tool to list...".
_LEAD_IN = frozenset(
    """a allow also an api automatically be can easily enable endpoint for function help it let method
    quickly that the this to tool use used user will you""".split()
)
_SUBJECTS = frozenset("also automatically it this tool will".split())
_WRITING_ARGUMENT = re.compile(
    r"dry run|idempotency (key|token)|overwrite|confirm|mark (as )?\w+"
    r"|(out|output|save|download) (to|path|file|filename|dir|directory|folder)( path| name)?"
)
_PROGRAM_ARGUMENTS = frozenset("sql command cmd script statement cypher mutation".split())
_ACTION_ARGUMENTS = frozenset("action operation op method command".split())
_SEARCH_ARGUMENTS = frozenset("query q keyword keywords limit offset page cursor filter".split())


class Verdict(NamedTuple):
    """An effect and its reason. A reason with no effect says that the tool is in doubt."""

    effect: EffectName | None = None
    why: str = ""


def judge(tool: Definition) -> Verdict:
    """Proposes a read only if something speaks for it and nothing against."""
    name, description = _by_name(own_words(tool.name)), _by_description(tool.description)
    method = words_of(tool.name.rpartition(".")[2])
    if "." in tool.name and not name.why and method and method[0] in _WRITES:  # as in `flight.book`
        name = Verdict("write", f'its name says "{method[0]}"')
    if tool.read_only:
        if name.effect == "write" and description.effect != "read":
            return Verdict(None, f"its server marks it read-only, but {name.why}")
        return _read_or_poll(tool, "its server marks it read-only")
    hint = Verdict("write", "its server says that it is not read-only") if tool.read_only is False else None
    signs = [each for each in (hint, name, description, _by_schema(tool)) if each and each.why]
    reading = [each for each in signs if each.effect == "read"]
    against = [each for each in signs if each.effect != "read"]
    if name.effect == "write" and not (
        description.effect == "read" and words.WRITE_VERBS.isdisjoint(own_words(tool.name))
    ):
        return name
    if reading and against:
        return Verdict(None, f"{reading[0].why}, but {against[0].why}")
    if reading:
        return _read_or_poll(tool, reading[0].why)
    if not against and tool.arguments and _SEARCH_ARGUMENTS.issuperset(tool.arguments):
        return _read_or_poll(tool, "it takes only the arguments of a search")
    return against[0] if against else Verdict()


def is_personal(tool: Definition) -> bool:
    """Returns whether a tool speaks of its caller, as `my_orders` does."""
    said = [*own_words(tool.name), *_sentences(tool.description)[0]]
    return not words.PERSONAL.isdisjoint(said) or "current user" in " ".join(said)


def is_recent(tool: Definition) -> bool:
    """Returns whether a tool promises the latest state of something."""
    said = [*own_words(tool.name), *_sentences(tool.description)[0]]
    return not words.RECENT.isdisjoint(said) or "real time" in " ".join(said)


def _read_or_poll(tool: Definition, why: str) -> Verdict:
    name = own_words(tool.name)
    nouns = [each for each in name if each not in _READS and each not in words.FILLERS]
    is_clock = not words.TIMES.isdisjoint(name[-1:]) and (
        len(nouns) == 1 or not words.RECENT.isdisjoint(name)
    )
    if (is_clock and "convert" not in name) or not words.UNREPEATABLE.isdisjoint(name):
        return Verdict("poll", "its name suggests a new answer each time")
    return Verdict("read", why)


def _by_name(name: list[str]) -> Verdict:
    verbs = [(at, word) for at, word in enumerate(name) if word in _READS or word in _WRITES]
    for at, word in verbs:
        after = name[at + 1 : at + 2]
        if word == "check" and after in (["in"], ["out"]):
            return Verdict("write", f'its name says "check {after[0]}"')
        if word in _WRITES and at and name[at - 1] in words.CONJUNCTIONS:
            return Verdict("write", f'its name says "{word}"')
    if name[1:] and name[0] in ("is", "has", "can"):
        return Verdict("read", "its name is a question")
    reads = [word for _, word in verbs if word in _READS]
    writes = [word for _, word in verbs if word in words.WRITE_VERBS]
    if writes and verbs[0][1] in _READS:
        return Verdict(None, f'its name says "{writes[0]}" as well as "{reads[0]}"')
    if writes:
        return Verdict("write", f'its name says "{writes[0]}"')
    if reads and "next" in name:
        return Verdict(None, 'its name says "next", so each call may move on')
    if reads and verbs[0][1] in _READS:
        return Verdict("read", f'its name says "{reads[0]}"')
    asks = bool(reads) or (bool(name) and singular(name[-1]) in words.ANSWER_NOUNS)
    if verbs and name[1:] and verbs[0][0] == 0 and not asks:
        return Verdict("write", f'its name says "{name[0]}"')
    if asks and not verbs:
        return Verdict("read", f'its name ends with "{name[-1]}"')
    return Verdict()  # `set_status` or `order_status`: only the description can tell


def _by_description(description: str) -> Verdict:
    first, *later = _sentences(description)
    verb = _opening_verb(first)
    if verb in _WRITES and verb not in words.ANSWERING_VERBS:
        return Verdict("write", f'its description says "{verb}"')
    for sentence in (first, *later):
        for at, word in enumerate(sentence):
            before = sentence[at - 1] if at else ""
            # Later sentences often tell the model what to do next, so only "saves" counts there, not "save".
            is_stated = word != singular(word) and (not at or before in _SUBJECTS | words.CONJUNCTIONS)
            is_verb = is_stated or before == "will" or (sentence is first and before in words.CONJUNCTIONS)
            is_plural = word == "updates" and before in words.CONJUNCTIONS
            if is_verb and not is_plural and singular(word) in words.WRITE_VERBS | {"mark"}:
                return Verdict(None, f'its description says "{word}"')
    if verb == "return" and first[0] == "return" and first[1:2] != ["the"]:
        return Verdict()  # goods are returned too
    if verb in _READS or verb in words.ANSWERING_VERBS:
        return Verdict("read", f'its description says "{verb}"')
    return Verdict()


def _by_schema(tool: Definition) -> Verdict:
    for argument, schema in tool.arguments.items():
        said = " ".join(words_of(argument))
        details = schema if isinstance(schema, dict) else {}
        choices = details.get("enum")
        if _WRITING_ARGUMENT.fullmatch(said):
            return Verdict("write", f'it takes "{said}"')
        if said in _ACTION_ARGUMENTS and isinstance(choices, list):
            for choice in choices:
                if not _WRITES.isdisjoint(verb := words_of(str(choice))[:1]):
                    return Verdict(None, f'its {said} may be "{verb[0]}"')
        elif said in _PROGRAM_ARGUMENTS or (
            said == "query" and "sql" in words_of(f"{details.get('description')} {tool.description}")
        ):
            return Verdict(None, f"the {said} that it is given may change something")
    return Verdict()


def _sentences(description: str) -> list[list[str]]:
    split = map(words_of, _SENTENCE_END.split(description[:_MAX_DESCRIPTION]))
    return [each for each in split if each] or [[]]


def _opening_verb(sentence: list[str]) -> str:
    for at, word in enumerate(sentence):
        if singular(word) not in _LEAD_IN or (word == "enable" and not at):
            stem = word.removesuffix("ing")
            forms = [singular(word), *([stem, stem + "e", stem[:-1]] if stem != word else [])]
            is_noun = at and sentence[at - 1] in ("a", "an", "the")
            return "" if is_noun else next((f for f in forms if f in _READS or f in _WRITES), forms[0])
    return ""
