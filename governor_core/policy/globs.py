"""Finds the globs that match a tool's name without trying every glob."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"[*?]|\[.*", re.DOTALL)  # text after a "[" may be part of a character class
_MAX_INDEXED_NAME = 200


def is_glob(name: str) -> bool:
    return _WILDCARD.search(name) is not None


class GlobIndex:
    """A list of globs, each indexed by its rarest piece of literal text, which a match must contain."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._globs = list(globs)
        pieces = [_WILDCARD.split(glob) for glob in self._globs]
        uses = Counter(piece for each in pieces for piece in each)
        self._by_piece: dict[str, list[int]] = {}
        for position, each in enumerate(pieces):
            rarest = min(each, key=lambda piece: (not piece, uses[piece], -len(piece)))
            self._by_piece.setdefault(rarest, []).append(position)
        self._lengths = set(map(len, self._by_piece))

    def matching(self, name: str) -> list[str]:
        """Returns the globs that match a name, in the order in which they were given."""
        if len(name) > _MAX_INDEXED_NAME:
            pieces = {piece for piece in self._by_piece if piece in name}
        else:
            pieces = {name[at : at + size] for size in self._lengths for at in range(len(name) - size + 1)}
        positions = sorted(position for piece in pieces for position in self._by_piece.get(piece, ()))
        return [self._globs[position] for position in positions if fnmatchcase(name, self._globs[position])]


def unmatched(patterns: Iterable[str], names: Iterable[str]) -> set[str]:
    """Returns those of these names or globs that match none of `names`."""
    names = set(names)
    missing = set(patterns) - names
    index = GlobIndex(filter(is_glob, missing))
    return missing.difference(glob for name in names for glob in index.matching(name))
