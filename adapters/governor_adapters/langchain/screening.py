"""Runs the inbound pipeline as an agent starts, which a resumed one does not do again."""

import functools
from typing import Any

from langchain.agents.middleware import AgentMiddleware, hook_config
from langchain_core.messages import BaseMessage

from governor_adapters.langchain import steps
from governor_adapters.langchain.runs import RunView
from governor_adapters.langchain.wrapper import gateway_among
from governor_core._adapting import ASYNC, BLOCKING, Gateway, Runtime, run_sync

Update = dict[str, Any] | None


class Screening(AgentMiddleware[Any, Any, Any]):
    _gateway: Gateway

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: Any, runtime: Any) -> Update:
        update = run_sync(self._screen(BLOCKING, state))
        return (
            update
            if update and "jump_to" in update
            else _merged(update, super().before_agent(state, runtime))
        )

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: Any, runtime: Any) -> Update:
        update = await self._screen(ASYNC, state)
        if update and "jump_to" in update:
            return update
        return _merged(update, await super().abefore_agent(state, runtime))

    async def _screen(self, runtime: Runtime, state: Any) -> Update:
        view = RunView(state=state)
        gateway = self._gateway
        if gateway.may_borrow_user:
            if (tools := view.agents_tools()) is None:
                gateway.warn("GovernorMiddleware cannot find the user of this agent's tools. Give it user=.")
            gateway = gateway_among(tools or (), gateway)
        screened = await view.run(gateway).screen_on(
            runtime, lambda: list(map(steps.to_neutral, state["messages"]))
        )
        # With its id, each takes the place of the original in the state.
        messages: list[BaseMessage] = list(map(steps.to_native, screened.edits.values()))
        if screened.answer is None:
            return {"messages": messages} if messages else None
        reply = steps.in_place_of_model(
            screened.answer, (view.config.get("metadata") or {}).get("lc_agent_name")
        )
        stale = {"structured_response": None} if "structured_response" in state else {}
        return {"messages": [*messages, reply], "jump_to": "end", **stale}


@functools.cache
def with_screening(kind: type) -> Any:
    return type(kind.__name__, (Screening, kind), {"__module__": kind.__module__})


def _merged(ours: Update, theirs: Update) -> Update:
    """`theirs` is from the hook of a user's subclass."""
    if not ours or not theirs:
        return ours or theirs
    return {**theirs, "messages": [*ours["messages"], *theirs.get("messages", ())]}
