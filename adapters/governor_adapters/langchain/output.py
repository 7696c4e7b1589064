"""Handles structured output in `create_agent`: its schema, and parsing a replayed answer."""

from typing import Any

from langchain.agents.structured_output import (
    AutoStrategy,
    OutputToolBinding,
    ProviderStrategy,
    ProviderStrategyBinding,
    ToolStrategy,
)
from langchain_core.messages import AIMessage, ToolMessage

from governor_core.adapter import ModelCodec
from governor_core.transcript import Answer, OutputFormat


def format_of(strategy: Any) -> OutputFormat | None:
    if strategy is None:
        return None
    specs = _specs_of(strategy)

    def parse(answer: Answer) -> Any:
        call = answer.output_call
        named = [spec for spec in specs if call and spec.name == call.name]
        (spec,) = named or specs  # a schema with no title gets another name in each agent
        if call is None:
            value = ProviderStrategyBinding.from_schema_spec(spec).parse(AIMessage(answer.text))
        else:
            value = OutputToolBinding.from_schema_spec(spec).parse(dict(call.arguments))  # type: ignore[arg-type]
        # LangChain does not check a value against a plain JSON Schema.
        return ModelCodec.validate(value, spec.json_schema) if spec.schema_kind == "json_schema" else value

    schemas = [[spec.json_schema, spec.strict] for spec in specs]
    return OutputFormat({"strategy": type(strategy).__name__, "schemas": schemas}, parse)


def tool_messages(answer: Answer, strategy: Any) -> list[ToolMessage]:
    """Returns the result that LangChain would give to the call which carried the structured output."""
    call = answer.output_call
    if call is None:
        return []
    content = (
        getattr(strategy, "tool_message_content", None) or f"Returning structured response: {answer.parsed}"
    )
    return [ToolMessage(content, tool_call_id=call.id, name=call.name)]


def _specs_of(strategy: Any) -> list[Any]:
    if isinstance(strategy, ProviderStrategy):
        return [strategy.schema_spec]
    if not isinstance(strategy, ToolStrategy):
        strategy = ToolStrategy(strategy.schema if isinstance(strategy, AutoStrategy) else strategy)
    return list(strategy.schema_specs)
