"""LangChain and LangGraph. Governing a model or a message needs langchain; the rest only langchain-core."""

import importlib
from typing import TYPE_CHECKING

from governor_adapters._shared import require

require("langchain_core", "langchain", __name__)

from governor_adapters.langchain.callbacks import GovernorCallbackHandler  # noqa: E402
from governor_adapters.langchain.classifier import injection_classifier  # noqa: E402
from governor_adapters.langchain.search import GovernedToolRetriever, catalogue_of  # noqa: E402
from governor_adapters.langchain.wrapper import govern_tools  # noqa: E402

if TYPE_CHECKING:
    from governor_adapters.langchain.middleware import GovernorMiddleware
    from governor_adapters.langchain.model import govern_model
    from governor_adapters.langchain.screening import screening_node

__all__ = [
    "GovernedToolRetriever",
    "GovernorCallbackHandler",
    "GovernorMiddleware",
    "catalogue_of",
    "govern_model",
    "govern_tools",
    "injection_classifier",
    "screening_node",
]

_NEED_LANGCHAIN = {"GovernorMiddleware": "middleware", "govern_model": "model", "screening_node": "screening"}


def __getattr__(name: str) -> object:
    if name not in _NEED_LANGCHAIN:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("langchain", "langchain", name)
    return getattr(importlib.import_module(f"{__name__}.{_NEED_LANGCHAIN[name]}"), name)
