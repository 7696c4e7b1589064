"""The marks of one declaration's calls. What its templates have in common is worked out once."""

import functools
import re
from typing import NamedTuple

from governor_core.keys import digests, marks, resources
from governor_core.keys.marks import Marks
from governor_core.policy.effects import Arguments, Effect

_LEAF = re.compile(r"((?:[\w-]{1,64}[:/]){1,8})\{(\w+)\}|([\w-]{1,64}(?:[:/][\w-]{1,64}){0,8})", re.ASCII)
# A segment that parsing would only fold.
_is_plain = re.compile(r"[\w#@-]{1,64}", re.ASCII).fullmatch


class _Leaf(NamedTuple):
    """A fixed path, and perhaps one argument below it."""

    argument: str | None
    spelt: str  # the path as `keys.digest_of` spells it, with a gap for the argument
    watched: Marks
    changed: Marks


class Marking:
    """Both methods raise what a user's resources function does."""

    __slots__ = ("_leaves", "_policy")

    def __init__(self, policy: Effect) -> None:
        self._policy = policy
        leaves = [_leaf(each) if isinstance(each, str) else None for each in policy.resources or ()]
        self._leaves = [each for each in leaves if each] if all(leaves) and len(leaves) < 16 else []

    def watched(self, args: Arguments) -> Marks:
        found: Marks = ()
        for argument, spelt, watched, _ in self._leaves:
            if argument is None:
                found += watched
            elif name := _name(spelt, args.get(argument)):
                found += (*watched, "=" + name, "<" + name)
            else:
                break
        else:
            if found:
                return (*(dict.fromkeys(found) if len(self._leaves) > 1 else found), marks.OWN_UNKNOWN_WRITE)
        return marks.watched_by_read(self._policy._named_resources(args))

    def changed(self, args: Arguments, reader: str) -> Marks:
        found: Marks = ()
        for argument, spelt, _, changed in self._leaves:
            if argument is None:
                found += changed
            elif name := _name(spelt, args.get(argument)):
                found += (*changed, "=" + name)
            else:
                break
        else:
            if found:
                return (*(dict.fromkeys(found) if len(self._leaves) > 1 else found), marks.OWN_WRITE + reader)
        return marks.changed_by_write(self._policy._named_resources(args), reader)


def _name(spelt: str, value: object) -> str | None:
    if type(value) is str and _is_plain(value):
        return digests.digest((spelt % resources.fold(value)).encode())[: marks.LENGTH]
    if type(value) is int and 0 <= value < 10**60:
        return digests.digest((spelt % value).encode())[: marks.LENGTH]
    return None


@functools.lru_cache(maxsize=1024)
def _leaf(template: str) -> _Leaf | None:
    match = _LEAF.fullmatch(template)
    if match is None or template.lower().startswith("file") or resources.MOMENT.search(template):
        return None
    if match[3]:
        path = resources.parse(match[3])
        return _Leaf(None, "", marks.watched(path), marks.changed(path))
    path = (*resources.parse(match[1]), "%s")
    return _Leaf(match[2], ascii(path), marks.watched(path)[:-2], marks.changed(path)[:-1])
