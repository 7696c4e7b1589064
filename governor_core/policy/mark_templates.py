"""Computes the marks of a declaration's calls, with the fixed parts of its templates precomputed."""

import functools
import re
from typing import NamedTuple

from governor_core.keys import digests, marks, resources
from governor_core.keys.marks import Marks
from governor_core.policy.effects import Arguments, Effect

_SIMPLE_TEMPLATE = re.compile(
    r"((?:[\w-]{1,64}[:/]){1,8})\{(\w+)\}|([\w-]{1,64}(?:[:/][\w-]{1,64}){0,8})", re.ASCII
)
# Matches a segment that `resources.parse` would only normalise, never split or cut.
_is_plain = re.compile(r"[\w#@-]{1,64}", re.ASCII).fullmatch


class _SimpleTemplate(NamedTuple):
    """A simple template: a fixed path, optionally followed by one argument."""

    argument: str | None
    pattern: str  # the text that `digest_of` hashes for the path, with %s for the argument
    watched: Marks
    changed: Marks


class MarkTemplates:
    """Computes the marks for calls of one declaration. Errors from a resources function propagate."""

    __slots__ = ("_policy", "_simple_templates")

    def __init__(self, policy: Effect) -> None:
        self._policy = policy
        parsed = [
            _simple_template(each) if isinstance(each, str) else None for each in policy.resources or ()
        ]
        self._simple_templates = [each for each in parsed if each] if all(parsed) and len(parsed) < 16 else []

    def watched(self, args: Arguments) -> Marks:
        """Returns the marks that a read with these arguments depends on."""
        found: Marks = ()
        for argument, pattern, watched, _ in self._simple_templates:
            if argument is None:
                found += watched
            elif name := _path_digest(pattern, args.get(argument)):
                found += (*watched, "=" + name, "<" + name)
            else:
                break
        else:
            if found:
                return (
                    *(dict.fromkeys(found) if len(self._simple_templates) > 1 else found),
                    marks.OWN_UNKNOWN_WRITE,
                )
        return marks.watched_by_read(self._policy._named_resources(args))

    def changed(self, args: Arguments, reader: str) -> Marks:
        """Returns the marks that a write with these arguments changes."""
        found: Marks = ()
        for argument, pattern, _, changed in self._simple_templates:
            if argument is None:
                found += changed
            elif name := _path_digest(pattern, args.get(argument)):
                found += (*changed, "=" + name)
            else:
                break
        else:
            if found:
                return (
                    *(dict.fromkeys(found) if len(self._simple_templates) > 1 else found),
                    marks.OWN_WRITE + reader,
                )
        return marks.changed_by_write(self._policy._named_resources(args), reader)


def _path_digest(pattern: str, value: object) -> str | None:
    """Returns the short digest of the path with this argument, or None if the value needs full parsing."""
    if type(value) is str and _is_plain(value):
        return digests.digest((pattern % resources.fold(value)).encode())[: marks.LENGTH]
    if type(value) is int and 0 <= value < 10**60:
        return digests.digest((pattern % value).encode())[: marks.LENGTH]
    return None


@functools.lru_cache(maxsize=1024)
def _simple_template(template: str) -> _SimpleTemplate | None:
    """Precomputes a simple template, or returns None if the template needs full parsing."""
    match = _SIMPLE_TEMPLATE.fullmatch(template)
    if match is None or template.lower().startswith("file") or resources.TIMESTAMP.search(template):
        return None
    if match[3]:
        path = resources.parse(match[3])
        return _SimpleTemplate(None, "", marks.watched(path), marks.changed(path))
    path = (*resources.parse(match[1]), "%s")
    return _SimpleTemplate(match[2], ascii(path), marks.watched(path)[:-2], marks.changed(path)[:-1])
