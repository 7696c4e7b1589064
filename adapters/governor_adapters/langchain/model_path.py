"""Puts the governor's model step behind any later middleware, where the request is the one that is sent."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from governor_adapters.langchain import _compat

Handler: TypeAlias = Callable[..., Any]

_UNKNOWN_HANDLER = (
    "the handler that GovernorMiddleware was given is wrapped in other code",
    "Pass LangChain's handler on unchanged, and change the request before calling the governor.",
)


class ModelPath:
    """What lies between the middleware and the model in one step, sync or async.

    Attributes:
        send: What the governor's step calls to ask the model.
        problem: Why `send` may change a request, and the fix, or None if it does not.
        redactions: What later middleware redacts from an answer before the governor stores it.
    """

    def __init__(self, handler: Handler, stores_answers: bool, is_stopped: bool) -> None:
        self._handler = self.send = handler
        self._last = last = _compat.last_handler(handler)
        self._attempts = 0
        self.problem = _UNKNOWN_HANDLER if last is None else None
        self.redactions: list[str] = []
        # Later middleware may answer without the model, and would then keep a stopped turn going.
        if last is None or last is handler or is_stopped:
            return
        hooks = _compat.hooks_in(handler) if stores_answers else []
        redactors = [hook for hook in hooks if _compat.redaction_of(hook)]
        self.redactions = list(filter(None, map(_compat.redaction_of, hooks)))
        if hooks and None not in map(_compat.redaction_of, hooks):  # they leave the request as it is
            return
        # They were listed after the governor so that it stores no personal data, and so run inside it too.
        self.send = last
        for hook in reversed(redactors):
            self.send = functools.partial(hook, handler=self.send)

    @property
    def agent(self) -> str | None:
        """The name that the agent gives its messages."""
        return _compat.agent_of(self._last)

    def around(self, step: Handler) -> Handler:
        """Returns a handler that runs the later middleware, and then `step` in the model's place."""
        return step if self.send is self._handler else _compat.ending_in(self._handler, step)

    def is_retry(self) -> bool:
        """Counts an attempt. Later middleware that asks again did not want the first answer."""
        self._attempts += 1
        return self._attempts > 1
