"""Finds the session, the turn and the step of a call in what LangGraph passes around."""

import contextlib
import inspect
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from cachetools import LRUCache
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import ensure_config

from governor_adapters._shared import Name
from governor_adapters.langchain import _compat
from governor_core import Governor, Injected, Selection
from governor_core.adapter import Binding, Run, Traffic

User: TypeAlias = Name | Callable[[Any], Name | None] | None

_FIX = "Give create_agent a GovernorMiddleware, or wrap the model of your own graph with govern_model."
_NO_END = f"Ending a stopped run cannot work here, so the model is asked again and again. {_FIX}"
_UNKNOWN_RUN = (
    "toolgovernor cannot tell the runs of this version of langgraph apart, so it stops no loops in them. "
    "Install a version that toolgovernor's 'langchain' extra allows."
)
_UNKNOWN_STATE = (
    "toolgovernor cannot read a graph's state in this version of langgraph, so govern_tools alone cannot "
    "refuse a call that the provider cut off. Use GovernorMiddleware, or a supported version."
)

_lock = threading.Lock()
_controls: LRUCache[int, tuple[object, str]] = LRUCache(10_000)
_stopped_at: LRUCache[object, object] = LRUCache(10_000)


def bind(
    governor: Governor,
    user: User,
    select: Selection | int | None = None,
    *,
    sees: Iterable[Traffic] = ("calls",),
) -> Binding:
    if inspect.iscoroutinefunction(user):
        raise TypeError("user must be a plain function of the runtime, not an async one")
    return Binding(governor, user=user, select=select, sees=sees, fix=_FIX)


class RunView:
    """The argument of a `user=` function: LangGraph's `Runtime`, plus `config` and `state`."""

    def __init__(self, config: Mapping[str, Any] | None = None, state: Any = None) -> None:
        self.config: Mapping[str, Any] = config or ensure_config()
        self.configurable: Mapping[str, Any] = self.config.get("configurable") or {}
        self._runtime = _compat.runtime_in(self.configurable)
        self._graph_step = (self.config.get("metadata") or {}).get("langgraph_step")
        self._state = state
        self._turn: object = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runtime, name)

    @property
    def context(self) -> Any:
        return getattr(self._runtime, "context", None)

    @property
    def state(self) -> Any:
        if self._state is None:
            self._state = _compat.read_state(self.configurable)
        return {} if self._state is None else self._state

    @property
    def has_unreadable_state(self) -> bool:
        return self._graph_step is not None and not self.state and self._state is None

    @property
    def step(self) -> object:
        """A key shared by the tool calls of one model step, or None where the graph keeps no messages."""
        messages = _messages_in(self.state)
        asking = next((message for message in reversed(messages) if isinstance(message, AIMessage)), None)
        return asking and (asking.id, self._graph_step)

    def call_id(self, call_id: str | None) -> str | None:
        """Returns an id that survives a pause, and differs between conversations."""
        return call_id and f"{self.configurable.get('thread_id')} {call_id}"

    def injected(self, arguments: Mapping[str, Any]) -> Injected:
        return Injected(self.state, self.context, self.config, arguments)

    def run(self, binding: Binding, *, by_model: bool = True) -> Run:
        """Finds the run. A call from the application's own code counts only in a turn that it began."""
        thread, user = self.configurable.get("thread_id") or None, self._user(binding)
        invocation = _compat.invocation_id(self._runtime)
        if invocation is None:
            if self._graph_step is not None:
                binding.warn(_UNKNOWN_RUN)
            return binding.current_run(conversation=thread, user=user)
        # A subgraph or a subagent has a namespace of its own, which stays the same when it resumes.
        namespace = self.configurable.get("checkpoint_ns", "").rpartition("|")[0]
        conversation = str(thread or invocation + namespace)
        named_by: Literal["application", "run"] = "application" if thread else "run"
        if not by_model:
            return binding.current_run(conversation=conversation, user=user, named_by=named_by)
        if self.has_unreadable_state:
            binding.warn(_UNKNOWN_STATE)
        last_answer, question, resumed = _position(_messages_in(self.state))
        self._turn = (invocation, namespace, last_answer)
        return binding.run(
            conversation=conversation,
            user=user,
            named_by=named_by,
            turn=self._turn,
            question=(namespace, last_answer, question),
            resumed=resumed,
            invocation=self._outermost_invocation() if binding.screens or binding.limits_spend else None,
        )

    def check_end(self, binding: Binding, run: Run) -> None:
        """Is called after a tool call. Warns if an earlier step of the graph had stopped the turn."""
        if self._turn is not None and run.final_message is not None:
            with _lock:
                stopped_at = _stopped_at.setdefault(self._turn, self._graph_step)
            if stopped_at != self._graph_step:
                binding.warn(_NO_END)

    def _user(self, binding: Binding) -> Any:
        try:
            return binding.find_user(self)
        except (AttributeError, LookupError):
            # Outside a graph there is no runtime to read, but an enclosing session may have a user.
            if self._runtime is None and binding.current_run(user=None).user is not None:
                return None
            raise

    def _outermost_invocation(self) -> str | None:
        """Subgraphs share their parent's `RunControl`. It is kept alive, so that its `id` is not reused."""
        control = getattr(self._runtime, "control", None)
        if control is None:
            return None
        with _lock:
            return _controls.setdefault(id(control), (control, uuid.uuid4().hex))[1]


def regenerating(
    binding: Binding, view: RunView, is_retry: bool = False
) -> contextlib.AbstractContextManager[None]:
    """A stream is often consumed outside any `with` block, so its config can ask for a new answer."""
    if binding.replays and (is_retry or view.configurable.get("toolgovernor_regenerate")):
        return binding.governor.answers.regenerate()
    return contextlib.nullcontext()


def _messages_in(state: Any) -> Sequence[Any]:
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    return messages if isinstance(messages, list) else []


def _position(messages: Sequence[Any]) -> tuple[str | None, str | None, bool]:
    """The ids of the last final answer and of the user's message since, and whether work on it began."""
    question, resumed, has_calls = None, False, False
    for message in reversed(messages):
        kinds = type(message).__mro__  # `isinstance` is slow when a pydantic model does not match
        if AIMessage in kinds and not message.tool_calls:
            return message.id, question, resumed
        if question is None and HumanMessage in kinds:
            # A run that paused for approval of its first calls has no result yet.
            question, resumed = message.id, resumed or (has_calls and message.id is not None)
        has_calls = has_calls or AIMessage in kinds
        resumed = resumed or (question is None and ToolMessage in kinds)
    return None, question, resumed
