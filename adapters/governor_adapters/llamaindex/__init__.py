"""LlamaIndex: governed tools, tool specs and agents."""

from governor_adapters._shared import require

require("llama_index.core", "llamaindex", __name__)

from governor_adapters.llamaindex.agents import GovernedFunctionAgent, GovernedReActAgent  # noqa: E402
from governor_adapters.llamaindex.classifier import injection_classifier  # noqa: E402
from governor_adapters.llamaindex.search import GovernedToolRetriever, catalogue_of  # noqa: E402
from governor_adapters.llamaindex.spec import GovernedToolSpec  # noqa: E402
from governor_adapters.llamaindex.wrapper import govern_tools  # noqa: E402

__all__ = [
    "GovernedFunctionAgent",
    "GovernedReActAgent",
    "GovernedToolRetriever",
    "GovernedToolSpec",
    "catalogue_of",
    "govern_tools",
    "injection_classifier",
]
