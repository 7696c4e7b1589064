"""The public settings of prompt caching."""

from dataclasses import dataclass
from typing import Literal

from governor_core._util import validate
from governor_core.transcript import Provider


@dataclass(frozen=True, kw_only=True)
class PromptCache:
    """Asks the provider to cache each request's prefix, and reports what breaks that prefix.

    Args:
        provider: Whose models are behind a gateway. Without it, an unknown endpoint is sent nothing new.
        ttl: How long Anthropic keeps a prefix after its last use. An hour costs more to write.
    """

    provider: Provider | None = None
    ttl: Literal["5m", "1h"] = "5m"

    def __post_init__(self) -> None:
        if self.provider is not None:
            validate.choice("PromptCache(provider=)", self.provider, ("anthropic", "openai"))
        validate.choice("PromptCache(ttl=)", self.ttl, ("5m", "1h"))
