"""The public settings of prompt caching."""

from dataclasses import dataclass
from typing import Literal

from governor_core._util import validate
from governor_core.transcript import Provider


@dataclass(frozen=True, kw_only=True)
class PromptCache:
    """Asks Anthropic or OpenAI to cache the start of each request, which makes that part cheaper.

    Pass it as `Governor(prompt_cache=)`. A change that spoils the cache is a `prefix_break` event.

    Args:
        provider: `"anthropic"` or `"openai"`, to say whose models are behind a gateway or Azure. Without
            it, only the providers' own endpoints are sent cache fields.
        ttl: How long Anthropic keeps a prefix after its last use. An hour costs more to write.
    """

    provider: Provider | None = None
    ttl: Literal["5m", "1h"] = "5m"

    def __post_init__(self) -> None:
        if self.provider is not None:
            validate.choice("PromptCache(provider=)", self.provider, ("anthropic", "openai"))
        validate.choice("PromptCache(ttl=)", self.ttl, ("5m", "1h"))
