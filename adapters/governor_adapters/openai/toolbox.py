"""The tools of a run: what the model is offered, and what runs when it asks."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from governor_adapters.openai.functions import BadArguments, Signature, as_keyed, signature_of
from governor_adapters.openai.wire import Api, Asked, Item, error_reply, parts_of, to_reply
from governor_core import Catalogue, Outcome
from governor_core._adapting import (
    CUT_OFF,
    Reply,
    Run,
    Runtime,
    Tool,
    ToolCall,
    ToolOffer,
    as_dict,
    digest_of,
    fingerprint,
    is_async,
    origin_of,
)

ToolLike: TypeAlias = Callable[..., Any] | tuple[Mapping[str, Any], Callable[..., Any]] | Mapping[str, Any]

_VALID_NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")
_MAX_QUOTED = 500


@dataclass(frozen=True)
class _Local:
    function: Callable[..., Any]
    signature: Signature | None  # None for a custom tool, which takes one text
    tool: Tool


class Toolbox:
    def __init__(self, tools: Iterable[ToolLike], own: Iterable[ToolLike] = ()) -> None:
        """`own` are those that the governor supplies."""
        if isinstance(tools, Mapping | str) or not isinstance(tools, Iterable):
            raise TypeError(f"tools must be a list; got a {type(tools).__name__}")
        self._local: dict[str, _Local] = {}
        self.offers = [self._offer(given) for given in (*tools, *own)]

    @property
    def tools(self) -> list[Tool]:
        return [local.tool for local in self._local.values()]

    def refuse_async(self, instead: str) -> None:
        for name, local in self._local.items():
            if is_async(local.function):
                raise TypeError(f"the tool {name!r} is async; use {instead}")

    async def answer(
        self, run: Run, runtime: Runtime, asked: Sequence[Asked]
    ) -> tuple[list[Item], list[Outcome[Any]]]:
        outcomes = await run.calls_on(runtime, [self._call(each) for each in asked])
        return [each.answer(outcome) for each, outcome in zip(asked, outcomes, strict=True)], outcomes

    def _call(self, asked: Asked) -> ToolCall:
        name, given = asked.use.name, asked.use.arguments
        local = self._local.get(name)
        if asked.cut_off:
            # The reply stands in for the tool where the governor is switched off or in shadow mode.
            return ToolCall(
                local.tool if local else Tool(name, exists=False),
                {"unparsed": given} if isinstance(given, str) else given,
                lambda: error_reply(CUT_OFF),
                cut_off=True,
            )
        if local is None:
            reply = error_reply(
                f"there is no tool named {name!r}. The tools are: {', '.join(self._local)}.", missing=True
            )
            return ToolCall(Tool(name, exists=False), {}, lambda: reply)
        try:
            if isinstance(given, str):
                raise BadArguments(f"they must be one JSON object, and were: {given[:_MAX_QUOTED]}")
            checked = local.signature.check(given) if local.signature else dict(given)
        except BadArguments as problem:
            reply = error_reply(f"bad arguments for {name}: {problem}")
            return ToolCall(
                local.tool, {"unparsed": given} if isinstance(given, str) else given, lambda: reply
            )

        def invoke() -> Any:
            return _reply(
                local.function(**checked) if local.signature else local.function(checked.get("input", ""))
            )

        return ToolCall(
            local.tool,
            as_keyed(given, checked),
            invoke,
            not is_async(local.function),
            function=local.function,
            converted=lambda: checked,
            # Chat Completions takes no image from a tool.
            parts_of=(lambda outcome: []) if asked.api == "chat" else parts_of,
            with_function=lambda other: _reply(other(**{**local.tool.defaults, **checked})),
        )

    def _offer(self, given: ToolLike, namespace: str | None = None) -> ToolOffer:
        """`native` is the tool's definition in the flat form of the Responses API."""
        if isinstance(given, Mapping):
            return self._hosted_or_namespace(given)
        if callable(given):
            function, name = given, _name_of(given)
            definition: Item = {"type": "function", "name": name}
            if description := inspect.getdoc(getattr(function, "func", function)):
                definition["description"] = description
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
        signature = (
            signature_of(function, name, definition.get("parameters"))
            if definition["type"] == "function"
            else None
        )
        if signature and "parameters" not in definition:
            definition["parameters"] = _schema_of(signature, name)
        parameters = definition.get("parameters") or {}
        tool = Tool(
            name,
            schema=digest_of("openai", fingerprint(parameters)),
            json_schema=parameters,
            origin=origin_of(function),
            parameters=frozenset(
                {*parameters.get("properties", ()), *signature.defaults} if signature else ["input"]
            ),
            defaults=signature.defaults if signature else {},
        )
        self._local[name] = _Local(function, signature, tool)
        return ToolOffer(
            name,
            definition.get("description", ""),
            parameters or definition.get("format"),
            governed_as=tool,
            native=definition,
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
    """A catalogue of tools as `run_tools` takes them."""
    return Catalogue([as_dict(offer) for offer in Toolbox(tools).offers if offer.local], embedder=embedder)


def definition_for(api: Api, offer: ToolOffer) -> Item:
    flat: Item = offer.native
    kind = flat["type"]
    if api == "responses":
        # Unless told otherwise this API is strict, which makes every optional parameter required.
        return {"strict": False, **flat} if kind == "function" else flat
    if kind not in ("function", "custom"):
        raise ValueError(f"a tool of type {kind!r} needs api='responses'")
    return {"type": kind, kind: {key: value for key, value in flat.items() if key != "type"}}


def _reply(value: Any) -> Any:
    return _awaited_reply(value) if inspect.isawaitable(value) else to_reply(value)


async def _awaited_reply(value: Any) -> Reply:
    return to_reply(await value)


def _flat(schema: Mapping[str, Any]) -> Item:
    kind = schema.get("type", "function")
    flat = {"type": kind, **schema.get(kind, schema)}
    if kind not in ("function", "custom") or not flat.get("name"):
        raise ValueError("a tool's schema must be a whole definition, as {'name': ..., 'parameters': {...}}")
    return flat


def _name_of(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", "")
    if not _VALID_NAME.fullmatch(name):
        raise ValueError(f"{function!r} has no name that a model can call; pass ({{'name': ...}}, function)")
    return name


def _schema_of(signature: Signature, name: str) -> Item:
    try:
        return signature.json_schema()
    except Exception as error:
        raise TypeError(f"the parameters of {name!r} have no JSON Schema; pass (schema, function)") from error
