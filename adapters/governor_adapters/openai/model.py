"""Sends a run's model requests, streaming or not, and translates them for the core."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from governor_adapters._modes import Mode
from governor_adapters._openai_format.endings import asked_among
from governor_adapters._openai_format.transcript import to_item, to_message, with_breakpoint, write_calls
from governor_adapters._openai_format.wire import Api, Item
from governor_adapters.openai import _compat
from governor_adapters.openai.apis import Exchange, ModelReply, exchange_for
from governor_adapters.openai.toolbox import definition_for
from governor_core.adapter import ModelCodec, ModelName
from governor_core.transcript import Answer, Client, ModelRequest, OutputFormat, ToolOffer, ToolUse, Usage

_END = object()
_SHOWN = {"type", "name", "description", "parameters"}
_MAX_ITEMS_AT_ONCE = 20


class Request(NamedTuple):
    """The items and the tools to send. `end` is the length of the transcript so far."""

    items: list[Item]
    tools: Sequence[ToolOffer]
    end: int
    cache_key: str | None = None


class Model(ModelCodec[Request, ModelReply]):
    def __init__(
        self,
        mode: Mode,
        client: Any,
        api: Api,
        params: Item,
        offers: Sequence[ToolOffer],
        on_text: Callable[[str], object] | None,
        on_event: Callable[[Any], object] | None,
    ) -> None:
        self._mode = mode
        self._client = client
        self._api = api
        self._offers = tuple(offers)
        self._on_text = on_text
        self._on_event = on_event
        self._params = dict(params)
        self._output: TypeAdapter[Any] | None = None
        for name in ("response_format", "text_format"):
            if isinstance(output := self._params.get(name), type):
                del self._params[name]
                self._output = TypeAdapter(output)
                named = {
                    "name": output.__name__,
                    "schema": _compat.strict_schema(self._output),
                    "strict": True,
                }
                self._params |= exchange_for(api).output_params(named, self._params)
        # With a conversation the server keeps every item, so each is sent only once.
        self._server_has = 0

    def request(self, transcript: list[Item]) -> Request:
        return Request(transcript[self._server_has :], self._offers, len(transcript))

    def describe(self, request: Request) -> ModelRequest:
        params = {name: value for name, value in self._params.items() if name != "response_format"}
        if isinstance(params.get("text"), Mapping):
            params["text"] = {
                name: value for name, value in params["text"].items() if name != "format"
            } or None
        client = self._client
        return ModelRequest(
            model={
                "endpoint": str(client.base_url),
                "client's headers and query": [
                    _compat.own_headers(client),
                    dict(getattr(client, "default_query", None) or {}),
                ],
                "api": self._api,
                "tools' options": [
                    {name: value for name, value in offer.native.items() if name not in _SHOWN}
                    for offer in self._offers
                    if offer.native.keys() - _SHOWN
                ],
                **params,
            },
            messages=tuple(map(to_message, request.items)),
            tools=self._offers,
            output=self._output_format(),
            client=Client(self._api, str(client.base_url)),
        )

    def _output_format(self) -> OutputFormat | None:
        asked = self._params.get("response_format") or (self._params.get("text") or {}).get("format")
        if not asked or asked.get("type") == "text":
            return None
        schema = asked.get("json_schema", asked).get("schema") or {"type": "object"}

        def parse(answer: Answer) -> Any:
            return self.parse(answer.text) if self._output else self.validate(json.loads(answer.text), schema)

        return OutputFormat(asked, parse)

    def apply_edits(self, request: Request, edited: ModelRequest) -> Request:
        items, plan = [to_item(self._api, each) for each in edited.messages], edited.cache
        if plan is not None:
            for point in plan.breakpoints:
                items[point.after] = with_breakpoint(self._api, items[point.after], plan.fields(point))
        return Request(items, edited.tools, request.end, plan.key if plan else None)

    def with_calls(self, response: ModelReply, calls: Sequence[ToolUse]) -> ModelReply:
        write_calls(response.calls, calls)
        return response

    def to_answer(self, request: Request, response: ModelReply) -> Answer:
        return response.ending.answer(
            *map(to_message, response.items),
            text=response.text,
            hints=response.hints,
            finish=response.finish,
            has_cut_call=any(asked.cut_off for asked in asked_among(response.calls, response.ending)),
            opaque=response.has_more or bool(response.pending),
        )

    def usage_of(self, request: Request, response: ModelReply) -> Usage | None:
        return Usage.parsed(response.response.usage, response.response.model)

    def model_of(self, request: Request) -> ModelName:
        return ModelName(self._params["model"], str(self._client.base_url))

    def from_answer(self, request: object, answer: Answer) -> ModelReply:
        reply = exchange_for(self._api).from_answer(answer)
        reply.over_limit = answer.limit is not None
        return reply

    async def send(self, request: Request) -> ModelReply:
        tools = [definition_for(self._api, offer) for offer in request.tools]
        exchange = exchange_for(self._api)
        params = {**self._params, "tools": tools} if tools else dict(self._params)
        for name in ("tool_choice", "parallel_tool_calls") if self._offers and not tools else ():
            params.pop(name, None)  # a server refuses them without tools
        if request.cache_key:
            params["prompt_cache_key"] = request.cache_key
        response = await self._mode.call(exchange.send, self._client, request.items, params)
        if self._params.get("stream"):
            response = await self._read_stream(exchange, response)
        reply = exchange.read(response)
        if not self._params.get("stream"):
            await self.show_text(reply.text)
        if self._params.get("conversation"):
            self._server_has = request.end + len(reply.items)
        return reply

    async def send_unsent(self, conversation: str, items: list[Item]) -> None:
        """Adds the last items of a run that the governor ended, or the server's calls stay unanswered."""
        for start in range(self._server_has, len(items), _MAX_ITEMS_AT_ONCE):
            some = items[start : start + _MAX_ITEMS_AT_ONCE]
            await self._mode.call(self._client.conversations.items.create, conversation, items=some)

    def parse(self, text: str) -> Any:
        return self._output.validate_json(text) if self._output else None

    async def _read_stream(self, exchange: Exchange, stream: Any) -> Any:
        advance = anext if self._mode.is_async else next
        try:
            while (event := await self._mode.call(advance, stream, _END)) is not _END:
                if self._on_event:
                    await self._mode.call(self._on_event, event)
                await self.show_text(exchange.read_event(event))
        finally:
            await self._mode.call(stream.close)
        return exchange.streamed()

    async def show_text(self, text: str) -> None:
        if text and self._on_text:
            await self._mode.call(self._on_text, text)
