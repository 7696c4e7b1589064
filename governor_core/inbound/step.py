"""The three kinds of pipeline step: `Guard`, `Transform` and `Gate`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

from governor_core._util import validate
from governor_core._util.runtime import Work
from governor_core._util.validate import Duration
from governor_core.chain.conversation import ConversationState
from governor_core.inbound.message import DROP, Block, Drop, InboundMessage

Verdict: TypeAlias = str | Block | Drop | None
Function: TypeAlias = Callable[[InboundMessage], Any]
Enabled: TypeAlias = bool | Callable[[InboundMessage], object]


class Builtin:
    """A built-in step's function, which also receives the conversation's state and blocks no event loop."""

    def __init__(self, function: Callable[[InboundMessage, ConversationState], Work[Verdict]]) -> None:
        self.function = function

    def __call__(self, message: InboundMessage) -> None:
        raise TypeError("this step runs only in a pipeline")


@dataclass(frozen=True, init=False)
class Step:
    """The base class of `Guard`, `Transform` and `Gate`.

    Args:
        function: A plain or async function that takes an `InboundMessage`.
        enabled: Whether the step runs: a bool, or a quick plain function of the message or of no arguments.
        timeout: How long the function may take.
        fail_open: Lets a message pass if the function raises, times out or returns the wrong type.
    """

    name: str
    function: Function
    enabled: Enabled
    timeout: float | None
    fail_open: bool
    expects: ClassVar[str]

    def __init__(
        self,
        name: str,
        function: Function,
        *,
        enabled: Enabled = True,
        timeout: Duration | None = None,
        fail_open: bool = False,
    ) -> None:
        name = validate.text("a step's name", name)
        validate.function(f"the function of {name!r}", function, "the message")
        if not isinstance(enabled, bool):
            validate.plain_function(f"enabled= of {name!r}", enabled, "the message, or True or False")
            enabled = enabled if _takes_an_argument(enabled) else _without_the_message(enabled)
        vars(self).update(
            name=name,
            function=function,
            enabled=enabled,
            timeout=None if timeout is None else validate.seconds("timeout", timeout, zero=False),
            fail_open=validate.flag("fail_open", fail_open),
        )

    def but(self, **changes: Any) -> Self:
        """Returns a copy of this step with a different `name`, `enabled`, `timeout` or `fail_open`."""
        return type(self)(**{**vars(self), **changes})

    def _verdict_from(self, returned: object) -> Verdict:
        """Converts the function's result to new text, a block, a drop, or None to continue.

        Raises `TypeError` if this kind of step may not return that value.
        """
        if isinstance(returned, Block) or returned is DROP:
            return returned
        raise TypeError(f"it returned a {type(returned).__name__}, and must return {self.expects}")


class Guard(Step):
    """A step whose function returns a reply to block the message, or None to let it pass."""

    expects = "a reply or None"

    def _verdict_from(self, returned: object) -> Verdict:
        if isinstance(returned, str):
            return Block(returned)
        return None if returned is None else super()._verdict_from(returned)


class Transform(Step):
    """A step whose function returns the text to continue with, `Block(reply)`, or `DROP`."""

    expects = "text, Block(reply) or DROP"

    def _verdict_from(self, returned: object) -> Verdict:
        return returned if isinstance(returned, str) else super()._verdict_from(returned)


class Gate(Step):
    """A step that runs for its side effects and never blocks the message. If it fails, that is logged."""

    def _verdict_from(self, returned: object) -> Verdict:
        return None


def _takes_an_argument(function: Callable[..., object]) -> bool:
    try:
        return bool(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return True


def _without_the_message(flag: Callable[..., object]) -> Callable[[InboundMessage], object]:
    return lambda message: flag()
