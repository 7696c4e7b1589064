"""The base of all scenarios: what an adapter's author provides, and the fixtures that are built on it."""

import functools
import importlib.util
import warnings
from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias, TypeVar

import pytest

from governor_core import Governor, Selection
from governor_core.adapter.testing.environment import Ask, Environment, Tools
from governor_core.adapter.testing.model.server import Endpoint, ScriptedServer

Scenario = TypeVar("Scenario", bound=Callable[..., None])
Need: TypeAlias = Literal[
    "sees_model_steps", "governs_model_calls", "runs_parallel_calls", "survives_cut_replies", "search_extra"
]


def needs(*required: Need) -> Callable[[Scenario], Scenario]:
    """Marks a scenario to be skipped unless the adapter has these abilities, or the extra is installed."""

    def mark(scenario: Scenario) -> Scenario:
        vars(scenario)["needs"] = required
        return scenario

    return mark


@functools.cache
def _shared_server() -> ScriptedServer:
    """Returns the one server of this process, so that an adapter's tests can reuse their HTTP clients."""
    return ScriptedServer()


@pytest.mark.filterwarnings("ignore:Once-only writes are recorded in memory")
class Scenarios:
    """The base class of each group of scenarios."""

    sees_model_steps: bool = True
    """The adapter sees each reply of the model, and can end a run. False if it only wraps tools."""

    governs_model_calls: bool = True
    """The adapter passes user messages and model calls through the governor. Needs `sees_model_steps`."""

    runs_parallel_calls: bool = True
    """The agent runs the tool calls of one reply at the same time."""

    survives_cut_replies: bool = True
    """The adapter can tell that the provider cut a reply off, and the agent goes on instead of raising."""

    missing_ending_error: tuple[type[Exception], str] | None = None
    """If the agent refuses a reply with no finish reason: the error's type, and a pattern for its text."""

    def make_agent(
        self, endpoint: Endpoint, governor: Governor, tools: Tools, select: Selection | None
    ) -> Ask:
        """Builds the framework's real agent, and returns a function `ask(question, user, conversation)`.

        The agent's model is at `endpoint`, and its tools are the plain functions in `tools`, governed by
        `governor`. `select` is the adapter's tool selection setting. `ask` runs one turn, of up to 20 model
        steps, and returns the final text. It keeps a history for each pair of user and conversation, and
        may be called from two threads at once. The user is None when nobody is signed in.
        """
        raise NotImplementedError(f"{type(self).__name__} must implement make_agent")

    @classmethod
    def skip_reason(cls, scenario: Callable[..., None]) -> str | None:
        """Returns why a scenario does not apply to this adapter, or None if it does."""
        required = list(getattr(scenario, "needs", ()))
        if "governs_model_calls" in required:
            required.insert(0, "sees_model_steps")
        for need in required:
            if need != "search_extra" and not getattr(cls, need):
                return f"the adapter states {need} = False"
        return None

    @pytest.fixture
    def env(self, request: pytest.FixtureRequest) -> Iterator[Environment]:
        """Gives a scenario its environment, or skips it."""
        if reason := self.skip_reason(request.function):
            pytest.skip(reason)
        if "search_extra" in getattr(request.function, "needs", ()) and not all(
            map(importlib.util.find_spec, ("bm25s", "Stemmer"))
        ):
            pytest.skip("tool selection needs toolgovernor's 'search' extra")
        if not (self.sees_model_steps and self.governs_model_calls):
            warnings.filterwarnings("ignore", ".* cannot work here")  # pytest resets it after the test
        server = _shared_server()
        server.reset()
        environment = Environment(server, self.make_agent)
        yield environment
        environment.close()

    @pytest.fixture
    def store(self) -> str:
        """Gives the URL of an empty store to the scenarios that are worth repeating on a shared one."""
        return "memory://"
