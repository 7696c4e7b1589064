"""The tokens of one model call, in the same terms for every provider."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from governor_core._util import validate

_MAX_TOKENS = 10**12
# LangChain puts the service tier before the names of OpenAI's details.
_TIERS = ("", "priority_", "flex_")
_TIERED_READ = tuple(f"input_token_details.{tier}cache_read" for tier in _TIERS)
_TIERED_WRITTEN = tuple(f"input_token_details.{tier}cache_creation" for tier in _TIERS)
_TIERED_REASONING = tuple(f"output_token_details.{tier}reasoning" for tier in _TIERS)


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one model call. `Usage.parsed` reads them from a provider's response.

    Attributes:
        input_tokens: All of the input, including what was read from the provider's cache or written to it.
        output_tokens: All of the output, including reasoning.
        cached_tokens: The part of the input that was read from the provider's cache.
        cache_write_tokens: The part of the input that was written to the provider's cache.
        cache_write_1h_tokens: The part of that which was written for an hour, at a higher price.
        reasoning_tokens: The part of the output that was reasoning.
        model: The model that answered, if the response names it.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    reasoning_tokens: int = 0
    model: str | None = None

    def __post_init__(self) -> None:
        for name in COUNTS:
            validate.count(f"Usage({name}=)", getattr(self, name), least=0)
        if self.cached_tokens + self.cache_write_tokens > self.input_tokens:
            raise ValueError(
                "Usage(input_tokens=) must include cached_tokens and cache_write_tokens. Anthropic reports "
                "them apart, so add them, or use Usage.parsed(response.usage)"
            )
        if self.model is not None:
            validate.text("Usage(model=)", self.model)

    @classmethod
    def parsed(cls, usage: object, model: object = None) -> Self | None:
        """Reads the usage of OpenAI, Anthropic, Gemini, Bedrock or LangChain, as a dict or an SDK's object.

        Returns None if it reports no input, since every real call has some.
        """
        if usage is None or not (counts := _counts_in(usage)):
            return None

        def count(*paths: str) -> int:
            for path in paths:
                if path in counts:
                    return counts[path]
            return 0

        read = count("cache_read_input_tokens", "cacheReadInputTokens")
        written = count("cache_creation_input_tokens", "cacheWriteInputTokens")
        # Anthropic and Bedrock leave the cache out of their input. A gateway's `prompt_tokens` includes it.
        total = count("prompt_tokens", "prompt_token_count", "promptTokenCount")
        total = total or count("input_tokens", "inputTokens") + read + written
        total += count("tool_use_prompt_token_count", "toolUsePromptTokenCount")
        if not total:
            return None
        read = read or count(
            "prompt_tokens_details.cached_tokens",
            "input_tokens_details.cached_tokens",
            *_TIERED_READ,
            "prompt_cache_hit_tokens",
            "cached_content_token_count",
            "cachedContentTokenCount",
        )
        hour = count(
            "cache_creation.ephemeral_1h_input_tokens", "input_token_details.ephemeral_1h_input_tokens"
        )
        written = written or count(
            "prompt_tokens_details.cache_write_tokens",
            "input_tokens_details.cache_write_tokens",
            *_TIERED_WRITTEN,
        )
        written = written or hour + count("input_token_details.ephemeral_5m_input_tokens")
        thoughts = count("thoughts_token_count", "thoughtsTokenCount")  # Gemini's output leaves them out
        output = thoughts + count(
            "completion_tokens",
            "output_tokens",
            "outputTokens",
            "candidates_token_count",
            "candidatesTokenCount",
        )
        reasoning = thoughts or count(
            "completion_tokens_details.reasoning_tokens",
            "output_tokens_details.reasoning_tokens",
            "output_tokens_details.thinking_tokens",
            *_TIERED_REASONING,
        )
        # Some servers report a part outside its whole, which shows where the part is the larger.
        total += read + written if read + written > total else 0
        is_apart = reasoning > output or count("total_tokens") == total + output + reasoning
        output += reasoning if is_apart else 0
        name = model if isinstance(model, str) and model.strip() else None
        return cls(total, output, read, written, min(hour, written), reasoning, name)


COUNTS = tuple(each.name for each in dataclasses.fields(Usage) if each.name != "model")


def _counts_in(usage: object, prefix: str = "") -> dict[str, int]:
    """Returns the valid counts of a dict or an object and of its details, by their dotted paths."""
    counts = {}
    for name, value in _fields_of(usage).items():
        if isinstance(value, int | float):
            if 1 <= value < _MAX_TOKENS and value is not True:
                counts[f"{prefix}{name}"] = int(value)
        elif value is not None and not prefix:
            counts |= _counts_in(value, f"{name}.")
    return counts


def _fields_of(value: Any) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    return {**getattr(value, "__dict__", {}), **(getattr(value, "__pydantic_extra__", None) or {})}
