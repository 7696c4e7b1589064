"""`Governor`'s options, checked."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from governor_core._util import forks, validate

if TYPE_CHECKING:
    from governor_core.context.settings import ContextBudget
    from governor_core.inbound.pipeline import Pipeline
    from governor_core.policy.hints import Trust
    from governor_core.replay.settings import Replay


class Config(NamedTuple):
    namespace: str
    clock: Callable[[], float] | None
    loops: bool
    grace: float
    join_timeout: float
    max_value_bytes: int
    trust_read_only_hint: "Trust"
    shadow: bool
    verify: float
    replay: "Replay | None"
    inbound: "Pipeline | None"
    context: "ContextBudget | None"


def check_capabilities(replay: object, inbound: object, context: object) -> None:
    """Imports only those that are given."""
    if replay is not None:
        with forks.importing:
            from governor_core.replay.settings import Replay

        validate.instance("replay", replay, Replay, "Replay(ttl=3600)")
    if inbound is not None:
        with forks.importing:
            from governor_core.inbound.pipeline import Pipeline

        validate.instance("inbound", inbound, Pipeline, "Pipeline.default()")
    if context is not None:
        with forks.importing:
            from governor_core.context.settings import ContextBudget

        validate.instance("context", context, ContextBudget, "ContextBudget()")
