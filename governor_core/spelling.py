"""Tells when two calls of a once-only write are one, though a model spelt their arguments differently.

Frameworks convert arguments after the governor has seen them. Each rule here may merge two calls, which a
repeat is told of, and none may split one. Stored attempts and idempotency keys rest on these rules.
"""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from governor_core import keys
from governor_core.resources import MOMENT, UUID_TEXT
from governor_core.tools import Tool

_NUMBER = re.compile(r"\s*[+-]?(\d{1,60}(\.\d{0,60})?|\.\d{1,60})([eE][+-]?\d{1,2})?\s*", re.ASCII)
_MAX_EXPONENT = 400
_MAX_REFERENCES = 8


def once_digest(tool: Tool, args: Mapping[str, Any], ignore: Collection[str], max_bytes: int) -> str:
    """Raises `Unrepresentable`.

    A default is left out and not filled in, so that a deploy which adds a parameter changes no key.
    """
    given = {name: args[name] for name in args if name not in ignore}
    for name in (tool.defaults.keys() - tool.presets) & given.keys():
        if given[name] is tool.defaults[name]:  # which may be one that cannot be keyed
            del given[name]
    keys.encoded_call(given, (), max_bytes)  # refuses what is cyclic or too large to walk
    defaults = {name: {"default": value} for name, value in tool.defaults.items() if name not in tool.presets}
    schemas = [tool.json_schema, {"properties": defaults}]
    return keys.call_digest(tool.name, _Speller(tool.json_schema).plainest(given, schemas), (), max_bytes)


class _Speller:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._open_defaults: set[int] = set()

    def plainest(self, value: Any, schemas: list[Any]) -> Any:
        forms = list({id(form): form for form in self._forms(schemas, _MAX_REFERENCES)}.values())
        if type(value) is dict:
            return dict(self._members(value, forms))
        if type(value) in (list, tuple):
            return [self.plainest(item, [form.get("items") for form in forms]) for item in value]
        if type(value) is str:
            value = _meant_by(
                value,
                {kind for form in forms for kind in _as_list(form.get("type")) if isinstance(kind, str)},
            )
        return _scalar(value)

    def _members(self, given: dict[Any, Any], forms: list[Mapping[str, Any]]) -> Iterator[tuple[Any, Any]]:
        for name, value in given.items():
            schemas = [
                _member(form.get("properties"), name) or form.get("additionalProperties") for form in forms
            ]
            plain = self.plainest(value, schemas)
            if not any(self._is_default(plain, each, schemas) for each in schemas):
                yield name, plain

    def _is_default(self, plain: Any, schema: Any, schemas: list[Any]) -> bool:
        if not isinstance(schema, Mapping) or "default" not in schema or id(schema) in self._open_defaults:
            return False
        if keys.fingerprint(schema["default"]) is None:
            return False
        self._open_defaults.add(id(schema))  # that of a recursive schema may hold itself
        default = self.plainest(schema["default"], schemas)
        self._open_defaults.remove(id(schema))
        return keys.fingerprint(plain) == keys.fingerprint(default)

    def _forms(self, schemas: list[Any], depth: int) -> Iterator[Mapping[str, Any]]:
        """The schemas, and all that they refer to or offer a choice of."""
        for schema in schemas if depth else ():
            if isinstance(schema, Mapping):
                yield schema
                inner = [each for name in ("anyOf", "oneOf", "allOf") for each in _as_list(schema.get(name))]
                yield from self._forms([*inner, self._referred_to(schema.get("$ref"))], depth - 1)

    def _referred_to(self, reference: object) -> object:
        if not isinstance(reference, str) or not reference.startswith("#"):
            return None
        found: object = self._root
        for name in reference.split("/")[1:]:
            found = _member(found, name)
        return found


def _meant_by(text: str, kinds: set[str]) -> object:
    if kinds & {"number", "integer"} and _NUMBER.fullmatch(text):
        return Decimal(text.strip())
    if "boolean" in kinds and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if UUID_TEXT.fullmatch(text):
        return UUID(text)
    if MOMENT.match(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    return text


def _scalar(value: object) -> object:
    if type(value) is float:
        value = Decimal(repr(value))
    if type(value) is Decimal and value.is_finite() and abs(value.adjusted()) < _MAX_EXPONENT:
        # `normalize` would round to the context's precision.
        return int(value) if value == int(value) else Decimal(f"{value:f}".rstrip("0"))
    if type(value) is datetime:
        with contextlib.suppress(OverflowError):
            return (value.astimezone(UTC) if value.tzinfo else value).isoformat()
    return str(value) if type(value) in (UUID, date) else value


def _member(holder: object, name: object) -> object:
    return holder.get(name) if isinstance(holder, Mapping) else None


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
