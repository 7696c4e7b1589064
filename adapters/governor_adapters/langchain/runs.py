"""Finds the session, the turn and the step of a call in what LangGraph passes around."""

import inspect
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from cachetools import LRUCache
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables.config import var_child_runnable_config

from governor_core import Governor
from governor_core._adapting import Gateway, Injected, Name, Run, digest_of, identity_of, named_run, run_in

User: TypeAlias = Name | Callable[[Any], Name | None] | None

_lock = threading.Lock()
_controls: LRUCache[int, tuple[object, str]] = LRUCache(10_000)


def gateway_for(governor: Governor, user: User) -> Gateway:
    if inspect.iscoroutinefunction(user):
        raise TypeError("user must be a plain function of the runtime, not an async one")
    return Gateway(governor, user)


class RunView:
    """What `user=` is given: LangGraph's `Runtime`, with the `config` and `state` of a `ToolRuntime`."""

    def __init__(self, config: Mapping[str, Any] | None = None, state: Any = None) -> None:
        self.config: Mapping[str, Any] = config or var_child_runnable_config.get() or {}
        self._configurable: Mapping[str, Any] = self.config.get("configurable") or {}
        self._runtime = self._configurable.get("__pregel_runtime")
        self._state = state

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runtime, name)

    @property
    def context(self) -> Any:
        return getattr(self._runtime, "context", None)

    @property
    def state(self) -> Any:
        if self._state is None:
            self._state = self._read_state()
        return self._state

    @property
    def step(self) -> object:
        """Equal for the tool calls of one model step, or None where the graph keeps no messages."""
        messages = _messages_in(self.state)
        asking = next((message for message in reversed(messages) if isinstance(message, AIMessage)), None)
        return asking and (asking.id, (self.config.get("metadata") or {}).get("langgraph_step"))

    def call_name(self, call_id: str | None) -> str | None:
        """Stays the same when the call resumes, and is not that of a call in another thread."""
        return call_id and f"{self._configurable.get('thread_id')} {call_id}"

    def injected(self, arguments: Mapping[str, Any]) -> Injected:
        return Injected(self.state, self.context, self.config, arguments)

    def run(self, gateway: Gateway, *, by_model: bool = True) -> Run:
        """What the application's own code calls is counted only in a turn that it began itself."""
        thread = self._configurable.get("thread_id")
        invocation = self._invocation()
        user = self._user(gateway)
        if invocation is None:
            return run_in(gateway.session(thread, user) if thread else gateway.session_of_call(user))
        # A subgraph or a subagent has a namespace of its own, which stays the same when it resumes.
        lane = self._configurable.get("checkpoint_ns", "").rpartition("|")[0]
        session = gateway.session(
            str(thread) if thread else digest_of(invocation, lane) if lane else invocation,
            user,
            made_up=not thread,
        )
        if not by_model:
            return run_in(session)
        last_answer, question, resumed = _position(_messages_in(self.state))
        return named_run(
            session,
            (invocation, lane, last_answer),
            (lane, last_answer, question),
            resumed,
            self._outermost_invocation() if gateway.screens else None,
        )

    def agents_tools(self) -> list[Any] | None:
        """The running agent's tools, which LangChain does not give to `before_agent`. None if unknown."""
        try:
            node = self._configurable["__pregel_call"].keywords["schedule_task"].__self__.nodes.get("tools")
            return list(node.bound.tools_by_name.values()) if node else []
        except (AttributeError, LookupError):
            return None

    def _user(self, gateway: Gateway) -> Any:
        if not callable(gateway.user):
            return gateway.user
        try:
            return gateway.user(self)
        except (AttributeError, LookupError):
            # Outside a graph there is no runtime to read, but an enclosing session may know.
            if self._runtime is None and gateway.session_of_call(None).user is not None:
                return None
            raise

    def _invocation(self) -> str | None:
        """Names one `invoke` or `stream` of a graph.

        LangGraph has no id for that on a local run, but each one makes a stream writer of its own.
        """
        writer = getattr(self._runtime, "stream_writer", None)
        return identity_of(writer) if "<locals>" in getattr(writer, "__qualname__", "") else None

    def _outermost_invocation(self) -> str | None:
        """Subgraphs share their parent's `RunControl`. It is kept, so that its id stays its own."""
        control = getattr(self._runtime, "control", None)
        if control is None:
            return None
        with _lock:
            return _controls.setdefault(id(control), (control, uuid.uuid4().hex))[1]

    def _read_state(self) -> Any:
        read = self._configurable.get("__pregel_read")
        try:
            return read(list(read.args[1]), False) if read else {}
        except (AttributeError, IndexError, TypeError):  # without it, only a resumed turn restarts its count
            return {}


def _messages_in(state: Any) -> Sequence[Any]:
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    return messages if isinstance(messages, list) else []


def _position(messages: Sequence[Any]) -> tuple[str | None, str | None, bool]:
    """The ids of the last final answer and of the user's message since, and whether tools ran after that."""
    question, resumed = None, False
    for message in reversed(messages):
        kinds = type(message).__mro__  # `isinstance` is slow to say no of a pydantic model
        if AIMessage in kinds and not message.tool_calls:
            return message.id, question, resumed
        if question is None and HumanMessage in kinds:
            question = message.id
        resumed = resumed or (question is None and ToolMessage in kinds)
    return None, question, resumed
