"""What one scenario works with: the model server, the tools, and the governors and agents that it makes."""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from governor_core import Governor, Selection
from governor_core.adapter.testing.model.server import Endpoint, ScriptedServer
from governor_core.adapter.testing.shop import DECLARATIONS, Shop
from governor_core.adapter.testing.timing import Clock, Pause

Tools: TypeAlias = Sequence[Callable[..., str]]
Ask: TypeAlias = Callable[[str, str | None, str], str]
MakeAgent: TypeAlias = Callable[[Endpoint, Governor, Tools, Selection | None], Ask]


@dataclass(frozen=True)
class Agent:
    """The agent under test. Unless a scenario says otherwise, Alice asks in one conversation."""

    _ask: Ask

    def ask(self, question: str, user: str | None = "alice", conversation: str = "chat") -> str:
        """Runs one turn and returns the final text."""
        answer: object = self._ask(question, user, conversation)
        if not isinstance(answer, str):
            raise TypeError(f"expected the agent's final text as a str, but got {answer!r}")
        return answer

    def results(self, question: str, user: str | None = "alice", conversation: str = "chat") -> list[str]:
        """Runs one turn and returns the tool results, which the scripted model repeats as its answer."""
        answer = self.ask(question, user, conversation)
        try:
            return list(json.loads(answer))
        except ValueError:
            raise AssertionError(f"expected the model's list of tool results, but got {answer!r}") from None


class Environment:
    """The state of one scenario. `close` releases any blocked tool and closes the governors."""

    def __init__(self, server: ScriptedServer, make_agent: MakeAgent) -> None:
        self.server, self._make_agent = server, make_agent
        self.shop, self.clock, self.pause = Shop(), Clock(), Pause()
        self._governors = contextlib.ExitStack()

    def governor(self, declarations: Mapping[str, Any] | None = DECLARATIONS, **options: Any) -> Governor:
        """Makes a governor on the scenario's clock, by default with the shop's declarations."""
        return self._governors.enter_context(Governor(declarations, clock=self.clock, **options))

    def agent(
        self, governor: Governor | None = None, tools: Tools | None = None, select: Selection | None = None
    ) -> Agent:
        """Makes an agent, by default with a new governor and the shop's tools."""
        governor, tools = governor or self.governor(), tools or self.shop.tools
        return Agent(self._make_agent(self.server.endpoint, governor, tools, select))

    def close(self) -> None:
        self.pause.release()
        self._governors.close()
