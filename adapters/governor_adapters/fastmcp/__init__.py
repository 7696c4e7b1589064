"""FastMCP: a middleware that governs a server's tool calls."""

from governor_adapters._shared import require

require("fastmcp", "fastmcp", __name__)

from governor_adapters.fastmcp.middleware import GovernorMiddleware  # noqa: E402

__all__ = ["GovernorMiddleware"]
