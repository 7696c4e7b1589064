"""One adapter for each framework. Each needs its extra."""

from typing import TYPE_CHECKING

from governor_adapters._shared import require

if TYPE_CHECKING:
    from governor_adapters._function_tool import FunctionTool

__all__ = ["FunctionTool"]

if not TYPE_CHECKING:  # otherwise a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name != "FunctionTool":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require("pydantic", "openai", name)
        from governor_adapters._function_tool import FunctionTool

        return FunctionTool
