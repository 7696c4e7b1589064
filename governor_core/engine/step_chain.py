"""Puts the stages of a model step in order. A capability that is off is not even imported."""

import functools
from typing import TYPE_CHECKING

from governor_core._util import forks
from governor_core._util.runtime import Work
from governor_core.chain.call import chained, running_call
from governor_core.chain.step import CallNext, Stage, Step
from governor_core.chain.stop import stop
from governor_core.engine.call_chain import CallChains
from governor_core.engine.services import Services
from governor_core.policy.effects import Read
from governor_core.policy.tool import PAGER
from governor_core.quality.ranking import Ranking

if TYPE_CHECKING:
    from governor_core.selection.offers import Offers
    from governor_core.transcript import Answer


class StepChain:
    def __init__(self, services: Services, chains: CallChains, ranking: Ranking) -> None:
        self._services, self._chains, self._ranking = services, chains, ranking
        self.message_stage = self.screening = self.shaping = self.pager = self.replayer = None
        client, events, clock = services.client, services.events, services.clock
        self._before: list[Stage] = [] if services.config.shadow else [functools.partial(stop, events)]
        if services.pipeline is not None:
            with forks.importing:
                from governor_core.inbound.message_stage import MessageStage
                from governor_core.inbound.step_stage import Screening

            self.message_stage = MessageStage(services.pipeline, events)
            self.screening = Screening(
                services, services.pipeline, services.declarations, client, events, clock
            )
            self._before = [self.screening.listen, *self._before, self.screening.shape]
        if (budget := services.budget) is not None:
            with forks.importing:
                from governor_core.context.pages import Pages
                from governor_core.context.step_stage import Shaping

            pages = Pages(client, clock, budget.text_limit, lambda: getattr(running_call(), "caller", None))
            self.shaping = Shaping(budget, pages, events)
            self.pager = pages.tool if budget.text_limit else None
            services.declarations.add(PAGER, Read(ttl=0, resources=[]), PAGER)
        if services.config.replay is not None:
            with forks.importing:
                from governor_core.replay.stage import Replayer

            self.replayer = Replayer(services.config.replay, services, chains.cache, chains.merging)
        self.after: list[Stage] = [each for each in (self.shaping, self.replayer) if each]
        self._built: dict[bool, CallNext] = {}
        self._offers: dict[None, Offers] = {}

    @property
    def offers(self) -> "Offers":
        if not self._offers:
            with forks.importing:
                from governor_core.selection.offers import Offers

            services, breakers = self._services, self._chains.breakers
            made = Offers(
                services.declarations,
                self._ranking,
                breakers,
                services.client,
                services.events,
                services.warnings,
                services.clock,
            )
            self._offers.setdefault(None, made)  # atomic, so that two threads get the same
        return self._offers[None]

    def __call__(self, step: Step) -> "Work[Answer]":
        selects = step.selection is not None and not self._services.config.shadow
        if selects not in self._built:
            selecting: list[Stage] = []
            if selects:
                with forks.importing:
                    from governor_core.selection.stage import select

                selecting = [functools.partial(select, self.offers)]
            last: CallNext = Step.ask_model
            self._built[selects] = chained([*self._before, *selecting, *self.after], last)
        return self._built[selects](step)
