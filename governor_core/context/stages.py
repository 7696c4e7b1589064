"""Builds the context budget's stages, and the paging tool that reads on in a result that was cut."""

from collections.abc import Callable
from typing import Any, NamedTuple

from governor_core.chain.call import running_call
from governor_core.chain.services import Services
from governor_core.context import placeholders
from governor_core.context.call_stage import CapsAndImages, holds_image
from governor_core.context.pages import Pages
from governor_core.context.settings import ContextBudget
from governor_core.context.step_stage import Shaping
from governor_core.context.write_back import WriteBackCheck
from governor_core.outcome import Outcome
from governor_core.policy.effects import Read
from governor_core.policy.tool import PAGER, ToolCall


class ContextStages(NamedTuple):
    settings: ContextBudget
    steps: Shaping
    write_back: WriteBackCheck
    calls: CapsAndImages
    pager: Callable[..., str] | None

    def counts(self, tool: str) -> bool:
        """Whether a cap or an image limit counts this tool's calls, hits included."""
        return self.calls.counts(tool)

    def changes_result(self, outcome: Outcome[Any], request: object) -> bool:
        """Whether the stages act on this result: they fit its images, and remember markers that it quotes."""
        parts_of = request.parts_of if isinstance(request, ToolCall) else None
        return holds_image(outcome, parts_of) or bool(placeholders.find(outcome.value))


def stages(services: Services, settings: ContextBudget) -> ContextStages:
    pages = Pages(
        services.client, services.clock, settings.text_limit, lambda: getattr(running_call(), "caller", None)
    )
    services.declarations.add(PAGER, Read(ttl=0, resources=[]), PAGER)
    return ContextStages(
        settings,
        Shaping(settings, pages, services.events),
        WriteBackCheck(),
        CapsAndImages(services, settings),
        pages.tool if settings.text_limit else None,
    )
