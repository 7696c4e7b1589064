"""Pydantic AI: `Agent(..., capabilities=[GovernorCapability(gov)])`."""

from governor_adapters._shared import require

require("pydantic_ai", "pydantic-ai", __name__)

from governor_adapters.pydantic_ai.capability import GovernorCapability  # noqa: E402
from governor_adapters.pydantic_ai.steps import RunStopped  # noqa: E402

__all__ = ["GovernorCapability", "RunStopped"]
