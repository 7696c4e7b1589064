"""What the stages of one governor have in common."""

import time
from collections.abc import Mapping

from governor_core.chain.turns import Turns
from governor_core.engine.config import Config
from governor_core.errors import Warnings
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Declaration
from governor_core.quality.tracker import HealthTracker
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Store
from governor_core.telemetry.counters import Counters
from governor_core.telemetry.events import Events


class Services:
    def __init__(self, declared: Mapping[str, Declaration], store: Store, config: Config) -> None:
        self.config = config
        self.clock = config.clock or time.time
        self.warnings = Warnings()
        self.declarations = Declarations(declared, config.trust_read_only_hint, self.warnings)
        self.events = Events(config.namespace, self.clock, config.shadow)
        self.turns = Turns()
        self.client = StoreClient(store, self.events, self.clock, config.grace)
        # What shadow mode would have saved must not swell the store's totals.
        self.tracker = HealthTracker(store, self.clock, Counters() if config.shadow else self.events.counters)
        # These two change what the model is sent, so shadow mode does without them.
        self.pipeline = None if config.shadow else config.inbound
        self.budget = None if config.shadow else config.context
