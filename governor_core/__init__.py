"""Governs an agent's tool calls: caches reads, merges duplicates, stops loops and replays answers."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from governor_core.api.governor import Governor
    from governor_core.api.session import Session
    from governor_core.api.statistics import ReplayStats, Stats
    from governor_core.context.settings import Cap, ContextBudget, ImageTool
    from governor_core.errors import (
        GovernorWarning,
        NoResult,
        NotApplied,
        PolicyError,
        StoreError,
        ToolTimeout,
        UnknownPrice,
    )
    from governor_core.once.attempts import Attempt, AttemptState
    from governor_core.once.call_state import idempotency_key
    from governor_core.outcome import Outcome, Status
    from governor_core.policy.effects import Poll, Read, Write
    from governor_core.policy.etags import file_etag
    from governor_core.policy.files import file_tools
    from governor_core.policy.loop_settings import Loops
    from governor_core.policy.resilience import Batch, Breaker, Retry
    from governor_core.policy.tool import Injected
    from governor_core.prompt_cache.settings import PromptCache
    from governor_core.read_ahead.settings import ReadAhead
    from governor_core.replay.settings import NearMatch, Replay
    from governor_core.replay.stored import Pair
    from governor_core.selection.catalogue import Catalogue
    from governor_core.selection.settings import Selection
    from governor_core.spend.prices import Price
    from governor_core.spend.settings import SpendLimit
    from governor_core.spend.statistics import Saved, SpendStats
    from governor_core.telemetry.events import Event, EventKind
    from governor_core.telemetry.recording.settings import Recording

__all__ = [
    "Attempt",
    "AttemptState",
    "Batch",
    "Breaker",
    "Cap",
    "Catalogue",
    "ContextBudget",
    "Event",
    "EventKind",
    "Governor",
    "GovernorWarning",
    "ImageTool",
    "Injected",
    "Loops",
    "NearMatch",
    "NoResult",
    "NotApplied",
    "Outcome",
    "Pair",
    "PolicyError",
    "Poll",
    "Price",
    "PromptCache",
    "Read",
    "ReadAhead",
    "Recording",
    "Replay",
    "ReplayStats",
    "Retry",
    "Saved",
    "Selection",
    "Session",
    "SpendLimit",
    "SpendStats",
    "Stats",
    "Status",
    "StoreError",
    "ToolTimeout",
    "UnknownPrice",
    "Write",
    "file_etag",
    "file_tools",
    "idempotency_key",
]

# Each name is imported at its first use, so that a program pays only for the capabilities that it has.
_HOMES = {
    "once.attempts": "Attempt AttemptState",
    "once.call_state": "idempotency_key",
    "context.settings": "Cap ContextBudget ImageTool",
    "prompt_cache.settings": "PromptCache",
    "errors": "GovernorWarning NoResult NotApplied PolicyError StoreError ToolTimeout UnknownPrice",
    "policy.etags": "file_etag",
    "telemetry.events": "Event EventKind",
    "policy.files": "file_tools",
    "api.governor": "Governor",
    "policy.loop_settings": "Loops",
    "outcome": "Outcome Status",
    "policy.effects": "Poll Read Write",
    "telemetry.recording.settings": "Recording",
    "read_ahead.settings": "ReadAhead",
    "replay.settings": "NearMatch Replay",
    "replay.stored": "Pair",
    "policy.resilience": "Batch Breaker Retry",
    "selection.catalogue": "Catalogue",
    "selection.settings": "Selection",
    "spend.prices": "Price",
    "spend.settings": "SpendLimit",
    "spend.statistics": "Saved SpendStats",
    "api.session": "Session",
    "api.statistics": "ReplayStats Stats",
    "policy.tool": "Injected",
}

if not TYPE_CHECKING:  # or a checker would take any name for one of ours

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return globals().setdefault(
                    name, getattr(importlib.import_module(f"{__name__}.{module}"), name)
                )
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
