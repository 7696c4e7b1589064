"""Holds the tools of a run: their definitions for the model, and the functions behind them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from governor_adapters._function_tool import FunctionTool, name_of
from governor_adapters._modes import Mode
from governor_adapters._openai_format.wire import Api, Asked, Item, error_reply, parts_of, to_reply
from governor_adapters._shared import catalogue, is_async
from governor_core import Catalogue, Outcome
from governor_core.adapter import Ending, ModelCodec, Run, Tool, ToolCall
from governor_core.transcript import ToolOffer

ToolLike: TypeAlias = Callable[..., Any] | tuple[Mapping[str, Any], Callable[..., Any]] | Mapping[str, Any]


class _CustomTool(FunctionTool):
    """A custom tool, which takes one text instead of JSON arguments."""

    def __init__(self, function: Callable[..., Any], *, name: str, schema: Any, format: str) -> None:
        self.function, self.schema = function, schema or {}
        self.tool = Tool.describe(
            name, self.schema, function=function, format=format, parameters=frozenset(["input"])
        )

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(arguments)

    def _invoke(self, arguments: dict[str, Any]) -> Any:
        return self.function(arguments.get("input", ""))


class Toolbox:
    def __init__(self, tools: Iterable[ToolLike], builtin: Iterable[ToolLike] = ()) -> None:
        if isinstance(tools, Mapping | str) or not isinstance(tools, Iterable):
            raise TypeError(f"tools must be a list; got a {type(tools).__name__}")
        self._local: dict[str, FunctionTool] = {}
        self.offers = [self._offer(given) for given in (*tools, *builtin)]

    @property
    def tools(self) -> list[Tool]:
        return [local.tool for local in self._local.values()]

    def refuse_async(self, instead: str) -> None:
        for name, local in self._local.items():
            if is_async(local.function):
                raise TypeError(f"the tool {name!r} is async; use {instead}")

    async def answer(
        self, run: Run, mode: Mode, asked: Sequence[Asked]
    ) -> tuple[list[Item], list[Outcome[Any]]]:
        outcomes = await mode.either(run.call_many, run.acall_many, [self._call(each) for each in asked])
        return [each.answer(outcome) for each, outcome in zip(asked, outcomes, strict=True)], outcomes

    def _call(self, asked: Asked) -> ToolCall:
        name, given = asked.use.name, asked.use.arguments
        local = self._local.get(name)
        tool = local.tool if local else Tool(name, exists=False)
        if asked.cut_off:
            # This reply is used where the governor refuses nothing: switched off, or in shadow mode.
            args = {"unparsed": given} if isinstance(given, str) else given
            return ToolCall(tool=tool, args=args, invoke=lambda: error_reply(Ending.NOTICE), cut_off=True)
        if local is None:
            problem = f"there is no tool named {name!r}. The tools are: {', '.join(self._local)}."
            return ToolCall(tool=tool, args={}, invoke=lambda: error_reply(problem, missing=True))
        call = local.call(given, to_reply)
        # Chat Completions takes no image from a tool.
        call.parts_of = (lambda outcome: []) if asked.api == "chat" else parts_of
        return call

    def _offer(self, given: ToolLike, namespace: str | None = None) -> ToolOffer:
        """Adds a tool. The offer's `native` is its definition in the flat form of the Responses API."""
        if isinstance(given, Mapping):
            return self._hosted_or_namespace(given)
        definition: Item
        if callable(given):
            function, definition = given, {"type": "function", "name": name_of(given)}
        elif (
            isinstance(given, tuple | list)
            and len(given) == 2
            and isinstance(given[0], Mapping)
            and callable(given[1])
        ):
            function, definition = given[1], _flat(given[0])
        else:
            raise TypeError(f"each tool must be a function or a (schema, function) pair; got {given!r}")
        name = ".".join(filter(None, (namespace, definition["name"])))
        if name in self._local:
            raise ValueError(f"two tools are named {name!r}; rename one")
        kind = FunctionTool if definition["type"] == "function" else _CustomTool
        schema = (definition["parameters"] or {}) if "parameters" in definition else None
        local = self._local[name] = kind(function, name=name, schema=schema, format="openai")
        if callable(given) and (description := local.description):
            definition["description"] = description
        if kind is FunctionTool:
            definition.setdefault("parameters", local.schema)
        parameters = local.schema or definition.get("format")
        return ToolOffer(
            name,
            definition.get("description", ""),
            parameters,
            governed_as=local.tool,
            native=definition,
            breakpoints=ModelCodec.breakpoints_in(definition),
        )

    def _hosted_or_namespace(self, given: Mapping[str, Any]) -> ToolOffer:
        kind = given.get("type", "function")
        if kind in ("function", "custom"):
            raise TypeError(
                f"the tool {_flat(given)['name']!r} has a schema but no function; pass (schema, function)"
            )
        if kind != "namespace":
            return ToolOffer(kind, parameters=given, local=False, native=dict(given))
        definition = {**given, "tools": [self._offer(each, given["name"]).native for each in given["tools"]]}
        return ToolOffer(given["name"], given.get("description", ""), definition, native=definition)


def catalogue_of(tools: Iterable[ToolLike], *, embedder: object = None) -> Catalogue:
    """Makes a catalogue of tools as `run_tools` takes them."""
    return catalogue((offer for offer in Toolbox(tools).offers if offer.local), embedder)


def definition_for(api: Api, offer: ToolOffer) -> Item:
    flat: Item = offer.native
    kind = flat["type"]
    if api == "responses":
        # Unless told otherwise this API is strict, which makes every optional parameter required.
        return {"strict": False, **flat} if kind == "function" else flat
    if kind not in ("function", "custom"):
        raise ValueError(f"a tool of type {kind!r} needs api='responses'")
    return {"type": kind, kind: {key: value for key, value in flat.items() if key != "type"}}


def _flat(schema: Mapping[str, Any]) -> Item:
    kind = schema.get("type", "function")
    flat = {"type": kind, **schema.get(kind, schema)}
    if kind not in ("function", "custom") or not flat.get("name"):
        raise ValueError("a tool's schema must be a whole definition, as {'name': ..., 'parameters': {...}}")
    return flat
