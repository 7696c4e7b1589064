"""Turns a plain function into a tool, with a JSON Schema and a check of the model's arguments."""

import copy
import functools
import inspect
import re
import types
import typing
import weakref
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo

from governor_adapters._shared import PLAIN, as_converted, is_async, then
from governor_core.adapter import Reply, Tool, ToolCall

_VALID_NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")
_MAX_QUOTED = 500


class FunctionTool:
    """A plain or async function as a tool, for a framework that has no tool class of its own.

    Args:
        name: The name that the model calls. By default it is the function's.
        schema: The JSON Schema of its parameters. By default it is made from the function's annotations.
        format: As for `Tool.describe`.

    Attributes:
        function: The function.
        schema: The JSON Schema of its parameters, for the model.
        tool: Its description for the governor.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        schema: Mapping[str, Any] | None = None,
        format: str = "function",
    ) -> None:
        if not callable(function):
            raise TypeError(f"function must be callable; got a {type(function).__name__}")
        name = name or name_of(function)
        self.function = function
        self._signature = signature = _signature_of(function, name, schema)
        try:
            self.schema = signature.json_schema() if schema is None else schema
        except Exception as error:
            raise TypeError(
                f"the parameters of {name!r} have no JSON Schema; pass (schema, function)"
            ) from error
        parameters = frozenset({*self.schema.get("properties", ()), *signature.defaults})
        self.tool = Tool.describe(
            name,
            self.schema,
            function=function,
            format=format,
            parameters=parameters,
            defaults=signature.defaults,
        )

    @property
    def description(self) -> str:
        """The function's docstring, for the model."""
        return inspect.getdoc(getattr(self.function, "func", self.function)) or ""

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Converts a model's arguments to their annotated types. Raises `ValueError` if they do not fit."""
        return self._signature.check(arguments)

    def call(
        self, arguments: Mapping[str, Any] | str, to_reply: Callable[[Any], Any] = lambda value: value
    ) -> ToolCall:
        """Builds the `ToolCall` for a model's arguments. Bad ones give an error result that says why.

        Args:
            arguments: As in `ToolUse`: a dict, or the raw text if that was not a JSON object.
            to_reply: Turns the function's value into a `Reply`.
        """
        if isinstance(arguments, str):
            problem = f"they must be one JSON object, and were: {arguments[:_MAX_QUOTED]}"
            return self._rejected({"unparsed": arguments}, problem)
        with_args = functools.partial(self.call, to_reply=to_reply)
        try:
            checked = self.check(arguments)
        except ValueError as error:
            rejected = self._rejected(arguments, str(error))
            rejected.with_args = with_args  # the real value may fit where its placeholder does not
            return rejected
        return ToolCall(
            tool=self.tool,
            args=as_converted(arguments, checked),
            invoke=lambda: then(self._invoke(checked), to_reply),
            blocking=self._blocks,
            function=self.function,
            converted=lambda: checked,
            with_function=lambda other: then(other(**{**self.tool.defaults, **checked}), to_reply),
            with_args=with_args,
        )

    @functools.cached_property
    def _blocks(self) -> bool:
        return not is_async(self.function)

    def _invoke(self, arguments: dict[str, Any]) -> Any:
        return self.function(**arguments)

    def _rejected(self, arguments: Mapping[str, Any], problem: str) -> ToolCall:
        reply = Reply(value=f"Error: bad arguments for {self.tool.name}: {problem}", failed=True, ran=False)
        return ToolCall(tool=self.tool, args=arguments, invoke=lambda: reply)


def name_of(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", "")
    if not _VALID_NAME.fullmatch(name):
        raise ValueError(f"{function!r} has no name that a model can call; pass ({{'name': ...}}, function)")
    return name


class Signature:
    """A function's parameters. The model may not set one that a `partial` binds or the schema omits."""

    def __init__(self, function: Callable[..., Any], name: str, schema: Mapping[str, Any] | None) -> None:
        everything = inspect.signature(function).parameters
        self._offered = schema.get("properties") if schema else None
        self._closed = schema is not None and schema.get("additionalProperties") is False
        self._hidden = set(getattr(function, "keywords", ()))
        if self._offered is not None:
            optional = {each.name for each in everything.values() if each.default is not each.empty}
            self._hidden = (self._hidden | optional) - set(self._offered)
        parameters = [each for each in everything.values() if each.name not in self._hidden]
        if any(each.kind is each.POSITIONAL_ONLY and each.default is each.empty for each in parameters):
            raise TypeError(f"the tool {name!r} has a positional-only parameter, but a model passes names")
        named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self._names = [each.name for each in named]
        self.defaults = {each.name: each.default for each in named if type(each.default) in PLAIN}
        # Left out, these need pydantic's default; the others get Python's own, uncopied.
        self._with_field = {each.name for each in named if isinstance(each.default, FieldInfo)}
        hints = _hints(function, name)
        self.is_plain = all(
            _is_plain(hints.get(each.name, Any))
            and (each.name in self.defaults or each.default is each.empty)
            for each in named
        )
        # Aliases, since a parameter may have a name that a pydantic field may not, such as `schema`.
        fields: dict[str, Any] = {
            f"field_{index}": _field(each, hints.get(each.name, Any)) for index, each in enumerate(named)
        }
        config = ConfigDict(extra="ignore" if self._takes_any else "forbid", arbitrary_types_allowed=True)
        self._model = create_model(name, __config__=config, **fields)
        self._schema: dict[str, Any] | None = None

    def json_schema(self) -> dict[str, Any]:
        if self._schema is None:
            schema = self._model.model_json_schema()
            for described in (schema, *schema["properties"].values()):
                described.pop("title", None)
            self._schema = schema
        return copy.deepcopy(self._schema)

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments to call the function with, converted to their annotated types."""
        for name in given:
            if name in self._hidden or (self._closed and name not in (self._offered or ())):
                raise ValueError(f"{name}: Extra inputs are not permitted")
        try:
            model = self._model.model_validate(given)
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:10]]
            raise ValueError("; ".join(problems)) from None
        except Exception as error:  # a validator of the user's
            raise ValueError(f"{type(error).__name__}: {error}") from None
        checked = {
            name: getattr(model, f"field_{index}")
            for index, name in enumerate(self._names)
            if name in given or name in self._with_field
        }
        return {**given, **checked}


# Making a signature takes milliseconds, and `run_tools` is given its tools again at each run. Only those
# with plain types are cached: they hold none of the application's objects, and their schema cannot change.
_signatures: weakref.WeakKeyDictionary[Any, tuple[str, Signature]] = weakref.WeakKeyDictionary()


def _signature_of(function: Callable[..., Any], name: str, schema: Mapping[str, Any] | None) -> Signature:
    plain = function.__func__ if inspect.ismethod(function) else function
    if not inspect.isfunction(plain) or {"__wrapped__", "__signature__"} & vars(plain).keys():
        return Signature(function, name, schema)
    defaults = [*(plain.__defaults__ or ()), *(plain.__kwdefaults__ or {}).values()]
    if not all(type(each) in PLAIN for each in defaults):
        return Signature(function, name, schema)
    form = repr((name, plain is function, schema, defaults, _hints(function, name)))
    known, signature = _signatures.get(plain, (None, None))
    if signature is None or known != form:
        signature = Signature(function, name, copy.deepcopy(schema))
        if signature.is_plain:
            _signatures[plain] = (form, signature)
    return signature


def _is_plain(hint: Any) -> bool:
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return all(type(each) in PLAIN for each in inner)
    if origin in (list, dict, typing.Union, types.UnionType):
        return all(map(_is_plain, inner))
    return hint in (*PLAIN, list, dict, Any)


def _field(parameter: inspect.Parameter, hint: Any) -> tuple[Any, Any]:
    alias = Field(alias=parameter.name)
    if isinstance(parameter.default, FieldInfo):
        return Annotated[hint, parameter.default], alias
    return Annotated[hint, alias], ... if parameter.default is parameter.empty else parameter.default


def _hints(function: Any, name: str) -> dict[str, Any]:
    target = getattr(function, "func", function)
    if not inspect.isroutine(target):
        target = type(target).__call__
    try:
        return typing.get_type_hints(target, include_extras=True)
    except NameError as error:
        raise TypeError(f"the annotations of the tool {name!r} cannot be resolved: {error}") from error
