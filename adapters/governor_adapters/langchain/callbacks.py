"""Observes tools that nothing wraps, so that their writes still invalidate."""

import threading
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler

from governor_adapters.langchain.describe import PAUSES
from governor_adapters.langchain.results import to_reply
from governor_adapters.langchain.runs import RunView, User, bind
from governor_core import Governor
from governor_core.adapter import Tool

_MAX_OPEN = 10_000
_NO_USER = (
    "GovernorCallbackHandler has no user=, though another adapter has, so users can miss their own writes."
)


class GovernorCallbackHandler(BaseCallbackHandler):
    """Records the calls of tools that are not wrapped, and makes their writes invalidate.

    A callback cannot answer or stop a call, so nothing is cached for these tools. Calls that the
    middleware or a wrapper governs are left to it.

    Args:
        user: The user's id, or a function of the runtime that returns it. Give every adapter the same.
    """

    # A write that could not be recorded must not run unnoticed.
    raise_error = True

    def __init__(self, governor: Governor, *, user: User = None) -> None:
        self._binding = bind(governor, user)
        self._open: dict[UUID, Any] = {}
        self._lock = threading.Lock()

    def __deepcopy__(self, memo: object) -> "GovernorCallbackHandler":
        return self

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        inputs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        tool = Tool(serialized["name"], pauses=PAUSES)
        run = RunView().run(self._binding, by_model=False)
        if self._binding.lacks_user and run.user is None:
            self._binding.warn(_NO_USER)
        observation = run.observe(tool, inputs or {})
        if observation is None:
            return
        with self._lock:
            self._open[run_id] = observation
            overdue = self._open.pop(next(iter(self._open))) if len(self._open) > _MAX_OPEN else None
        if overdue:
            overdue.lost()

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if observation := self._close(run_id):
            observation.returned(to_reply(output))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if observation := self._close(run_id):
            observation.raised(error)

    def _close(self, run_id: UUID) -> Any:
        with self._lock:
            return self._open.pop(run_id, None)
