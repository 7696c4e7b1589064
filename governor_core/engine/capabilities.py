"""Builds the stateful part of each capability. One that is off is not even imported."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from governor_core._util import imports, validate
from governor_core._util.runtime import Runtime
from governor_core.cache.cache import Cache
from governor_core.cache.nesting import Nesting
from governor_core.cache.verify import Verifier
from governor_core.cache.writes import Polls
from governor_core.chain.loops import LoopDetector
from governor_core.chain.services import Services
from governor_core.engine.coverage import Coverage
from governor_core.execution.batch import Batches
from governor_core.execution.circuit_breaker import Breakers
from governor_core.once.stage import Once
from governor_core.spend.meter import Meter
from governor_core.spend.prices import Prices
from governor_core.stores.client.client import StoreScope

if TYPE_CHECKING:
    from governor_core.context.settings import ContextBudget
    from governor_core.context.stages import ContextStages
    from governor_core.inbound.pipeline import Pipeline
    from governor_core.inbound.stages import InboundStages
    from governor_core.own_steps.stage import OwnSteps
    from governor_core.prompt_cache.settings import PromptCache
    from governor_core.prompt_cache.stage import PromptCaching
    from governor_core.read_ahead.settings import ReadAhead
    from governor_core.read_ahead.stage import ReadAheadStage
    from governor_core.replay.settings import Replay
    from governor_core.replay.stage import Replayer
    from governor_core.selection.stage import Selector
    from governor_core.spend.limits import Limiter
    from governor_core.spend.settings import SpendLimit

# For each optional capability, the module and the class of its settings, and an example of them.
_SETTINGS = {
    "replay": ("replay.settings", "Replay", "Replay(ttl=3600)"),
    "read_ahead": ("read_ahead.settings", "ReadAhead", "ReadAhead(tools=['get_*'])"),
    "inbound": ("inbound.pipeline", "Pipeline", "Pipeline.default()"),
    "context": ("context.settings", "ContextBudget", "ContextBudget()"),
    "prompt_cache": ("prompt_cache.settings", "PromptCache", "PromptCache()"),
}
# The options of the capabilities that make tool calls in the model's place.
_TAKE_STEPS = ("replay", "inbound", "read_ahead")


class Options(NamedTuple):
    """The settings of the optional capabilities, as `Governor` was given them."""

    replay: Replay | None
    inbound: Pipeline | None
    context: ContextBudget | None
    prices: Prices = Prices()
    limits: tuple[SpendLimit, ...] = ()
    prompt_cache: PromptCache | None = None
    read_ahead: ReadAhead | None = None

    def check(self) -> None:
        for name, (module, kind, example) in _SETTINGS.items():
            if (given := getattr(self, name)) is not None:
                validate.instance(name, given, getattr(_load(module), kind), example)


class Capabilities:
    """What the tables of stages choose from. An optional capability is None while it is off."""

    def __init__(self, services: Services, options: Options) -> None:
        config = services.config
        self.services = services
        self.options = options
        self.cache = Cache(services)
        self.nesting = Nesting()
        self.polls = Polls(services.client)
        self.once = Once(services)
        self.breakers = Breakers(services.tracker, services.events, services.clock)
        self.meter = Meter(services, options.prices)
        self.batches = Batches()
        self.loops = LoopDetector(services, config.loops) if config.loops else None
        self.verifier = Verifier(services) if config.verify and not config.shadow else None
        self.replay: Replayer | None = None
        self.inbound: InboundStages | None = None
        self.context: ContextStages | None = None
        if options.replay is not None:
            is_unmasked = config.shadow and options.inbound is not None
            self.replay = _load("replay.stage").Replayer(services, options.replay, self.cache, is_unmasked)
        # These two change what the model is sent, so shadow mode does without them.
        if options.inbound is not None and not config.shadow:
            self.inbound = _load("inbound.stages").stages(services, options.inbound)
        if options.context is not None and not config.shadow:
            self.context = _load("context.stages").stages(services, options.context)
        self.limiter: Limiter | None = None
        if options.limits:
            self.limiter = _load("spend.limits").Limiter(services, options.limits, self.meter)
        self.own_steps: OwnSteps | None = None
        if config.own_steps == "results" or any(
            options._asdict().get(name) is not None for name in _TAKE_STEPS
        ):
            self.own_steps = _load("own_steps.stage").OwnSteps(services)
        self.prompt_cache: PromptCaching | None = None
        if options.prompt_cache is not None:
            self.prompt_cache = _load("prompt_cache.stage").PromptCaching(
                services, options.prompt_cache, self.meter.find_price
            )
        self.read_ahead: ReadAheadStage | None = None
        if options.read_ahead is not None:
            is_limited = self.limiter and self.limiter.is_reached
            self.read_ahead = _load("read_ahead.stage").ReadAheadStage(
                services, options.read_ahead, is_limited
            )
        self.coverage = Coverage(options, services.warnings, config.shadow)
        self._selector: dict[None, Selector] = {}

    @property
    def selector(self) -> Selector:
        """Built at first use, since it is an adapter that asks for selection."""
        if not self._selector:
            # `setdefault` is atomic, so that two threads get the same one.
            made = _load("selection.stage").Selector(self.services, self.breakers, bool(self.prompt_cache))
            self._selector.setdefault(None, made)
        return self._selector[None]

    async def finish(self, runtime: Runtime) -> None:
        """Waits for the verifications that are running, and sends the spending that is still unsent."""
        if self.verifier is not None:
            await self.verifier.finish(runtime)
        if self.limiter is not None:
            await self.limiter.accounts.send_unsent(StoreScope(runtime))

    def inbound_or_empty(self) -> InboundStages:
        """With no pipeline, the stages of an empty one refuse a write that needs confirmation."""
        stages: InboundStages = self.inbound or _load("inbound.stages").stages(self.services, None)
        return stages


def _load(module: str) -> Any:
    return imports.load(f"governor_core.{module}")
