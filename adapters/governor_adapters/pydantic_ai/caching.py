"""Writes a `CachePlan` as pydantic-ai's own settings and `CachePoint` objects."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic_ai.models import Model

from governor_core.transcript import Client, Message, ModelRequest

_APIS: dict[str, Literal["anthropic", "chat", "responses"]] = {
    "AnthropicModel": "anthropic",
    "OpenAIChatModel": "chat",
    "OpenAIResponsesModel": "responses",
}
_OWN_SETTINGS = (
    *("cache", "anthropic_cache", "anthropic_cache_messages", "anthropic_cache_instructions"),
    *("anthropic_cache_tool_definitions", "openai_cache_instructions"),
)


def with_client(request: ModelRequest, model: Model, settings: Mapping[str, Any]) -> ModelRequest:
    """Recognises a model by the names of its classes, so that no provider's package is imported."""
    api = next((_APIS[kind.__name__] for kind in type(model).__mro__ if kind.__name__ in _APIS), None)
    own = next(filter(settings.get, _OWN_SETTINGS), None)
    problem = own and f"the model setting {own!r} places breakpoints already. Use one or the other."
    return replace(request, client=Client(api, model.base_url or "", api == "anthropic", problem))


def with_plan(request: ModelRequest, warn: Callable[[str], None]) -> tuple[list[Message], dict[str, Any]]:
    """Returns the messages with the plan's breakpoints, and the model settings to add."""
    messages, plan = list(request.messages), request.cache
    if plan is None or request.client is None:
        return messages, {}
    if (prefix := plan.provider) == "anthropic" and request.client.api != "anthropic":
        warn("PromptCache is off, as this model cannot send Anthropic's cache fields. Use an AnthropicModel.")
        return messages, {}
    settings: dict[str, Any] = {"openai_prompt_cache_key": plan.key} if plan.key else {}
    for point in sorted(plan.breakpoints, key=lambda point: -point.after):
        if point.after < 0:
            settings[f"{prefix}_cache_tool_definitions"] = point.ttl
        elif all(each.role == "system" for each in messages[: point.after + 1]):
            settings[f"{prefix}_cache_instructions"] = prefix == "openai" or point.ttl
        elif point.after == len(request.messages) - 1:
            settings[f"{prefix}_cache" if plan.automatic else f"{prefix}_cache_messages"] = point.ttl
        elif (marked := messages[point.after]).role == "user":
            messages[point.after] = replace(marked, breakpoints=[point.ttl])
        else:  # a `CachePoint` that stands alone marks what comes before it
            alone = Message("user", breakpoints=[point.ttl])
            messages.insert(point.after + 1, alone)
    return messages, settings
