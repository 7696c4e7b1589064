"""The inbound pipeline, which screens each user message before replay, the model or any tool sees it."""

from governor_core.inbound.bots import bot_loop_guard
from governor_core.inbound.classifier import injection_llm
from governor_core.inbound.confirm import two_phase_confirm
from governor_core.inbound.guardrail import io_guardrail
from governor_core.inbound.human import human_gate
from governor_core.inbound.injection import injection_guard
from governor_core.inbound.interrupt import prequeue_interrupt
from governor_core.inbound.message import DROP, Admission, Block, InboundMessage
from governor_core.inbound.parked import Parked
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.profiles import Profile, mcp_profile
from governor_core.inbound.rewrite import pre_dispatch_rewrite
from governor_core.inbound.step import Gate, Guard, Transform

__all__ = [
    "DROP",
    "Admission",
    "Block",
    "Gate",
    "Guard",
    "InboundMessage",
    "Parked",
    "Pipeline",
    "Profile",
    "Transform",
    "bot_loop_guard",
    "human_gate",
    "injection_guard",
    "injection_llm",
    "io_guardrail",
    "mcp_profile",
    "pre_dispatch_rewrite",
    "prequeue_interrupt",
    "two_phase_confirm",
]
