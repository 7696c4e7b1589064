"""Tells apart tools that have one name but different code or different backends.

Code and constants count by value, so a module-level function is the same in every process. Any other
object that a tool holds, such as a client or a connection, counts by identity.
"""

import enum
import functools
import os
import types
import weakref
from pathlib import PurePath
from typing import Any

from governor_core.keys.digests import digest_of

_MAX_DEPTH = 6
_tokens: dict[int, str] = {}


def origin_of(*parts: object) -> str:
    """A digest of the functions and objects behind a tool."""
    return digest_of(*(_describe(part, 0) or _fresh() for part in parts))


def identity_of(thing: object) -> str | None:
    """A random name that lasts as long as the object, or None if its lifetime cannot be followed."""
    token = _tokens.get(id(thing))
    if token is None:
        try:
            weakref.finalize(thing, _tokens.pop, id(thing), None).atexit = False
        except TypeError:
            return None
        token = _tokens.setdefault(id(thing), _fresh())
    return token


def _fresh() -> str:
    return os.urandom(16).hex()


def _describe(thing: Any, depth: int) -> str | None:
    """None says that only the identity of whatever holds `thing` can stand for it."""
    if thing is None or type(thing) in (bool, int, float, str, bytes) or isinstance(thing, PurePath):
        return hex(thing) if type(thing) is int else repr(thing)
    if isinstance(thing, types.ModuleType):
        return f"module {thing.__name__}"
    if isinstance(thing, enum.Enum):
        return _joined("member", (type(thing), thing.name), depth)
    if isinstance(thing, type) and "<locals>" not in thing.__qualname__:
        return f"class {thing.__module__}.{thing.__qualname__}"
    parts = _parts(thing) if depth < _MAX_DEPTH else None
    described = None if parts is None else _joined(type(thing).__name__, parts, depth)
    return described or identity_of(thing)


def _joined(kind: str, parts: tuple[Any, ...], depth: int) -> str | None:
    described = [_describe(part, depth + 1) for part in parts]
    return None if None in described else digest_of(kind, *described)


def _parts(thing: Any) -> tuple[Any, ...] | None:
    if type(thing) is tuple:
        return thing
    if isinstance(thing, types.MethodType):
        return (thing.__func__, thing.__self__)
    if isinstance(thing, functools.partial):
        return (thing.func, thing.args, *sorted(thing.keywords.items()))
    if isinstance(thing, types.FunctionType):
        wrapper, function = getattr(thing, "__governed__", (None, None))
        if wrapper is thing:  # `functools.wraps` copies the attribute to wrappers that are not ours
            return (function,)
        try:
            captured = [cell.cell_contents for cell in thing.__closure__ or ()]
        except ValueError:  # a variable that is not bound yet
            return None
        defaults = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
        captured = [each for each in captured if each is not thing]
        return (thing.__module__, thing.__qualname__, _code(thing.__code__), *captured, *defaults)
    return None


def _code(code: types.CodeType) -> str:
    return digest_of(code.co_code.hex(), *code.co_names, *map(_constant, code.co_consts))


def _constant(value: object) -> str:
    if isinstance(value, types.CodeType):
        return _code(value)
    # A set's order differs between processes.
    return repr(sorted(map(repr, value))) if isinstance(value, frozenset) else repr(value)
