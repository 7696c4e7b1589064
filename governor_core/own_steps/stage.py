"""The stage that decides how the governor's own steps appear in a request.

It runs after every stage that reads the user's words, so none of them sees the attached results.
"""

import dataclasses
import re

from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Step
from governor_core.own_steps.attaching import is_own_step, with_results_attached
from governor_core.own_steps.reasoning import is_reasoning_model
from governor_core.transcript import Answer, ModelRequest

_ABOUT_REASONING = re.compile(r"thinking|thought.?signature|reasoning", re.IGNORECASE)


class OwnSteps:
    """Shows each step of the governor's as calls, or as results where calls would need reasoning."""

    def __init__(self, services: Services) -> None:
        self._form = services.config.own_steps
        self._warnings = services.warnings

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        request = _request_of(step)
        shows_calls = self.shape(step)
        try:
            return await call_next(step)
        except Exception as error:
            if shows_calls and _ABOUT_REASONING.search(str(error)):
                self._warnings.once(
                    "The provider seems to have refused a tool call that the governor made, because it "
                    'came without reasoning. Set Governor(own_steps="results").'
                )
            raise
        finally:
            if request is not None and step.request.messages is not request.messages:
                step.edit(request)  # earlier stages may read the request again once they have the answer

    def shape(self, step: Step) -> bool:
        """Edits the step's request. Returns whether it still shows calls that the governor made."""
        request = _request_of(step)
        if request is None or not any(map(is_own_step, request.messages)):
            return False
        if self._form == "calls":
            return True
        always = self._form == "results" or is_reasoning_model(request.model)
        messages = with_results_attached(request.messages, always=always)
        if messages is not request.messages:
            step.edit(dataclasses.replace(request, messages=messages))
        return any(map(is_own_step, messages))


def _request_of(step: Step) -> ModelRequest | None:
    try:
        return step.request
    except Exception:  # it is sent as it is, and replay reports the error
        return None
