"""Finds the session, the turn and the step of a call in an agent's `Context`."""

import inspect
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from llama_index.core.agent.workflow import AgentSetup, ToolCall
from llama_index.core.workflow import Context
from llama_index_instrumentation.dispatcher import active_instrument_tags
from workflows.runtime.types.results import StepWorkerStateContextVar

from governor_core._adapting import Gateway, Name, Run, digest_of, identity_of, named_run, run_in

User: TypeAlias = Name | Callable[[Any], Name | Awaitable[Name | None] | None] | None

_CONTEXT_ID = "toolgovernor_context"
_TURN_ID = "toolgovernor_turn"


async def run_at_step(gateway: Gateway, ctx: Any) -> Run:
    """For an agent that is about to call its model."""
    steps_taken = await ctx.store.get("num_iterations", default=0)
    # A retriever may have begun the turn earlier in this same step.
    step = identity_of(_event()) or uuid.uuid4().hex
    if steps_taken == 0:
        await ctx.store.set(_TURN_ID, step)
    return await _run(gateway, ctx, resumed=False)


async def run_at_call(gateway: Gateway, ctx: Any) -> tuple[Run, object]:
    """For a tool: the run, and the number of the model step that asked for it."""
    step = None if ctx is None else await ctx.store.get("num_iterations", default=None)
    if step is not None:
        return await _run(gateway, ctx, resumed=_is_resuming()), step
    if ctx is None:
        return run_outside_agent(gateway), None
    return run_in(gateway.session_of_call(await _user(gateway, ctx))), None


def run_outside_agent(gateway: Gateway) -> Run:
    session = gateway.session_of_call(None if callable(gateway.user) else gateway.user)
    if callable(gateway.user) and session.user is None:
        raise TypeError(
            "this tool finds its user in an agent's Context, and was called without one; "
            "call it inside `with governor.session(user=...)`"
        )
    return run_in(session)


async def _run(gateway: Gateway, ctx: Any, resumed: bool) -> Run:
    store = ctx.store
    # The `Context` object differs from step to step, so it is known by a name kept in its store.
    context_id = await store.get(_CONTEXT_ID, default=None)
    if context_id is None:
        context_id = uuid.uuid4().hex
        await store.set(_CONTEXT_ID, context_id)
    memory = await store.get("memory", default=None)
    session = gateway.session(getattr(memory, "session_id", None) or context_id, await _user(gateway, ctx))
    # An application may reuse a run's id, so a governed agent's own id and the question count too.
    question = digest_of(
        context_id, await store.get(_TURN_ID, default=None), await store.get("user_msg_str", default=None)
    )
    return named_run(session, (run_id(), question), question, resumed)


def context_of_step() -> Any:
    """The `Context` of the agent's step that is running, or None."""
    event = _event()
    return Context.get_step_context() if isinstance(event, AgentSetup) else None


def earlier_questions() -> list[str]:
    """The user's messages before the last, in the agent's step that is running."""
    shown = event.input if isinstance(event := _event(), AgentSetup) else []
    return [message.content or "" for message in shown if message.role == "user"][:-1]


def is_calling_a_tool() -> bool:
    return isinstance(_event(), ToolCall)


def run_id() -> str | None:
    tag = active_instrument_tags.get().get("llamaindex.run_id")
    return None if tag is None else str(tag)


async def call_name(ctx: Any) -> str | None:
    """Stays the same when the call resumes, and is not that of a call in another conversation."""
    tool_id = getattr(_event(), "tool_id", None)
    return tool_id and ctx and f"{await ctx.store.get(_CONTEXT_ID, default=None)} {tool_id}"


async def is_named_by_its_context(run: Run, ctx: Any) -> bool:
    """Copies of one serialised `Context` have one name, though they may be given to different people."""
    return run.caller.user is None and run.caller.session == await ctx.store.get(_CONTEXT_ID, default=None)


def _event() -> Any:
    """What the running step of a workflow was given."""
    return getattr(StepWorkerStateContextVar.get(None), "event", None)


def _is_resuming() -> bool:
    step = StepWorkerStateContextVar.get(None)
    return step is not None and bool(step.state.collected_waiters)


async def _user(gateway: Gateway, ctx: Any) -> Any:
    user = gateway.user(ctx) if callable(gateway.user) else gateway.user
    return await user if inspect.isawaitable(user) else user
