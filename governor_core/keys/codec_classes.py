"""Converts instances of users' classes to plain state and back.

Stored bytes name a class by a label. A label resolves only to a class that this process has already seen,
in a value or in a tool's return annotation. Nothing is imported, and no constructor or validator of a
dataclass or a pydantic model runs.
"""

import contextlib
import dataclasses
import enum
import hashlib
import os
import re
import sys
import typing
import weakref
from typing import Any

from governor_core.errors import Unrepresentable

_by_label: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()
_labels: weakref.WeakKeyDictionary[type, str] = weakref.WeakKeyDictionary()


def to_state(value: Any) -> tuple[str, Any]:
    """Returns the label of a value's class, and the state from which the value can be rebuilt."""
    cls = type(value)
    match _family(cls):
        case "enum":
            state = value.value
        case "namedtuple":
            state = list(value)
        case "url":
            state = str(value)
        case "record":
            slots = {name: getattr(value, name) for name in _slots(cls) if hasattr(value, name)}
            state = [getattr(value, "__dict__", {}), slots]
        case _:
            raise Unrepresentable(f"a value of type {cls.__qualname__} cannot be represented exactly")
    return _label(cls), state


def from_state(label: str, state: Any) -> Any:
    """Rebuilds a value from its class's label and its state, or raises `Unrepresentable`."""
    cls: Any = _by_label.get(label)
    if cls is None:
        raise Unrepresentable("it holds a class that this process has not seen yet")
    match _family(cls):
        case "namedtuple":
            return tuple.__new__(cls, state)
        case "record":
            value = object.__new__(cls)
            attributes, slots = state
            if attributes:
                vars(value).update(attributes)
            for name in _slots(cls):
                if name in slots:
                    object.__setattr__(value, name, slots[name])
            return value
        case _:
            return cls(state)


def register_types(hint: object, visited: set[type] | None = None) -> None:
    """Registers the classes in a type annotation, and those of their fields, so that they can be decoded."""
    visited = set() if visited is None else visited
    for inner in (typing.get_origin(hint), *typing.get_args(hint)):
        if inner is not None:
            register_types(inner, visited)
    if isinstance(hint, type) and hint not in visited and (_family(hint) or typing.is_typeddict(hint)):
        visited.add(hint)
        _label(hint)
        fields = getattr(hint, "model_fields", None)
        with contextlib.suppress(Exception):  # an annotation that cannot be resolved
            for inner in (
                [each.annotation for each in fields.values()]
                if fields
                else typing.get_type_hints(hint).values()
            ):
                register_types(inner, visited)


def register_return_type(function: object) -> None:
    with contextlib.suppress(Exception):
        register_types(typing.get_type_hints(getattr(function, "func", function)).get("return"))


def is_record(cls: type) -> bool:
    """Returns whether a class is a dataclass or a pydantic model."""
    return _family(cls) == "record"


def _family(cls: type) -> str | None:
    """Returns how a class's instances are serialised, or None if they cannot be."""
    if issubclass(cls, enum.Enum):
        return "enum"
    if issubclass(cls, tuple):
        return "namedtuple" if hasattr(cls, "_fields") and not cls.__dictoffset__ else None
    if _is_subclass(cls, "pydantic.networks", "AnyUrl"):
        return "url"
    has_fields = dataclasses.is_dataclass(cls) or _is_subclass(cls, "pydantic.main", "BaseModel")
    # A built-in base such as dict or Exception keeps state where attributes do not show it.
    return "record" if has_fields and cls.__new__ is object.__new__ else None


def _is_subclass(cls: type, module: str, name: str) -> bool:
    """Tests for a subclass of `module.name`, without importing that module."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(cls, base)


def _slots(cls: type) -> list[str]:
    """Returns the attribute names of a class's slots, including inherited and name-mangled ones."""
    names = []
    for base in cls.__mro__:
        declared = vars(base).get("__slots__", ())
        for name in [declared] if isinstance(declared, str) else declared:
            if name.startswith("__") and not name.endswith("__"):
                names.append(f"_{base.__name__.lstrip('_')}{name}")
            elif name not in ("__dict__", "__weakref__"):
                names.append(name)
    return names


def _label(cls: type) -> str:
    """Registers a class and returns its label. A second class with the same definition gets a random one."""
    label = _labels.get(cls)
    if label is None:
        # The fields are in the label so that a changed class never reads its predecessor's state.
        fields = [(name, str(hint)) for base in cls.__mro__ for name, hint in _annotations(base).items()]
        shape = repr((cls.__module__, cls.__qualname__, getattr(cls, "_fields", ()), fields))
        label = hashlib.blake2b(re.sub(r" at 0x\w+", "", shape).encode(), digest_size=12).hexdigest()
        if _by_label.setdefault(label, cls) is not cls:
            label = os.urandom(12).hex()
            _by_label[label] = cls
        _labels[cls] = label
    return label


def _annotations(cls: type) -> dict[str, Any]:
    if cls.__module__.startswith("pydantic."):
        return {}
    return dict(getattr(cls, "__annotations__", {}))
