"""LangChain and LangGraph. `GovernorMiddleware` needs langchain; the rest needs only langchain-core."""

from typing import TYPE_CHECKING

from governor_adapters._shared import require

require("langchain_core", "langchain", __name__)

from governor_adapters.langchain.callbacks import GovernorCallbackHandler  # noqa: E402
from governor_adapters.langchain.classifier import injection_classifier  # noqa: E402
from governor_adapters.langchain.search import GovernedToolRetriever, catalogue_of  # noqa: E402
from governor_adapters.langchain.wrapper import govern_tools  # noqa: E402

if TYPE_CHECKING:
    from governor_adapters.langchain.middleware import GovernorMiddleware

__all__ = [
    "GovernedToolRetriever",
    "GovernorCallbackHandler",
    "GovernorMiddleware",
    "catalogue_of",
    "govern_tools",
    "injection_classifier",
]


def __getattr__(name: str) -> object:
    if name != "GovernorMiddleware":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("langchain", "langchain", name)
    from governor_adapters.langchain.middleware import GovernorMiddleware

    return GovernorMiddleware
