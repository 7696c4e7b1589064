"""LlamaIndex's Anthropic LLM if it is installed, and otherwise a stand-in that sends requests of its shape.

That package is not among the test requirements, as version 0.12.3 was seen to fail with the pinned SDK.
"""

import importlib.util

from anthropic import AsyncAnthropic
from llama_index.core.base.llms.types import CachePoint, ChatResponse, LLMMetadata, TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection


def anthropic_llm(url, model):
    if importlib.util.find_spec("llama_index.llms.anthropic"):
        from llama_index.llms.anthropic import Anthropic

        return Anthropic(model=model, base_url=url, api_key="none", max_retries=0)
    llm = StandIn(model=model)
    llm._aclient = AsyncAnthropic(base_url=url, api_key="none", max_retries=0)
    return llm


class StandIn(FunctionCallingLLM):
    """Joins the system prompt into one text, and puts a `CachePoint` on the block before it."""

    model: str
    additional_kwargs: dict = {}  # noqa: RUF012
    _aclient: AsyncAnthropic

    def chat(self, *args, **kwargs):
        raise NotImplementedError("the stand-in has only achat")

    complete = stream_chat = stream_complete = acomplete = astream_chat = astream_complete = chat

    @property
    def metadata(self):
        return LLMMetadata(is_chat_model=True, is_function_calling_model=True, context_window=200_000)

    def _prepare_chat_with_tools(self, tools, chat_history, extra_body=None, **ignored):
        described = [
            {"name": each.name, "description": each.description, "input_schema": each.get_parameters_dict()}
            for each in (tool.metadata for tool in tools)
        ]
        return {"messages": chat_history, "tools": described, "extra_body": extra_body}

    async def achat(self, messages, **options):
        system, sent = "\n".join(each.content for each in messages if each.role == "system"), []
        for message in (each for each in messages if each.role != "system"):
            role, content = "assistant" if message.role == "assistant" else "user", _content(message)
            if call_id := message.additional_kwargs.get("tool_call_id"):
                content = [{"type": "tool_result", "tool_use_id": call_id, "content": content}]
            if sent and sent[-1]["role"] == role:
                sent[-1]["content"] += content
            else:
                sent.append({"role": role, "content": content})
        reply = await self._aclient.messages.create(
            model=self.model, max_tokens=512, system=system, messages=sent, **options
        )
        blocks = [
            TextBlock(text=each.text)
            if each.type == "text"
            else ToolCallBlock(tool_call_id=each.id, tool_name=each.name, tool_kwargs=each.input)
            for each in reply.content
        ]
        return ChatResponse(message=ChatMessage(role="assistant", blocks=blocks), raw=dict(reply))

    def get_tool_calls_from_response(self, response, **ignored):
        return [
            ToolSelection(tool_id=each.tool_call_id, tool_name=each.tool_name, tool_kwargs=each.tool_kwargs)
            for each in response.message.blocks
            if isinstance(each, ToolCallBlock)
        ]


StandIn.__module__ = "llama_index.llms.anthropic.base"  # by which the adapter recognises it


def _content(message):
    blocks = []
    for each in message.blocks:
        if isinstance(each, CachePoint):
            blocks[-1]["cache_control"] = each.cache_control.model_dump()
        elif isinstance(each, ToolCallBlock):
            blocks.append(
                {
                    "type": "tool_use",
                    "id": each.tool_call_id,
                    "name": each.tool_name,
                    "input": each.tool_kwargs,
                }
            )
        else:
            blocks.append({"type": "text", "text": each.text})
    return blocks
