"""Computes the marks of a declaration's calls, with the fixed parts of its templates precomputed."""

import functools
import re
from typing import NamedTuple

from governor_core.keys import digests, marks, resources
from governor_core.keys.marks import Marks
from governor_core.policy.effects import Arguments, Effect, Read
from governor_core.policy.templates import NOTHING_KNOWN, Known, template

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
    """Computes the marks for calls of one declaration. Errors from a resources function propagate.

    Attributes:
        needs_result: Whether a template holds `{$result}`.
        needs_more: Whether one holds that or `{$user}`, so that the arguments alone do not fill it.
    """

    __slots__ = ("_policy", "_simple_templates", "needs_more", "needs_result")

    def __init__(self, policy: Effect) -> None:
        self._policy = policy
        templates = policy._templates
        self.needs_result = any(each.needs_result for each in templates)
        self.needs_more = self.needs_result or any(each.needs_user for each in templates)
        parsed = [
            _simple_template(each) if isinstance(each, str) else None for each in policy.resources or ()
        ]
        self._simple_templates = [each for each in parsed if each] if all(parsed) and len(parsed) < 16 else []

    def watched(self, args: Arguments) -> Marks:
        """Returns the marks that a read with these arguments depends on, for any user and any result."""
        if self.needs_more:
            return self._always_watched(args)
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

    def watched_with(self, args: Arguments, known: Known) -> Marks:
        """Returns the marks that one result of a read depends on."""
        return marks.watched_by_read(self._policy._named_resources(args, known))

    def _always_watched(self, args: Arguments) -> Marks:
        found: list[str] = []
        for each in self._policy.resources or ():
            if callable(each):  # it is called here too, since its resources are part of the key
                found += marks.watched_by_read(Read(resources=each)._named_resources(args))
                continue
            is_open = template(each).needs_result or template(each).needs_user
            for text in template(each).fill(args):
                # The last mark is for changes below the path, of which only some will matter.
                found += marks.watched(resources.parse(text))[: -1 if is_open else None]
        return tuple(dict.fromkeys((*found, marks.OWN_UNKNOWN_WRITE)))

    def changed_with(self, args: Arguments, reader: str, known: Known) -> Marks:
        """Returns the marks that a write changes, as far as its user and its result are known."""
        return marks.changed_by_write(self._policy._named_resources(args, known), reader)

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
        return self.changed_with(args, reader, NOTHING_KNOWN)


def _path_digest(pattern: str, value: object) -> str | None:
    """Returns the short digest of the path with this argument, or None if the value needs full parsing."""
    if type(value) is str and _is_plain(value):
        return digests.digest((pattern % resources.fold(value)).encode())[: marks.LENGTH]
    if type(value) is int and 0 <= value < 10**60:
        return digests.digest((pattern % value).encode())[: marks.LENGTH]
    return None


@functools.lru_cache(maxsize=1024)
def _simple_template(text: str) -> _SimpleTemplate | None:
    """Precomputes a simple template, or returns None if the template needs full parsing."""
    match = _SIMPLE_TEMPLATE.fullmatch(text)
    if match is None or text.lower().startswith("file") or resources.TIMESTAMP.search(text):
        return None
    if match[3]:
        path = resources.parse(match[3])
        return _SimpleTemplate(None, "", marks.watched(path), marks.changed(path))
    path = (*resources.parse(match[1]), "%s")
    return _SimpleTemplate(match[2], ascii(path), marks.watched(path)[:-2], marks.changed(path)[:-1])
