"""Runs the inbound pipeline when an agent starts. A resumed agent does not run it again."""

import functools
from typing import Any

from langchain.agents.middleware import AgentMiddleware, hook_config

from governor_adapters.langchain import _compat, steps
from governor_adapters.langchain.runs import RunView
from governor_adapters.langchain.wrapper import with_user_of
from governor_core.adapter import Binding, Run

Update = dict[str, Any]


class Screening(AgentMiddleware[Any, Any, Any]):
    _binding: Binding

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: Any, runtime: Any) -> Update | None:
        admitted = self._run_at_start(state).admit(map(steps.to_neutral, state["messages"]))
        update = _update(admitted, state)
        return update if "jump_to" in update else _merged(update, super().before_agent(state, runtime))

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: Any, runtime: Any) -> Update | None:
        admitted = await self._run_at_start(state).aadmit(map(steps.to_neutral, state["messages"]))
        update = _update(admitted, state)
        return update if "jump_to" in update else _merged(update, await super().abefore_agent(state, runtime))

    def _run_at_start(self, state: Any) -> Run:
        view, binding = RunView(state=state), self._binding
        tools = _compat.agents_tools(view.configurable) if binding.lacks_user else []
        if tools is None:
            binding.warn("GovernorMiddleware cannot find the user of this agent's tools. Give it user=.")
        return view.run(with_user_of(tools or (), binding))


def _update(admitted: Any, state: Any) -> Update:
    # Each edited message keeps its id, and so replaces the original in the state.
    messages = list(map(steps.to_native, admitted.edits.values()))
    if admitted.answer is None:
        return {"messages": messages} if messages else {}
    agent = (RunView().config.get("metadata") or {}).get("lc_agent_name")
    stale = {"structured_response": None} if "structured_response" in state else {}
    return {"messages": [*messages, steps.to_ai_message(admitted.answer, agent)], "jump_to": "end", **stale}


@functools.cache
def with_screening(kind: type) -> Any:
    return type(kind.__name__, (Screening, kind), {"__module__": kind.__module__})


def _merged(ours: Update, theirs: Update | None) -> Update | None:
    """Merges our update with the one from the hook of an application's subclass."""
    if not ours or not theirs:
        return ours or theirs
    return {**theirs, "messages": [*ours["messages"], *theirs.get("messages", ())]}
