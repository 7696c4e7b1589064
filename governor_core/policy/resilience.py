"""The options for how a tool is run: retries, a circuit breaker and batching."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from governor_core._util import validate
from governor_core._util.validate import Duration

BulkFunction: TypeAlias = Callable[[list[dict[str, Any]]], Sequence[Any] | Awaitable[Sequence[Any]]]


@dataclass(frozen=True, init=False)
class Retry:
    """Tries a call again after a transient failure, such as a timeout, a lost connection, a 429 or a 503.

    Args:
        attempts: The maximum number of tries, including the first.
        backoff: The limit on the first wait. Each wait is random, and the limit doubles after each try.
            A `Retry-After` header sets the minimum.
        within: No try begins later than this after the first.
    """

    attempts: int
    backoff: float
    within: float

    def __init__(self, *, attempts: int = 3, backoff: Duration = 0.5, within: Duration = 30) -> None:
        vars(self).update(
            attempts=validate.count("Retry(attempts=)", attempts),
            backoff=validate.seconds("Retry(backoff=)", backoff),
            within=validate.seconds("Retry(within=)", within, zero=False),
        )


@dataclass(frozen=True, init=False)
class Breaker:
    """A circuit breaker, which refuses a tool's calls at once while the tool is down.

    Args:
        failures: How many consecutive transport failures open the breaker.
        cooldown: How long it then stays open, before one call is let through as a probe.
        equivalents: Tools that do the same job. The model is told of those that are healthy.
    """

    failures: int
    cooldown: float
    equivalents: tuple[str, ...]

    def __init__(
        self, *, failures: int = 5, cooldown: Duration = 30, equivalents: str | Iterable[str] = ()
    ) -> None:
        vars(self).update(
            failures=validate.count("Breaker(failures=)", failures),
            cooldown=validate.seconds("Breaker(cooldown=)", cooldown, zero=False),
            equivalents=validate.texts("Breaker(equivalents=)", equivalents),
        )


@dataclass(frozen=True, init=False)
class Batch:
    """Sends the concurrent calls of a read that miss the cache as one bulk call.

    Args:
        function: Is called instead of the tool. It takes a list of each call's arguments, and returns a list
            of their results in the same order. An exception in that list fails only its own call.
        window: How long a batch waits for another call to join it.
        max_size: The maximum number of calls in one batch.
    """

    function: BulkFunction
    window: float
    max_size: int

    def __init__(self, function: BulkFunction, *, window: Duration = 0.02, max_size: int = 100) -> None:
        validate.function("Batch's function", function, "a list of the calls' arguments")
        vars(self).update(
            function=function,
            window=validate.seconds("Batch(window=)", window),
            max_size=validate.count("Batch(max_size=)", max_size),
        )
