"""The model of a run: describes a request in neutral terms, and sends it, streaming or not."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from openai.lib._pydantic import to_strict_json_schema
from pydantic import TypeAdapter

from governor_adapters.openai.apis import EXCHANGES, Exchange, Said
from governor_adapters.openai.endings import asked_among
from governor_adapters.openai.toolbox import definition_for
from governor_adapters.openai.transcript import to_item, to_message
from governor_adapters.openai.wire import Api, Item
from governor_core._adapting import (
    ASYNC,
    Answer,
    ModelRequest,
    OutputFormat,
    Runtime,
    ToolOffer,
    validated,
    value_of,
)

_END = object()
_SHOWN = {"type", "name", "description", "parameters"}
_MAX_ITEMS_AT_ONCE = 20


class Model:
    def __init__(
        self,
        runtime: Runtime,
        client: Any,
        api: Api,
        params: Item,
        offers: Sequence[ToolOffer],
        on_text: Callable[[str], object] | None,
        on_event: Callable[[Any], object] | None,
    ) -> None:
        self._runtime = runtime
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
                    "schema": to_strict_json_schema(self._output),
                    "strict": True,
                }
                self._params |= EXCHANGES[api]().asking_for(named, self._params)
        # With a conversation the server keeps every item, so each is sent only once.
        self._server_has = 0

    def describe(self, items: list[Item]) -> ModelRequest:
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
                    dict(getattr(client, name, None) or {}) for name in ("_custom_headers", "_custom_query")
                ],
                "api": self._api,
                "tools' options": [
                    {name: value for name, value in offer.native.items() if name not in _SHOWN}
                    for offer in self._offers
                    if offer.native.keys() - _SHOWN
                ],
                **params,
            },
            messages=tuple(map(to_message, items[self._server_has :])),
            tools=self._offers,
            output=self._output_format(),
        )

    def _output_format(self) -> OutputFormat | None:
        asked = self._params.get("response_format") or (self._params.get("text") or {}).get("format")
        if not asked or asked.get("type") == "text":
            return None
        schema = asked.get("json_schema", asked).get("schema") or {"type": "object"}

        def parse(answer: Answer) -> Any:
            return self.parse(answer.text) if self._output else validated(json.loads(answer.text), schema)

        return OutputFormat(asked, parse)

    async def ask(self, items: list[Item], edited: ModelRequest | None, is_read: bool) -> Answer:
        """`is_read` says whether the governor looks into the answer."""
        sent = [to_item(self._api, each) for each in edited.messages] if edited else items[self._server_has :]
        tools = [definition_for(self._api, offer) for offer in (edited.tools if edited else self._offers)]
        exchange = EXCHANGES[self._api]()
        params = {**self._params, "tools": tools} if tools else dict(self._params)
        for name in ("tool_choice", "parallel_tool_calls") if self._offers and not tools else ():
            params.pop(name, None)  # a server refuses them without tools
        response = await self._do(exchange.send, self._client, sent, params)
        if self._params.get("stream"):
            response = await self._drain(exchange, response)
        said = exchange.read(response)
        if not self._params.get("stream"):
            await self._show(said.text)
        if self._params.get("conversation"):
            self._server_has = len(items) + len(said.items)
        if not is_read:
            return Answer(said.text, finish=said.finish, native=said)
        messages = [to_message(item) for item in said.items]
        is_cut = any(asked.cut_off for asked in asked_among(said.calls, said.ending))
        return Answer(
            said.text,
            tuple(call for message in messages for call in message.calls),
            "truncated" if is_cut and said.finish == "complete" else said.finish,
            reasoned=any(message.has_reasoning for message in messages),
            opaque=said.has_more
            or bool(said.pending)
            or any(message.has_attachment or message.extra for message in messages),
            input_tokens=said.usage.input_tokens,
            output_tokens=said.usage.output_tokens,
            native=said,
        )

    async def said(self, answer: Answer) -> Said:
        if isinstance(answer.native, Said):
            return answer.native
        await self._show(answer.text)
        return EXCHANGES[self._api]().in_place_of_model(answer)

    async def hand_over(self, conversation: str, items: list[Item]) -> None:
        """Sends the end of a run that the governor ended, or its last calls would stay unanswered."""
        for start in range(self._server_has, len(items), _MAX_ITEMS_AT_ONCE):
            some = items[start : start + _MAX_ITEMS_AT_ONCE]
            await self._do(
                functools.partial(self._client.conversations.items.create, conversation, items=some)
            )

    def parse(self, text: str) -> Any:
        return self._output.validate_json(text) if self._output else None

    async def _drain(self, exchange: Exchange, stream: Any) -> Any:
        advance = anext if self._runtime is ASYNC else next
        try:
            while (event := await self._do(advance, stream, _END)) is not _END:
                if self._on_event:
                    await self._do(self._on_event, event)
                await self._show(exchange.take_event(event))
        finally:
            await self._do(stream.close)
        return exchange.streamed()

    async def _show(self, text: str) -> None:
        if text and self._on_text:
            await self._do(self._on_text, text)

    async def _do(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls it, and for an async caller awaits what it returns."""
        return value_of(await self._runtime.run(functools.partial(function, *args)))
