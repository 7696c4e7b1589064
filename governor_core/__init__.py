"""Governs an agent's tool calls: caches reads, merges duplicates, stops loops and replays answers."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from governor_core.attempts import Attempt, AttemptState
    from governor_core.context.settings import Cap, ContextBudget, ImageTool
    from governor_core.errors import (
        GovernorWarning,
        NoResult,
        NotApplied,
        PolicyError,
        StoreError,
        ToolTimeout,
    )
    from governor_core.etags import file_etag
    from governor_core.events import Event, EventKind
    from governor_core.files import file_tools
    from governor_core.governor import Governor
    from governor_core.once.stage import idempotency_key
    from governor_core.outcome import Outcome, Status
    from governor_core.policy import Poll, Read, Write
    from governor_core.recording.settings import Recording
    from governor_core.replay.settings import NearMatch, Replay
    from governor_core.replay.stored import Pair
    from governor_core.resilience import Batch, Breaker, Retry
    from governor_core.selection.catalogue import Catalogue
    from governor_core.selection.settings import Selection
    from governor_core.session import Session
    from governor_core.statistics import ReplayStats, Stats
    from governor_core.tools import Injected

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
    "NearMatch",
    "NoResult",
    "NotApplied",
    "Outcome",
    "Pair",
    "PolicyError",
    "Poll",
    "Read",
    "Recording",
    "Replay",
    "ReplayStats",
    "Retry",
    "Selection",
    "Session",
    "Stats",
    "Status",
    "StoreError",
    "ToolTimeout",
    "Write",
    "file_etag",
    "file_tools",
    "idempotency_key",
]

# Each name is imported at its first use, so that a program pays only for the capabilities that it has.
_HOMES = {
    "attempts": "Attempt AttemptState",
    "once.stage": "idempotency_key",
    "context.settings": "Cap ContextBudget ImageTool",
    "errors": "GovernorWarning NoResult NotApplied PolicyError StoreError ToolTimeout",
    "etags": "file_etag",
    "events": "Event EventKind",
    "files": "file_tools",
    "governor": "Governor",
    "outcome": "Outcome Status",
    "policy": "Poll Read Write",
    "recording.settings": "Recording",
    "replay.settings": "NearMatch Replay",
    "replay.stored": "Pair",
    "resilience": "Batch Breaker Retry",
    "selection.catalogue": "Catalogue",
    "selection.settings": "Selection",
    "session": "Session",
    "statistics": "ReplayStats Stats",
    "tools": "Injected",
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
