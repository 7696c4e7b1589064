"""Tells when two calls of a once-only write are one, though a model spelt their arguments differently.

Frameworks convert arguments after the governor has seen them, so a write has up to three spellings: as it
was sent, which no deploy or adapter changes; as its schema describes it; and as the values that its tool
will get. Stored attempts rest on the first two, which must never change.
"""

import contextlib
import inspect
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from governor_core.errors import Unrepresentable
from governor_core.keys import codec, codec_classes, digests
from governor_core.keys.resources import MOMENT, NUMBER, UUID_TEXT
from governor_core.policy.tool import HookLevel, ToolCall, defaults_in, parameters_of

_ZERO_PADDED = re.compile(r"0\d")
_FINER_THAN_DATETIME = re.compile(r"[.,]\d{6}0*[1-9]")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TRUTH = dict.fromkeys("1 on t true y yes".split(), True) | dict.fromkeys("0 off f false n no".split(), False)
_MAX_EXPONENT = 400
_MAX_REFERENCES = 8

Form = Mapping[str, Any]


def once_digests(
    request: ToolCall, ignore: Collection[str], max_bytes: int, only: Collection[str] | None = None
) -> list[str]:
    """The distinct digests of a call's spellings, that of the call as sent first.

    `only` names the arguments that count. Raises `Unrepresentable`.
    """

    def digest(args: Mapping[str, Any]) -> str:
        counted = args if only is None else {name: args[name] for name in only if name in args}
        return digests.call_digest(tool.name, counted, ignore, max_bytes)

    tool, defaults = request.tool, _defaults_of(request)
    unkeyed = {name for name, value in defaults.items() if digests.fingerprint(value) is None} - tool.presets
    sent = {
        name: value
        for name, value in {**{name: defaults[name] for name in tool.presets}, **request.args}.items()
        if name not in ignore and not (name in unkeyed and value is defaults[name])
    }
    digests.encoded_call(sent, (), max_bytes)  # refuses what is cyclic or too large to walk
    found = [digest(_with_plain_numbers(sent))]
    filled = {name: value for name, value in defaults.items() if name not in unkeyed} | sent
    with contextlib.suppress(Unrepresentable):
        found.append(digest(_Reader(tool.json_schema).taken(filled, [tool.json_schema])))
    with contextlib.suppress(Unrepresentable):
        converted = _converted(request, filled, max_bytes)
        found.append(digest(_ValueReader(tool.json_schema).taken(converted, [tool.json_schema])))
    return list(dict.fromkeys(found))


def is_same_write(first: ToolCall, ignore: Collection[str], second: ToolCall) -> bool:
    """Whether two calls differ only in how their arguments are spelt."""
    try:
        ours, theirs = (once_digests(each, ignore, sys.maxsize) for each in (first, second))
    except Unrepresentable:
        return False
    return not set(ours).isdisjoint(theirs)


def _converted(request: ToolCall, given: Mapping[str, Any], max_bytes: int) -> Mapping[str, Any]:
    """The arguments as the tool's own validation leaves them, as far as those can be compared."""
    try:
        converted = request.converted() if request.converted else {}
    except Exception:  # the framework will refuse them too
        return given
    comparable = {
        name: value for name, value in converted.items() if codec.is_representable(value, max_bytes)
    }
    taken = parameters_of(request.function) if callable(request.function) else None
    if converted and taken is not None and len(comparable) == len(converted):
        # Validation drops an argument that the model made up, and renames one that has an alias.
        given = {name: value for name, value in given.items() if name in taken}
    return {**given, **comparable}


def _defaults_of(request: ToolCall) -> Mapping[str, Any]:
    if request.tool.level is not HookLevel.SESSION or not callable(request.function):
        return request.tool.defaults
    try:  # such a tool is known by its name alone, and may come with another function each time
        return defaults_in(inspect.signature(request.function))
    except (TypeError, ValueError):
        return {}


def _with_plain_numbers(value: Any) -> Any:
    if type(value) is dict:
        return {name: _with_plain_numbers(each) for name, each in value.items()}
    return list(map(_with_plain_numbers, value)) if type(value) in (list, tuple) else _plain_number(value)


class _Reader:
    """Reads arguments as a JSON Schema says that they will be taken."""

    def __init__(self, root: Form) -> None:
        self._root = root
        self._open_defaults: set[int] = set()

    def taken(self, value: Any, schemas: list[Any]) -> Any:
        forms = list({id(form): form for form in self._forms(schemas, _MAX_REFERENCES)}.values())
        if type(value) is dict:
            given = {
                name: self.taken(each, [_schema_of_member(form, name) for form in forms])
                for name, each in value.items()
            }
            return dict(self._left_out(value, forms)) | given
        if type(value) in (list, tuple):
            return [
                self.taken(each, [_schema_of_item(form, index) for form in forms])
                for index, each in enumerate(value)
            ]
        if type(value) is str:
            value = _meant_by(value, [kind for form in forms for kind in _as_list(form.get("type"))])
        if type(value) is datetime:
            with contextlib.suppress(OverflowError):
                return (value.astimezone(UTC) if value.tzinfo else value).isoformat()
        return str(value) if type(value) in (UUID, date) else _plain_number(value)

    def _left_out(self, given: dict[Any, Any], forms: list[Form]) -> Iterator[tuple[str, Any]]:
        kinds = [form["properties"] for form in forms if isinstance(form.get("properties"), Mapping)]
        # Of several kinds of object, it cannot be told which will be chosen.
        for name, schema in kinds[0].items() if len(kinds) == 1 else ():
            if name in given or not isinstance(schema, Mapping) or "default" not in schema:
                continue
            # The default of a recursive schema may leave itself out.
            if id(schema) not in self._open_defaults and digests.fingerprint(schema["default"]) is not None:
                self._open_defaults.add(id(schema))
                default = self.taken(schema["default"], [schema])
                self._open_defaults.remove(id(schema))
                yield name, default

    def _forms(self, schemas: list[Any], depth: int) -> Iterator[Form]:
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


class _ValueReader(_Reader):
    """Also reads as one all the values that Python takes as equal, and those that validation makes equal."""

    def taken(self, value: Any, schemas: list[Any]) -> Any:
        forms = list(self._forms(schemas, _MAX_REFERENCES))
        if type(value) is str:
            value = _converted_text(value, forms)
        if type(value) is bool:
            return int(value)
        if isinstance(value, set | frozenset):
            return sorted(
                (self.taken(each, []) for each in value), key=lambda each: digests.fingerprint(each) or ""
            )
        if isinstance(value, dict):
            value = dict(value)
        elif codec_classes.is_record(type(value)):
            label, (attributes, slots) = codec_classes.take_apart(value)
            # Which fields were given is no part of a pydantic model's value.
            slots = {name: each for name, each in slots.items() if not name.endswith("fields_set__")}
            return [label, self.taken(attributes, []), self.taken(slots, [])]
        taken = super().taken(value, schemas)
        return int(taken) if type(taken) is bool else taken


def _converted_text(text: str, forms: list[Form]) -> object:
    """For a tool that is known only by its schema, as an MCP server's is."""
    kinds = [kind for form in forms for kind in _as_list(form.get("type"))]
    formats = [form.get("format") for form in forms]
    if "boolean" in kinds and "string" not in kinds:
        return _TRUTH.get(text.strip().lower(), text)
    with contextlib.suppress(ValueError):
        if "date-time" in formats and _DAY.fullmatch(text):
            return datetime.fromisoformat(text)
        if "date" in formats and "date-time" not in formats and MOMENT.match(text):
            moment = datetime.fromisoformat(text.upper())
            return moment.date() if moment.time() == time() else text
    return text


def _meant_by(text: str, kinds: list[object]) -> object:
    # A decimal's schema takes text too, and "10.00" is then 10. But "007" is an id.
    is_id = "string" in kinds and _ZERO_PADDED.match(text)
    if ("number" in kinds or "integer" in kinds) and NUMBER.fullmatch(text.strip()) and not is_id:
        return Decimal(text.strip())
    if "boolean" in kinds and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if UUID_TEXT.fullmatch(text):
        return UUID(text)
    if MOMENT.match(text) and not _FINER_THAN_DATETIME.search(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    return text


def _plain_number(value: object) -> object:
    if type(value) is float:
        value = Decimal(repr(value))
    if type(value) is Decimal and value.is_finite() and abs(value.adjusted()) < _MAX_EXPONENT:
        # `normalize` would round to the context's precision.
        return int(value) if value == int(value) else Decimal(f"{value:f}".rstrip("0"))
    return value


def _schema_of_member(form: Form, name: object) -> object:
    return _member(form.get("properties"), name) or form.get("additionalProperties")


def _schema_of_item(form: Form, index: int) -> object:
    first = _as_list(form.get("prefixItems", []))
    return first[index] if index < len(first) else form.get("items")


def _member(holder: object, name: object) -> object:
    return holder.get(name) if isinstance(holder, Mapping) else None


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
