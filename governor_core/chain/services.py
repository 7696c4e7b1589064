"""The options and the objects that all the stages of one governor share."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from governor_core.chain.turns import Turns
from governor_core.errors import Warnings
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Declaration
from governor_core.policy.hints import Trust
from governor_core.policy.loop_settings import Loops
from governor_core.quality.ranking import Ranking
from governor_core.quality.tracker import HealthTracker
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Store
from governor_core.telemetry.counters import Counters
from governor_core.telemetry.events import Events


class Config(NamedTuple):
    """The options of `Governor` that belong to no one capability, already checked."""

    namespace: str
    clock: Callable[[], float] | None
    loops: Loops | None
    grace: float
    join_timeout: float
    max_value_bytes: int
    trust_read_only_hint: Trust
    shadow: bool
    verify: float
    own_steps: str = "auto"
    shadow_tools: tuple[str, ...] = ()


class Services:
    """What a stage is built from."""

    def __init__(self, declared: Mapping[str, Declaration], store: Store, config: Config) -> None:
        self.config = config
        self.clock = config.clock or time.time
        self.warnings = Warnings()
        self.declarations = Declarations(
            declared, config.trust_read_only_hint, self.warnings, config.shadow_tools
        )
        self.events = Events(config.namespace, self.clock, config.shadow)
        self.turns = Turns()
        self.client = StoreClient(store, self.events, self.clock, config.grace)
        # What shadow mode would have saved must not be added to the store's totals.
        self.tracker = HealthTracker(store, self.clock, Counters() if config.shadow else self.events.counters)
        self.ranking = Ranking(self.tracker, self.client, self.clock)
