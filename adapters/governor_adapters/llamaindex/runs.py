"""Finds the session, the turn and the step of a call in an agent's `Context`."""

import inspect
import uuid
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeAlias

from llama_index.core.agent.workflow import AgentSetup, ToolCall
from llama_index.core.workflow import Context
from llama_index_instrumentation.dispatcher import active_instrument_tags
from workflows.context.state_store import DictState
from workflows.runtime.types.results import StepWorkerStateContextVar

from governor_core._adapting import Gateway, Name, Run, digest_of, identity_of, named_run, run_in

User: TypeAlias = Name | Callable[[Any], Name | Awaitable[Name | None] | None] | None
Stored: TypeAlias = dict[str, Any]

_CONTEXT_ID = "toolgovernor_context"
_TURN_ID = "toolgovernor_turn"
_KEYS = (_CONTEXT_ID, _TURN_ID, "memory", "num_iterations", "state", "user_msg_str")


class BorrowedGateway(Gateway):
    """The gateway of an agent that has no user of its own, with the user of its tools."""

    def __init__(self, own: Gateway, users: list[User]) -> None:
        async def agreed(ctx: Any) -> Name | None:
            return own.one_user([await _resolved(user, ctx) for user in users])

        super().__init__(own.governor, agreed if users[1:] else users[0])
        self.own, self.users = own, users


def gateway_among(inner: Iterable[Gateway], gateway: Gateway) -> Gateway:
    """An agent's gateway, worked out anew from the tools that it has now."""
    own = gateway.own if isinstance(gateway, BorrowedGateway) else gateway
    if not own.may_borrow_user:
        return own
    users = own.users_among(each for each in inner if not isinstance(each, BorrowedGateway))
    if isinstance(gateway, BorrowedGateway) and gateway.users == users:
        return gateway
    return BorrowedGateway(own, users) if users else own


async def stored_in(ctx: Any, *more: str) -> Stored:
    """What this module needs of a `Context`'s store, and the keys in `more`. Each read loads all of it."""
    if ctx is None:
        return {}
    if type(state := await ctx.store.get_state()) is DictState:
        return dict(state.items())
    return {key: await ctx.store.get(key, default=None) for key in (*_KEYS, *more)}


async def run_at_step(gateway: Gateway, ctx: Any, stored: Stored) -> Run:
    """For an agent that is about to call its model."""
    if not stored.get("num_iterations"):
        # A retriever may have begun the turn earlier in this same step.
        stored[_TURN_ID] = identity_of(_event()) or uuid.uuid4().hex
        await ctx.store.set(_TURN_ID, stored[_TURN_ID])
    return await _run(gateway, ctx, stored, resumed=False)


async def run_at_call(gateway: Gateway, ctx: Any, stored: Stored) -> tuple[Run, object]:
    """For a tool: the run, and the number of the model step that asked for it."""
    if (step := stored.get("num_iterations")) is not None:
        return await _run(gateway, ctx, stored, resumed=_is_resuming()), step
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


async def _run(gateway: Gateway, ctx: Any, stored: Stored, resumed: bool) -> Run:
    # The `Context` object differs from step to step, so it is known by a name kept in its store.
    if (context_id := stored.get(_CONTEXT_ID)) is None:
        # Parallel calls may each find none, and must make the same.
        context_id = stored[_CONTEXT_ID] = digest_of(identity_of(ctx.store) or uuid.uuid4().hex, run_id())
        await ctx.store.set(_CONTEXT_ID, context_id)
    conversation = getattr(stored.get("memory"), "session_id", None) or context_id
    session = gateway.session(conversation, await _user(gateway, ctx), has_id=conversation != context_id)
    # An application may reuse a run's id, so a governed agent's own id and the question count too.
    question = digest_of(context_id, stored.get(_TURN_ID), stored.get("user_msg_str"))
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


def call_name(ctx: Any, stored: Stored) -> str | None:
    """Stays the same when the call resumes, and is not that of a call in another conversation."""
    tool_id = getattr(_event(), "tool_id", None)
    return tool_id and ctx and f"{stored.get(_CONTEXT_ID)} {tool_id}"


def is_named_by_its_context(run: Run, stored: Stored) -> bool:
    """Copies of one serialised `Context` have one name, though they may be given to different people."""
    return run.caller.user is None and run.caller.session == stored.get(_CONTEXT_ID)


def _event() -> Any:
    """What the running step of a workflow was given."""
    return getattr(StepWorkerStateContextVar.get(None), "event", None)


def _is_resuming() -> bool:
    step = StepWorkerStateContextVar.get(None)
    return step is not None and bool(step.state.collected_waiters)


async def _user(gateway: Gateway, ctx: Any) -> Any:
    return await _resolved(gateway.user, ctx)


async def _resolved(given: User, ctx: Any) -> Any:
    user = given(ctx) if callable(given) else given
    return await user if inspect.isawaitable(user) else user
