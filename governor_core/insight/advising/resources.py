"""Proposes resources from the ids that tools share, in their arguments and in their results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from governor_core.insight.advising import words
from governor_core.insight.advising.definitions import Definition
from governor_core.insight.advising.fields import Fields, Path
from governor_core.insight.advising.proposals import Proposal
from governor_core.insight.advising.words import own_words, singular, words_of

_SEGMENT = re.compile(r"[^\W\d][\w-]{0,63}")
_MAX_TEMPLATES = 3  # for one kind and one tool; with more, the whole kind is named
_VERBS = words.READ_VERBS | words.COMPUTING_VERBS | words.WRITE_VERBS
_FILE = "file"

# For each kind of thing, the placeholders that hold an id of it, each with its type of id, such as "number".
_Ids = dict[str, dict[str, str]]


@dataclass
class _Mentions:
    """The kinds of thing that one tool mentions, in its name, its arguments and its results."""

    nouns: list[str]
    taken: _Ids = field(default_factory=dict)
    returned: _Ids = field(default_factory=dict)
    embedded: set[str] = field(default_factory=set)  # returned as a nested record, and not as an id alone

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys([*self.taken, *self.nouns]))


def propose_resources(
    tools: Mapping[str, Definition], fields: Mapping[str, Fields], proposals: Mapping[str, Proposal]
) -> None:
    """Gives resources to the reads and writes that have a kind of thing in common.

    Any other tool's stay unknown, so that it overlaps everything of the same user.
    """
    nouns = {noun for name in tools for noun in _nouns(name)}
    mentions = {name: _mentions(tool, fields.get(name) or Fields(), nouns) for name, tool in tools.items()}
    reads, writes = (
        {name: each for name, each in mentions.items() if proposals[name].effect == effect}
        for effect in ("read", "write")
    )
    id_types = _id_types(reads.values(), writes.values())
    read_kinds = {kind for each in reads.values() for kind in each.subjects if kind in id_types}
    # An order names its customer, so a write to an order may change a customer. It also names its parcel,
    # and if no tool reads parcels then a write to one can show only in an order.
    related: defaultdict[str, set[str]] = defaultdict(set)
    for each in reads.values():
        for kind in each.subjects:
            related[kind].update(each.returned)
        for part in each.returned.keys() - read_kinds:
            related[part].update(each.subjects)
    written, written_directly = set(), set()
    for name, each in writes.items():
        proposals[name].is_tried &= name in fields and fields[name].calls > 0
        subjects = [kind for kind in each.subjects if kind in read_kinds]
        if any(kind in each.taken or kind in each.returned for kind in subjects):
            others = set(each.returned).union(*(related[kind] for kind in each.subjects)) & read_kinds
            kinds = [*subjects, *sorted(others.difference(subjects))]
            written.update(kinds)
            proposals[name].resources = _templates(kinds, id_types, each.taken, each.returned)
        elif each.nouns and not subjects and _takes_only_prose(tools[name], each):
            proposals[name].resources = ["_".join(each.nouns)]
        written_directly.update(subjects)
    for name, each in reads.items():
        subjects = [kind for kind in each.subjects if kind in read_kinds]
        # With no id, a read is safest left unknown, unless other users' writes have to reach it.
        if not written.isdisjoint(subjects) and (each.taken or proposals[name].share == "everyone"):
            others = written_directly.intersection(each.embedded).difference(subjects)
            # A search can change through a record that it did not return, so its subject stays whole.
            proposals[name].resources = _templates(subjects, id_types, each.taken)
            proposals[name].add(_templates(sorted(others), id_types, each.returned))


def placeholder(path: Path, *, in_result: bool = False) -> str | None:
    """Returns a path as a template writes it, or None if it cannot be written."""
    if path and all(map(_SEGMENT.fullmatch, path)):
        return "{" + ".".join(["$result"] * in_result + list(path)) + "}"
    return None


def _templates(kinds: Iterable[str], id_types: Mapping[str, str], *sources: _Ids) -> list[str]:
    """Names each kind by its ids. If one is of another type, as a name is, it could be any of that kind."""
    templates = []
    for kind in kinds:
        ids: dict[str, str] = {}
        for source in sources:
            found = source.get(kind, {})
            if ids and set(ids.values()) == {id_types[kind]}:
                # A result that only repeats an argument adds nothing.
                found = {
                    text: each for text, each in found.items() if text.replace("$result.", "") not in ids
                }
            ids |= found
        is_exact = set(ids.values()) == {id_types[kind]} and len(ids) <= _MAX_TEMPLATES
        templates += [f"{kind}:{text}" for text in ids] if is_exact else [kind]
    return templates


def _id_types(reads: Iterable[_Mentions], writes: Iterable[_Mentions]) -> dict[str, str]:
    """Returns the type of id by which each kind is most often asked for."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in (*reads, *writes):
        for kind, ids in each.taken.items():
            counts[kind].update(id_type for id_type in ids.values() if id_type)
    return {kind: count.most_common(1)[0][0] if count else "id" for kind, count in counts.items()}


def _mentions(tool: Definition, fields: Fields, all_nouns: set[str]) -> _Mentions:
    found = _Mentions(_nouns(tool.name))
    paths: dict[Path, None] = {
        (name,): None for name, each in tool.arguments.items() if not _is_flag(name, each)
    }
    paths |= {path: None for path in fields.arguments if path[:1] in paths}  # a failed call may invent one
    holders = {path[:end] for path in paths for end in range(1, len(path))}
    for path in (each for each in paths if each not in holders):
        if named := _id_at(path, found.nouns) or _bare_id(path, all_nouns, found.nouns):
            text = placeholder(path)
            # A relative path starts at the tool's own folder, which is not known.
            text = None if named[0] == _FILE and path[0] in fields.not_absolute else text
            found.taken.setdefault(named[0], {})[text or ""] = named[1] if text else ""
    for path in fields.results:
        if named := _id_at(path, found.nouns):
            text = placeholder(path, in_result=True)
            # A path through a key that is itself an id holds for one result only.
            is_usable = text and not any(sign.isdigit() for sign in "".join(path[:-1]))
            found.returned.setdefault(named[0], {})[text or ""] = named[1] if is_usable else ""
            found.embedded.update(named[:1] if path[1:] else ())
    return found


def _is_flag(name: str, schema: object) -> bool:
    is_boolean = isinstance(schema, dict) and schema.get("type") == "boolean"
    return is_boolean or words_of(name)[:1] in (["is"], ["has"])


def _nouns(tool: str) -> list[str]:
    name = own_words(tool)
    name = name[1:] if name[1:] and name[0] in words.WRITE_VERBS_OR_NOUNS else name
    return [
        word
        for word in map(singular, name)
        if word not in _VERBS and word not in words.FILLERS and word not in words.ID_WORDS and word != "by"
    ]


def _id_at(path: Path, nouns: list[str]) -> tuple[str, str] | None:
    """Returns the kind and the type of id of a field such as `new_order_ids`, `customer.id` or `id`."""
    *before, last = [singular(word) for word in words_of(path[-1])] or [""]
    if last not in words.ID_WORDS:
        return None
    if not before and last == "id":
        before = (
            [singular(word) for word in words_of(path[-2])] if path[1:] else nouns[:1] * (len(nouns) == 1)
        )
        if len(path) == 2 and before[-1:] in (["data"], ["result"]):
            before = nouns[:1] * (len(nouns) == 1)
    if not before or before[-1] in words.NOT_THINGS:
        return None
    return before[-1], "path" if before[-1] == _FILE and last == "name" else last


def _bare_id(path: Path, all_nouns: set[str], nouns: list[str]) -> tuple[str, str] | None:
    """Recognises an argument such as `sku` or `path`, and `order` where some tool is named for orders."""
    said = [singular(word) for word in words_of(path[0])]
    if path[1:] or not said:
        return None
    if said[-1] in words.PATHS or (said[-1] in words.ENDS and not words.PATHS.isdisjoint(nouns)):
        return _FILE, "path"
    is_noun = len(said) == 1 and said[0] in all_nouns and said[0] not in words.NOT_THINGS | words.PROSE
    if is_noun or said[-1] in words.BARE_IDS:
        return said[-1], "itself"
    return None


def _takes_only_prose(tool: Definition, found: _Mentions) -> bool:
    """Returns whether a write only passes a text on, as a handoff or a log does, and names no record."""
    ends = [singular(word) for name in tool.arguments for word in words_of(name)[-1:]]
    return bool(ends) and words.PROSE.issuperset(ends) and not found.returned
