"""What the stages of one governor have in common."""

import time
from collections.abc import Mapping

from governor_core.counting import Counting
from governor_core.declarations import Declarations
from governor_core.errors import Warnings
from governor_core.events import Events
from governor_core.ledger.ledger import Ledger
from governor_core.policy import Declaration
from governor_core.quality.book import Book
from governor_core.settings import Settings
from governor_core.stores.protocol import Store
from governor_core.turns import Turns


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
