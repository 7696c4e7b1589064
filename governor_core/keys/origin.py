"""Computes a tool's origin: a digest that separates tools of one name with different code or backends.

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
_ids_by_object: dict[int, str] = {}


def origin_of(*parts: object) -> str:
    """Returns a digest of the functions and objects behind a tool."""
    return digest_of(*(_describe(part, 0) or _random_id() for part in parts))


def identity_of(thing: object) -> str | None:
    """Returns a random id that lasts as long as the object, or None if it takes no weak reference."""
    token = _ids_by_object.get(id(thing))
    if token is None:
        try:
            weakref.finalize(thing, _ids_by_object.pop, id(thing), None).atexit = False
        except TypeError:
            return None
        token = _ids_by_object.setdefault(id(thing), _random_id())
    return token


def _random_id() -> str:
    return os.urandom(16).hex()


def _describe(thing: Any, depth: int) -> str | None:
    """Describes a value. Returns None if it cannot, and the identity of its container is then used."""
    if thing is None or type(thing) in (bool, int, float, str, bytes) or isinstance(thing, PurePath):
        return hex(thing) if type(thing) is int else repr(thing)
    if isinstance(thing, types.ModuleType):
        return f"module {thing.__name__}"
    if isinstance(thing, enum.Enum):
        return _describe_all("member", (type(thing), thing.name), depth)
    if isinstance(thing, type) and "<locals>" not in thing.__qualname__:
        return f"class {thing.__module__}.{thing.__qualname__}"
    parts = _parts(thing) if depth < _MAX_DEPTH else None
    described = None if parts is None else _describe_all(type(thing).__name__, parts, depth)
    return described or identity_of(thing)


def _describe_all(kind: str, parts: tuple[Any, ...], depth: int) -> str | None:
    described = [_describe(part, depth + 1) for part in parts]
    return None if None in described else digest_of(kind, *described)


def _parts(thing: Any) -> tuple[Any, ...] | None:
    """Returns the components of a tuple, a method, a partial or a function, or None for anything else."""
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
        return (thing.__module__, thing.__qualname__, _code_digest(thing.__code__), *captured, *defaults)
    return None


def _code_digest(code: types.CodeType) -> str:
    return digest_of(code.co_code.hex(), *code.co_names, *map(_constant, code.co_consts))


def _constant(value: object) -> str:
    if isinstance(value, types.CodeType):
        return _code_digest(value)
    # A set's order differs between processes.
    return repr(sorted(map(repr, value))) if isinstance(value, frozenset) else repr(value)
