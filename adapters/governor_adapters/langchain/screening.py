"""Runs the inbound pipeline when an agent starts. A resumed agent does not run it again."""

import functools
from typing import Any

from langchain.agents.middleware import AgentMiddleware, hook_config
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.graph import END
from langgraph.types import Command

from governor_adapters.langchain import _compat, steps
from governor_adapters.langchain.runs import RunView, User, bind
from governor_adapters.langchain.wrapper import with_user_of
from governor_core import Governor
from governor_core.adapter import Binding, Run

Update = dict[str, Any]


class Screening(AgentMiddleware[Any, Any, Any]):
    _binding: Binding

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: Any, runtime: Any) -> Update | None:
        admitted = _run_at_start(self._binding, state).admit(map(steps.to_neutral, state["messages"]))
        update = _update(admitted, state)
        return update if "jump_to" in update else _merged(update, super().before_agent(state, runtime))

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: Any, runtime: Any) -> Update | None:
        admitted = await _run_at_start(self._binding, state).aadmit(map(steps.to_neutral, state["messages"]))
        update = _update(admitted, state)
        return update if "jump_to" in update else _merged(update, await super().abefore_agent(state, runtime))


def screening_node(governor: Governor, goto: str, *, user: User = None) -> Runnable[Any, Command[Any]]:
    """Makes a graph's first node, which takes the user's message through the inbound pipeline.

    `govern_model` does that too, but only a node can replace the message in the state, and keep a blocked
    one from other nodes. The state needs `messages`, with the reducer `add_messages`.

    Args:
        goto: The node that comes next. Add no edge to it, as a blocked message ends the run instead.
        user: The user's id, or a function of the runtime that returns it.
    """
    if not isinstance(goto, str):
        raise TypeError(f"goto must be the name of the next node; got {goto!r}")
    binding = bind(governor, user, sees=("messages",))

    def command(admitted: Any) -> Command[Any]:
        update = _update(admitted, {})
        return Command(goto=END if update.pop("jump_to", None) else goto, update=update)

    def screen(state: Any) -> Command[Any]:
        return command(_run_at_start(binding, state).admit(map(steps.to_neutral, _messages_of(state))))

    async def ascreen(state: Any) -> Command[Any]:
        return command(await _run_at_start(binding, state).aadmit(map(steps.to_neutral, _messages_of(state))))

    return RunnableLambda(screen, ascreen)


def _messages_of(state: Any) -> list[Any]:
    messages = state.get("messages") if isinstance(state, dict) else getattr(state, "messages", None)
    # Without an id, a masked message would be added after the original.
    if not isinstance(messages, list) or not all(getattr(each, "id", None) for each in messages):
        raise TypeError("screening_node needs a state whose `messages` has the reducer add_messages")
    return messages


def _run_at_start(binding: Binding, state: Any) -> Run:
    view = RunView(state=state)
    tools = _compat.agents_tools(view.configurable) if binding.lacks_user else []
    if tools is None:
        binding.warn(
            "The inbound pipeline cannot find the user of this agent's tools. Give its adapter user=."
        )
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
