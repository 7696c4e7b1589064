"""Warns of the capabilities that are configured, and that nothing passes through the governor for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from governor_core._util import validate
from governor_core.errors import Warnings

if TYPE_CHECKING:
    from governor_core.engine.capabilities import Options

Traffic: TypeAlias = Literal["messages", "steps", "calls", "results"]
"""What an adapter passes through the governor, for `Binding(sees=)`.

`"messages"` go to `Run.admit`, `"steps"` to `Run.step` and `"calls"` to `Run.call`. `"results"` says that
the adapter has the results of calls compacted, as `McpCall` does.
"""

DEFAULT_FIX = (
    "Use an adapter that governs the whole agent, or pass your own messages to session.admit and your own "
    "model calls to session.step."
)
# A request can be shaped without being a step, as `ToolHook.shaped` does.
_LACKS = dict.fromkeys(("steps", "requests", "results"), "no model step") | {
    "messages": "no message from the user"
}
_IMPLIED = {"steps": ("requests", "results"), "requests": ("results",)}


class Coverage:
    """What a governor's capabilities need to see, less what its adapters declare or have sent.

    Attributes:
        missing: The capabilities that wait for each kind of traffic. It is empty once all can work.
    """

    def __init__(self, options: Options, warnings: Warnings, is_shadow: bool) -> None:
        self._warnings = warnings
        steps = {
            "Replay": options.replay,
            "Spend limits": options.limits,
            "PromptCache": options.prompt_cache,
            "ReadAhead": options.read_ahead,
        }
        needs = {"steps": [name for name, given in steps.items() if given]}
        if not is_shadow:  # which does without these two
            needs |= _shaping_in(options)
            needs["messages"] = ["the inbound pipeline"] if options.inbound is not None else []
        self.missing = {kind: names for kind, names in needs.items() if names}

    def saw(self, *kinds: str) -> None:
        if self.missing:
            for kind in kinds:
                for each in (kind, *_IMPLIED.get(kind, ())):
                    self.missing.pop(each, None)

    def check(self, fix: str) -> None:
        """Is called at a tool call or a model step. What comes before one of those has come by then."""
        missing = self.missing.copy()  # another thread may change it
        if not missing:
            return
        off = " and ".join(name for names in missing.values() for name in names)
        lacks = " and ".join(dict.fromkeys(_LACKS[kind] for kind in missing))
        self._warnings.once(
            f"{off[0].upper()}{off[1:]} cannot work here, as the governor sees {lacks}. {fix}"
        )


def checked_traffic(sees: Iterable[Traffic]) -> tuple[str, ...]:
    kinds = validate.texts("sees", sees)
    for kind in kinds:
        validate.choice("sees", kind, get_args(Traffic))
    return kinds


def _shaping_in(options: Options) -> dict[str, list[str]]:
    if (budget := options.context) is None:
        return {}
    # Pointers are on by default, so a budget that was set up for something else has not asked for them.
    wants_pointers = budget == type(budget)()
    wants_cuts = budget.text_limit not in (0, type(budget)().text_limit)
    return {
        "results": ["ContextBudget(compact=)"] * bool(budget.compact),
        "requests": ["ContextBudget(repeats=)"] * wants_pointers
        + ["ContextBudget(text_limit=)"] * wants_cuts,
    }
