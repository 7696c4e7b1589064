"""Models that answer from a function, in this process, for each framework."""

import json
import uuid
from collections.abc import Callable

import httpx2
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from llama_index.core.llms import ChatMessage, ChatResponse, LLMMetadata, MockLLM
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection
from openai import OpenAI

# A script takes the texts of the transcript, and gives the answer's text, or a tool's name and arguments.
Script = Callable[[list[str]], str | tuple[str, dict]]


class ChatModel(BaseChatModel):
    script: Script

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        said = self.script([message.text for message in messages])
        calls = [] if isinstance(said, str) else [{"name": said[0], "args": said[1], "id": uuid.uuid4().hex}]
        message = AIMessage(
            "" if calls else said, tool_calls=calls, response_metadata={"finish_reason": "stop"}
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


class Llm(MockLLM, FunctionCallingLLM):
    script: Script | None = None

    @property
    def metadata(self):
        return LLMMetadata(is_chat_model=True, is_function_calling_model=True, context_window=100_000)

    def _prepare_chat_with_tools(self, tools, chat_history=None, **options):
        return {"messages": chat_history}

    async def achat(self, messages, **options):
        said = self.script([message.content or "" for message in messages])
        text, more = (said, {}) if isinstance(said, str) else ("", {"call": [uuid.uuid4().hex, *said]})
        return ChatResponse(message=ChatMessage(role="assistant", content=text, additional_kwargs=more))

    def get_tool_calls_from_response(self, response, error_on_no_tool_call=True, **options):
        call = response.message.additional_kwargs.get("call")
        return [ToolSelection(tool_id=call[0], tool_name=call[1], tool_kwargs=call[2])] if call else []


def openai_client(script):
    """The real client, with no socket under it."""

    def respond(request):
        said = script([each.get("content") or "" for each in json.loads(request.content)["messages"]])
        message = {"role": "assistant", "content": said}
        if not isinstance(said, str):
            function = {"name": said[0], "arguments": json.dumps(said[1])}
            message |= {
                "content": None,
                "tool_calls": [{"id": uuid.uuid4().hex, "type": "function", "function": function}],
            }
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": "stop" if isinstance(said, str) else "tool_calls",
        }
        return httpx2.Response(
            200,
            json={"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]},
        )

    transport = httpx2.MockTransport(respond)
    return OpenAI(
        base_url="http://127.0.0.1/v1", api_key="none", http_client=httpx2.Client(transport=transport)
    )
