"""Gathers the groups of scenarios into one class."""

from governor_core.adapter.testing.scenarios.cache import CacheScenarios
from governor_core.adapter.testing.scenarios.combined import CombinedScenarios
from governor_core.adapter.testing.scenarios.context import ContextScenarios
from governor_core.adapter.testing.scenarios.endings import EndingScenarios
from governor_core.adapter.testing.scenarios.execution import ExecutionScenarios
from governor_core.adapter.testing.scenarios.files import FileScenarios
from governor_core.adapter.testing.scenarios.inbound import InboundScenarios
from governor_core.adapter.testing.scenarios.insight import InsightScenarios
from governor_core.adapter.testing.scenarios.loops import LoopScenarios
from governor_core.adapter.testing.scenarios.once import OnceScenarios
from governor_core.adapter.testing.scenarios.prompt_cache import PromptCacheScenarios
from governor_core.adapter.testing.scenarios.read_ahead import ReadAheadScenarios
from governor_core.adapter.testing.scenarios.replay import ReplayScenarios
from governor_core.adapter.testing.scenarios.selection import SelectionScenarios
from governor_core.adapter.testing.scenarios.spend import SpendScenarios


class AdapterSuite(
    CacheScenarios,
    LoopScenarios,
    ContextScenarios,
    EndingScenarios,
    CombinedScenarios,
    FileScenarios,
    InboundScenarios,
    OnceScenarios,
    ExecutionScenarios,
    SelectionScenarios,
    PromptCacheScenarios,
    ReplayScenarios,
    ReadAheadScenarios,
    InsightScenarios,
    SpendScenarios,
):
    """The scenarios that an adapter must pass, for pytest to collect.

    Subclass it under a name that starts with `Test`, and implement `make_agent`. If the adapter lacks an
    ability, set `sees_model_steps`, `governs_model_calls`, `runs_parallel_calls` or `survives_cut_replies`
    to False, and the scenarios that need it are skipped.
    """
