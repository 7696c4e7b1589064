"""The kit for writing an adapter, which connects a governor to an agent framework.

An adapter translates its framework's tools, calls and messages, and the core makes every decision.
Messages are in `governor_core.transcript`.
"""

from governor_core.adapter.binding import Binding
from governor_core.adapter.classifying import classifier
from governor_core.adapter.codec import ModelCodec
from governor_core.adapter.endings import Ending
from governor_core.adapter.rendering import Rendered, render
from governor_core.adapter.run import Run
from governor_core.adapter.streaming import StreamedStep
from governor_core.chain.step import ModelName
from governor_core.engine.coverage import Traffic
from governor_core.keys.origin import identity_of
from governor_core.policy.tool import HookLevel, Reply, Tool, ToolCall

__all__ = [
    "Binding",
    "Ending",
    "HookLevel",
    "ModelCodec",
    "ModelName",
    "Rendered",
    "Reply",
    "Run",
    "StreamedStep",
    "Tool",
    "ToolCall",
    "Traffic",
    "classifier",
    "identity_of",
    "render",
]
