"""Writes an answer that the governor gave as the events of a streamed response."""

import time
from collections.abc import Iterator
from typing import Any

from agents import ModelResponse
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types import responses


def events_of(response: ModelResponse) -> Iterator[Any]:
    for number, (kind, name, fields) in enumerate(_described(response)):
        yield kind.model_construct(type=f"response.{name}", sequence_number=number, **fields)


def _described(response: ModelResponse) -> Iterator[tuple[Any, str, dict[str, Any]]]:
    whole = responses.Response.model_construct(
        id=response.response_id or FAKE_RESPONSES_ID,
        object="response",
        created_at=time.time(),
        model="",
        output=response.output,
        status="completed",
        parallel_tool_calls=True,
        tool_choice="auto",
        tools=[],
    )
    begun = whole.model_copy(update={"output": [], "status": "in_progress"})
    yield responses.ResponseCreatedEvent, "created", {"response": begun}
    for index, item in enumerate(response.output):
        at: dict[str, Any] = {"output_index": index}
        empty: Any = {"content": []} if item.type == "message" else {"arguments": ""}
        yield (
            responses.ResponseOutputItemAddedEvent,
            "output_item.added",
            {**at, "item": item.model_copy(update=empty)},
        )
        within = {**at, "item_id": FAKE_RESPONSES_ID}
        if item.type == "function_call":
            yield (
                responses.ResponseFunctionCallArgumentsDeltaEvent,
                "function_call_arguments.delta",
                {**within, "delta": item.arguments},
            )
        elif item.type == "message" and (part := item.content[0]).type == "output_text":
            within["content_index"] = 0
            blank = part.model_copy(update={"text": ""})
            yield responses.ResponseContentPartAddedEvent, "content_part.added", {**within, "part": blank}
            yield (
                responses.ResponseTextDeltaEvent,
                "output_text.delta",
                {**within, "delta": part.text, "logprobs": []},
            )
            yield responses.ResponseContentPartDoneEvent, "content_part.done", {**within, "part": part}
        yield responses.ResponseOutputItemDoneEvent, "output_item.done", {**at, "item": item}
    yield responses.ResponseCompletedEvent, "completed", {"response": whole}
