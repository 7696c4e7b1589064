"""The OpenAI SDK: a tool loop for both APIs, a hook for a loop of your own, and the SDK's own runner."""

from governor_adapters._shared import require

require("openai", "openai", __name__)

from governor_adapters.openai.classifier import injection_classifier  # noqa: E402
from governor_adapters.openai.hook import ToolHook  # noqa: E402
from governor_adapters.openai.loop import arun_tools, run_tools  # noqa: E402
from governor_adapters.openai.result import RunResult, Usage  # noqa: E402
from governor_adapters.openai.runner import govern_functions  # noqa: E402
from governor_adapters.openai.toolbox import catalogue_of  # noqa: E402

__all__ = [
    "RunResult",
    "ToolHook",
    "Usage",
    "arun_tools",
    "catalogue_of",
    "govern_functions",
    "injection_classifier",
    "run_tools",
]
