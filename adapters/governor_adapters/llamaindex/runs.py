"""Finds the session, the turn and the step of a call in an agent's `Context`."""

import inspect
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from llama_index_instrumentation.dispatcher import active_instrument_tags

from governor_core.adapting import Gateway, Name, Run, digest_of, named_run, run_in

User: TypeAlias = Name | Callable[[Any], Name | Awaitable[Name | None] | None] | None

_CONTEXT_ID = "toolgovernor_context"
_TURN_ID = "toolgovernor_turn"


async def run_at_step(gateway: Gateway, ctx: Any) -> Run:
    """For an agent that is about to call its model."""
    steps_taken = await ctx.store.get("num_iterations", default=0)
    if steps_taken == 0:
        await ctx.store.set(_TURN_ID, uuid.uuid4().hex)
    return await _run(gateway, ctx, resumed=steps_taken > 0)


async def run_at_call(gateway: Gateway, ctx: Any) -> tuple[Run, object]:
    """For a tool: the run, and the number of the model step that asked for it."""
    step = None if ctx is None else await ctx.store.get("num_iterations", default=None)
    if step is not None:
        return await _run(gateway, ctx, resumed=step > 1), step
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
    turn = digest_of(
        active_instrument_tags.get().get("llamaindex.run_id"),
        await store.get(_TURN_ID, default=None),
        await store.get("user_msg_str", default=None),
    )
    return named_run(session, turn, context_id, resumed)


async def _user(gateway: Gateway, ctx: Any) -> Any:
    user = gateway.user(ctx) if callable(gateway.user) else gateway.user
    return await user if inspect.isawaitable(user) else user
