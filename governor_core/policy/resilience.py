"""What a user declares about how a tool is run: retries, a breaker and batches."""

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
        attempts: The most tries, counting the first.
        backoff: The longest first wait. Each is random, and its limit doubles. `Retry-After` is the least.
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
    """Refuses a tool's calls at once while it is down.

    Args:
        failures: How many calls in a row must fail in transport for it to open.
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
        function: Stands in for the tool's own. It takes a list of each call's arguments, and returns a list
            of their results in the same order. An exception in that list fails its call alone.
        window: How long a batch waits for another call to join it.
        max_size: The most calls in one batch.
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
