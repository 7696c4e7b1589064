"""The OpenAI Agents SDK: `govern_agent` governs an agent, its tools and the agents that it hands off to."""

from governor_adapters._shared import require

require("agents", "openai-agents", __name__)

from governor_adapters.openai_agents.agent import govern_agent  # noqa: E402

__all__ = ["govern_agent"]
