"""Governs the extra model call with which an agent's `output_cls` structures its final answer."""

import json
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from llama_index.core.agent.utils import generate_structured_response
from llama_index.core.agent.workflow import BaseWorkflowAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import BaseTool
from pydantic import BaseModel

from governor_adapters.llamaindex import endings, steps
from governor_core._adapting import Answer, ModelRequest, OutputFormat, Run

# LlamaIndex gives the function only the messages, just after `finalize`, which sets this.
FINISHING: ContextVar[tuple[BaseWorkflowAgent, Run, Sequence[BaseTool]] | None] = ContextVar(
    "toolgovernor_finishing"
)


def as_function(output_cls: type[BaseModel]) -> Any:
    """A `structured_output_fn` that does what `output_cls` would."""

    def parse(answer: Answer) -> Any:
        output_cls.model_validate_json(answer.text)
        return json.loads(answer.text)

    async def structured_output(messages: list[ChatMessage]) -> Any:
        if (finishing := FINISHING.get()) is None:
            return {}  # the governor's own last word has no structure, and LlamaIndex takes no None
        agent, run, tools = finishing
        system = [ChatMessage(role="system", content=agent.system_prompt)] if agent.system_prompt else []
        shown = [*system, *messages]

        async def ask(edited: ModelRequest | None) -> Answer:
            sent = shown if edited is None else list(map(steps.native, edited.messages))
            with endings.collecting() as responses:
                value = await generate_structured_response(sent, agent.llm, output_cls)
            log = endings.ReplyLog()
            for response in responses:
                if not isinstance(response.raw, output_cls):  # that one is the value, not a provider's reply
                    log.add(response.raw, response.message)
            return Answer(json.dumps(value), finish=log.ending.finish, native=value)

        def describe() -> ModelRequest:
            return steps.describe(agent, shown, tools, OutputFormat(output_cls.model_json_schema(), parse))

        answer = await run.astep(describe, ask)
        return answer.parsed if answer.replayed else answer.native or {}

    return structured_output
