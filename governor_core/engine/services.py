"""What the stages of one governor have in common."""

import time
from collections.abc import Mapping

from governor_core.chain.turns import Turns
from governor_core.engine.config import Settings
from governor_core.errors import Warnings
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Declaration
from governor_core.quality.tracker import Book
from governor_core.stores.client.client import Ledger
from governor_core.stores.protocol import Store
from governor_core.telemetry.counters import Counting
from governor_core.telemetry.events import Events


class Parts:
    def __init__(self, declared: Mapping[str, Declaration], store: Store, settings: Settings) -> None:
        self.settings = settings
        self.clock = settings.clock or time.time
        self.warnings = Warnings()
        self.declarations = Declarations(declared, settings.trust_read_only_hint, self.warnings)
        self.events = Events(settings.namespace, self.clock, settings.shadow)
        self.turns = Turns()
        self.ledger = Ledger(store, self.events, self.clock, settings.grace)
        # What shadow mode would have saved must not swell the store's totals.
        self.book = Book(store, self.clock, Counting() if settings.shadow else self.events.counting)
        # These two change what the model is sent, so shadow mode does without them.
        self.pipeline = None if settings.shadow else settings.inbound
        self.budget = None if settings.shadow else settings.context
