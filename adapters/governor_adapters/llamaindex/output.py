"""Governs the extra model call with which an agent's `output_cls` structures its final answer."""

import dataclasses
import json
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

from llama_index.core.agent.utils import generate_structured_response
from llama_index.core.agent.workflow import BaseWorkflowAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import BaseTool
from pydantic import BaseModel

from governor_adapters.llamaindex import endings, steps
from governor_adapters.llamaindex.messages import to_native
from governor_core.adapter import Ending, ModelCodec, ModelName, Run
from governor_core.transcript import Answer, ModelRequest, OutputFormat, Usage

# LlamaIndex gives the function only the messages, just after `finalize`, which sets this.
FINISHING: ContextVar[tuple[BaseWorkflowAgent, Run, Sequence[BaseTool]] | None] = ContextVar(
    "toolgovernor_finishing"
)


class _Structured(NamedTuple):
    value: Any
    ending: Ending
    usage: Usage | None = None


@dataclasses.dataclass
class _Codec(ModelCodec[list[ChatMessage], _Structured]):
    agent: BaseWorkflowAgent
    tools: Sequence[BaseTool]
    output: OutputFormat
    continues_conversation = False

    def describe(self, request: list[ChatMessage]) -> ModelRequest:
        return steps.describe(self.agent, request, self.tools, self.output)

    def apply_edits(self, request: list[ChatMessage], edited: ModelRequest) -> list[ChatMessage]:
        return list(map(to_native, edited.messages))

    def to_answer(self, request: list[ChatMessage], response: _Structured) -> Answer:
        return Answer(json.dumps(response.value), finish=response.ending.finish)

    def usage_of(self, request: list[ChatMessage], response: _Structured) -> Usage | None:
        return response.usage

    def model_of(self, request: list[ChatMessage]) -> ModelName:
        return steps.model_of(self.agent)

    def from_answer(self, request: list[ChatMessage], answer: Answer) -> _Structured:
        return _Structured(answer.parsed, Ending())


def as_function(output_cls: type[BaseModel]) -> Any:
    """Makes a `structured_output_fn` that does what `output_cls` would."""

    def parse(answer: Answer) -> Any:
        output_cls.model_validate_json(answer.text)
        return json.loads(answer.text)

    async def structured_output(messages: list[ChatMessage]) -> Any:
        if (finishing := FINISHING.get()) is None:
            return {}  # a run that the governor ended has no structured output, and LlamaIndex takes no None
        agent, run, tools = finishing

        async def send(request: list[ChatMessage]) -> _Structured:
            with endings.collecting() as responses:
                value = await generate_structured_response(request, agent.llm, output_cls)
            # A `raw` that is the parsed value is not a provider's response.
            replies = [each for each in responses if not isinstance(each.raw, output_cls)]
            ending = Ending().read(*([each.raw, each.message.additional_kwargs] for each in replies))
            return _Structured(value, ending, steps.usage_in([each.raw for each in replies]))

        system = [ChatMessage(role="system", content=agent.system_prompt)] if agent.system_prompt else []
        codec = _Codec(agent, tools, OutputFormat(output_cls.model_json_schema(), parse))
        return (await run.astep(codec, [*system, *messages], send, select=False)).value or {}

    return structured_output
