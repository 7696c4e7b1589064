"""Writes a `CachePlan` into the requests of LlamaIndex's Anthropic and OpenAI LLMs.

Both join the system prompt into one text, which cannot carry a breakpoint. So the marked form is sent in
the SDK's `extra_body`, which overrides a field of the request.
"""

import functools
import importlib
from collections.abc import Sequence
from typing import Any

from llama_index.core.base.llms.types import CacheControl, CachePoint, TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage

from governor_adapters.llamaindex import _compat
from governor_core.adapter import ModelCodec
from governor_core.transcript import Breakpoint, CachePlan, Client

_APIS: dict[str, Any] = {
    "llama_index.llms.anthropic.base": "anthropic",
    "llama_index.llms.openai.base": "chat",
    "llama_index.llms.openai.responses": "responses",
}
_CHAT_METHODS = ("achat", "astream_chat", "achat_with_tools", "astream_chat_with_tools")


def client_of(llm: Any) -> Client:
    """Recognises an LLM by its classes, so that no provider's package is imported."""
    api = next((_APIS[each.__module__] for each in type(llm).__mro__ if each.__module__ in _APIS), None)
    if api is None or not llm.metadata.is_chat_model:
        return Client()
    if getattr(llm, "cache_idx", None) is not None:
        return Client(problem="the LLM's cache_idx already sets a breakpoint on each message. Remove it.")
    return Client(api, _compat.endpoint_of(llm))


def breakpoints_of(message: ChatMessage) -> list[str]:
    if message.role == "system":  # they never reach the provider
        return []
    points = [block.cache_control.ttl or "5m" for block in message.blocks if isinstance(block, CachePoint)]
    return points + ModelCodec.breakpoints_in(message.additional_kwargs)


def mark_messages(plan: CachePlan, messages: list[Any]) -> None:
    """Replaces the messages that get a `CachePoint` by copies. `CachingLLM` writes the other breakpoints."""
    for point in plan.breakpoints:
        at, message = point.after, messages[point.after]
        if (
            not isinstance(message, ChatMessage)
            or message.role == "system"
            or _is_automatic(plan, point, messages)
        ):
            continue
        if message.role == "user":
            position = len(message.blocks)
        # On a tool's result it would land inside the content, which Anthropic refuses. So it goes on the
        # first block after the result, or else on the last one before it.
        elif places := _places_in_replies(messages):
            at, position = next((each for each in places if each[0] > at), places[-1])
        else:
            continue
        blocks = list(messages[at].blocks)
        blocks.insert(position, CachePoint(cache_control=CacheControl(type="ephemeral", ttl=point.ttl)))
        messages[at] = messages[at].model_copy(update={"blocks": blocks})


def _is_automatic(plan: CachePlan, point: Breakpoint, messages: Sequence[Any]) -> bool:
    return plan.automatic and point.after == len(messages) - 1


def _places_in_replies(messages: Sequence[Any]) -> list[tuple[int, int]]:
    """Returns each place in the model's messages where a `CachePoint` may be inserted."""
    return [
        (at, position)
        for at, message in enumerate(messages)
        if isinstance(message, ChatMessage) and message.role == "assistant"
        for position, block in enumerate(message.blocks, 1)
        if isinstance(block, ToolCallBlock) or (isinstance(block, TextBlock) and block.text.strip())
    ]


class CachingLLM:
    """Stands in for an LLM during one step, and adds the plan's fields to its request.

    `messages` are those that the plan's indexes refer to.
    """

    def __init__(self, llm: Any, plan: CachePlan, messages: Sequence[Any]) -> None:
        self._llm, self._plan, self._messages = llm, plan, messages

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._llm, name)
        return functools.partial(self._call, found) if name in _CHAT_METHODS else found

    def _call(self, method: Any, *args: Any, **kwargs: Any) -> Any:
        plan, own = self._plan, self._llm.additional_kwargs or {}
        body: dict[str, Any] = {"prompt_cache_key": plan.key} if plan.key else {}
        sent = kwargs.get("chat_history") or kwargs.get("messages") or args[0]
        for point in plan.breakpoints:
            if _is_automatic(plan, point, self._messages):
                body |= plan.fields(point)
            elif getattr(self._messages[point.after], "role", None) == "system":
                body |= self._with_marked_opening(sent, plan.fields(point))
        if not body:
            return method(*args, **kwargs)
        body |= own.get("extra_body") or {}
        if "extra_body" not in own:
            return method(*args, **kwargs, extra_body=body)
        # OpenAI's LLMs let their own settings override those of a call.
        copy = self._llm.model_copy(update={"additional_kwargs": {**own, "extra_body": body}})
        return getattr(copy, method.__name__)(*args, **kwargs)

    def _with_marked_opening(self, messages: Sequence[ChatMessage], fields: dict[str, Any]) -> dict[str, Any]:
        api = client_of(self._llm).api
        if api == "anthropic":
            system = [block for each in messages if each.role == "system" for block in each.blocks]
            text = "\n".join(block.text for block in system if isinstance(block, TextBlock))
            return {"system": ModelCodec.with_breakpoint(text, fields)}
        convert = importlib.import_module("llama_index.llms.openai.utils").to_openai_message_dicts
        items = convert(messages, model=self._llm.model, is_responses_api=api == "responses")
        roles = [item.get("role") in ("system", "developer") for item in items]
        last = items[[*roles, False].index(False) - 1]
        last["content"] = ModelCodec.with_breakpoint(
            last["content"], fields, "text" if api == "chat" else "input_text"
        )
        return {"messages" if api == "chat" else "input": items}
