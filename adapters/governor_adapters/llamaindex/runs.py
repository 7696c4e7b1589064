"""Finds the session, the turn and the step of a call in an agent's `Context`."""

import uuid
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from llama_index.core.agent.workflow import AgentSetup, ToolCall
from llama_index.core.workflow import Context
from workflows.context.state_store import DictState

from governor_adapters._shared import Name
from governor_adapters.llamaindex._compat import current_event, is_resuming, run_id
from governor_core.adapter import Binding, Run, identity_of

User: TypeAlias = Name | Callable[[Any], Name | Awaitable[Name | None] | None] | None
Stored: TypeAlias = dict[str, Any]

_CONTEXT_ID = "toolgovernor_context"
_TURN_ID = "toolgovernor_turn"
_KEYS = (_CONTEXT_ID, _TURN_ID, "memory", "num_iterations", "state", "user_msg_str")


async def stored_in(ctx: Any, *more: str) -> Stored:
    """Reads our keys and `more` from a `Context`'s store at once, since each read loads all of it."""
    if ctx is None:
        return {}
    if type(state := await ctx.store.get_state()) is DictState:
        return dict(state.items())
    return {key: await ctx.store.get(key, default=None) for key in (*_KEYS, *more)}


async def run_at_step(binding: Binding, ctx: Any, stored: Stored) -> Run:
    """Finds the run of an agent that is about to call its model."""
    if not stored.get("num_iterations"):
        # A retriever may have begun the turn earlier in this same step.
        stored[_TURN_ID] = identity_of(current_event()) or uuid.uuid4().hex
        await ctx.store.set(_TURN_ID, stored[_TURN_ID])
    return await _run(binding, ctx, stored, resumed=False)


async def run_at_call(binding: Binding, ctx: Any, stored: Stored) -> tuple[Run, object]:
    """Finds the run of a tool call, and the number of the model step that asked for it."""
    if (step := stored.get("num_iterations")) is not None:
        return await _run(binding, ctx, stored, resumed=is_resuming()), step
    if ctx is None:
        return binding.current_run(), None
    return binding.current_run(user=await binding.afind_user(ctx)), None


async def _run(binding: Binding, ctx: Any, stored: Stored, resumed: bool) -> Run:
    # The `Context` object differs from step to step, so it is known by a name kept in its store.
    if (context_id := stored.get(_CONTEXT_ID)) is None:
        # Parallel calls may each find none, and must all make the same one.
        context_id = stored[_CONTEXT_ID] = f"{identity_of(ctx.store) or uuid.uuid4().hex} {run_id()}"
        await ctx.store.set(_CONTEXT_ID, context_id)
    conversation = getattr(stored.get("memory"), "session_id", None) or context_id
    # An application may reuse a run's id, so a governed agent's own id and the question count too.
    question = (context_id, stored.get(_TURN_ID), stored.get("user_msg_str"))
    return binding.run(
        conversation=conversation,
        named_by="context" if conversation == context_id else "application",
        user=await binding.afind_user(ctx),
        turn=(run_id(), question),
        question=question,
        resumed=resumed,
    )


def context_of_step() -> Any:
    """The `Context` of the agent's step that is running, or None."""
    return Context.get_step_context() if isinstance(current_event(), AgentSetup) else None


def earlier_messages() -> list[Any]:
    """The chat messages before the user's last, in the agent's step that is running."""
    shown = event.input if isinstance(event := current_event(), AgentSetup) else []
    return shown[: max((at for at, message in enumerate(shown) if message.role == "user"), default=0)]


def is_calling_a_tool() -> bool:
    return isinstance(current_event(), ToolCall)


def call_id(ctx: Any, stored: Stored) -> str | None:
    """Returns an id for the running call that survives a pause, and differs between conversations."""
    tool_id = getattr(current_event(), "tool_id", None)
    return tool_id and ctx and f"{stored.get(_CONTEXT_ID)} {tool_id}"


def is_named_by_its_context(run: Run, stored: Stored) -> bool:
    """Says whether only the `Context` names the session. Copies of one may be given to different people."""
    return run.user is None and run.conversation == stored.get(_CONTEXT_ID)
