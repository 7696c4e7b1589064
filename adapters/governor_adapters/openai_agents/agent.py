"""Copies an agent and those that it hands off to, with their models and tools governed."""

import copy
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

from agents import Agent, FunctionTool, Handoff, RunContextWrapper, function_tool

from governor_adapters._shared import Name
from governor_adapters.openai_agents import _compat, runs
from governor_adapters.openai_agents.model import GovernedModel
from governor_adapters.openai_agents.tools import Tools, description_of
from governor_core import Governor, Selection
from governor_core.adapter import Binding, Tool

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])


def govern_agent(
    agent: AnyAgent,
    governor: Governor,
    *,
    user: Name | Callable[[RunContextWrapper[Any]], Any] | None = None,
    select: Selection | int | None = None,
) -> AnyAgent:
    """Returns a copy of an agent whose messages, model calls and tools pass through a governor.

    The agents that it hands off to are copied and governed too, unless they are governed already.
    The conversation is the run's `session` or `conversation_id`.

    Args:
        user: The user's id, or a function that finds it in the run's `RunContextWrapper`. It may be async.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """
    if not isinstance(agent, Agent):
        raise TypeError(f"agent must be an Agent of the OpenAI Agents SDK; got a {type(agent).__name__}")
    if isinstance(agent, _Governed):
        raise ValueError(f"the agent {agent.name!r} is governed already; pass the original")
    binding = Binding(governor, user=user, select=select, sees=("messages", "steps", "calls"))
    return cast(AnyAgent, _Graph(binding).governed(agent))


class _Graph:
    """The agents of one call of `govern_agent`."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.tools = Tools(binding)
        self._builtin = [function_tool(each, strict_mode=False) for each in binding.builtin_tools]
        self._classes: dict[type, type] = {}
        self._copies: dict[int, tuple[Agent[Any], object]] = {}
        self._tools_by_agent: dict[str, list[Any]] = {}

    def governed(self, agent: Agent[Any]) -> Agent[Any]:
        if isinstance(agent, _Governed):
            return agent
        if (key := id(agent)) not in self._copies:
            kind, made = type(agent), copy.copy(agent)
            if kind not in self._classes:  # the graph is on the class, so that `Agent.clone` keeps it
                self._classes[kind] = type(kind.__name__, (_Governed, kind), {"_graph": self})
            made.__class__ = self._classes[kind]
            # A handoff may make a new agent each time, so a copy is kept only while its original lives.
            self._copies[key] = made, weakref.ref(agent, lambda _: self._copies.pop(key, None))
            made.model, made.tools, made.handoffs = (
                agent.model,
                [*agent.tools, *self._builtin],
                agent.handoffs,
            )
        return self._copies[key][0]

    def handoff(self, given: Any) -> Any:
        if not isinstance(given, Handoff):
            return self.governed(given) if isinstance(given, Agent) else given
        if getattr(given.on_invoke_handoff, "is_governed", False):
            return given
        made, target = copy.copy(given), _compat.agent_behind(given)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return self.governed(await given.on_invoke_handoff(context, arguments))

        vars(invoke)["is_governed"] = True
        made.on_invoke_handoff = invoke
        _compat.set_agent_behind(made, weakref.ref(self.governed(target)) if target else None)
        return made

    def register(self, agent: Agent[Any], tools: list[Any]) -> None:
        """Checks the declarations against all the agents' tools, once those of each MCP server are known."""
        if agent.name in self._tools_by_agent:
            return
        self._tools_by_agent[agent.name] = tools
        agents, found = [agent], list[Tool]()
        for each in agents:
            if each.mcp_servers and each.name not in self._tools_by_agent:
                return
            own = self._tools_by_agent.get(each.name, each.tools)
            found += [description_of(tool) for tool in (*own, *each.handoffs)]
            for source in (*own, *each.handoffs):
                other = source if isinstance(source, Agent) else _compat.agent_behind(source)
                if other is not None and not any(other is known for known in agents):
                    agents.append(other)
        self.binding.register(found)


class _Governed(Agent[Any]):
    """Comes before an agent's own class in that of its governed copy."""

    _graph: ClassVar[_Graph]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "model":
            value = value if isinstance(value, GovernedModel) else GovernedModel(value)
        elif name == "tools" and isinstance(value, list):
            value = list(map(self._graph.tools.governed, value))
        elif name == "handoffs" and isinstance(value, list):
            value = list(map(self._graph.handoff, value))
        super().__setattr__(name, value)

    async def get_all_tools(self, run_context: RunContextWrapper[Any]) -> list[Any]:
        """The runner awaits this before each model call, and before it resumes paused calls."""
        graph = self._graph
        tools = list(map(graph.tools.governed, await super().get_all_tools(run_context)))
        self.handoffs[:] = map(graph.handoff, self.handoffs)  # some may have been appended
        if runner := _compat.runner_state(run_context):
            step = await runs.begin_step(self, graph.binding, run_context, runner)
            runner.owner.record_model(self.model)  # which is then told when the run ends
            graph.register(self, tools)
            _warn_of_gaps(step, tools)
        return tools


def _warn_of_gaps(step: runs.Step, tools: list[Any]) -> None:
    warn, config = step.binding.warn, step.runner.config
    if config.model is not None:
        warn(
            "RunConfig(model=) replaces the governed model, so only tools are governed: no message is "
            "screened, no spend is counted and no loop ends the run. Set the model on the agent instead."
        )
    nests = [getattr(each, "nest_handoff_history", None) for each in step.agent.handoffs]
    if step.binding.screens and any(config.nest_handoff_history if each is None else each for each in nests):
        warn(
            "nest_handoff_history copies the user's messages into a summary as they were before screening. "
            "Switch it off, or call session.admit yourself and pass its text to the runner."
        )
    for tool in tools:
        agent = _compat.agent_behind(tool) if isinstance(tool, FunctionTool) else None
        if agent is not None and not isinstance(agent, _Governed):
            warn(
                f"The tool {tool.name!r} runs an agent whose own model and tools are not governed. "
                "Make it with govern_agent(agent, governor).as_tool(...)."
            )
