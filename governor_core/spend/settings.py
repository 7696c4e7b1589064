"""The settings of a spend limit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.spend.prices import dollars

Per: TypeAlias = Literal["turn", "session", "user", "everyone"]

DAY = 86400.0


@dataclass(frozen=True, slots=True, kw_only=True)
class SpendLimit:
    """Ends a run before its next model call, once any of the given amounts has been spent.

    Attributes:
        usd: US dollars. Every model then needs a price.
        tokens: Input and output tokens together, including cached ones.
        model_calls: Calls that were sent to a model, including those that failed.
        per: What is added up: one `"turn"`, one `"session"`, one `"user"`, or `"everyone"`. All but a turn
            are added up across the workers that share a store.
        window: For `"user"` and `"everyone"`, how long spending counts, in seconds. The default is a day.
    """

    usd: float | None = None
    tokens: int | None = None
    model_calls: int | None = None
    per: Per = "session"
    window: Duration | None = None

    def __post_init__(self) -> None:
        if self.usd is None and self.tokens is None and self.model_calls is None:
            raise TypeError("SpendLimit needs usd=, tokens= or model_calls=, as in SpendLimit(usd=0.50)")
        if self.usd is not None and not dollars("SpendLimit(usd=)", self.usd):
            raise ValueError("SpendLimit(usd=) must be more than 0")
        for name in ("tokens", "model_calls"):
            if (value := getattr(self, name)) is not None:
                validate.count(f"SpendLimit({name}=)", value)
        validate.choice("SpendLimit(per=)", self.per, get_args(Per))
        if self.window is not None and self.seconds is None:
            raise ValueError(f"SpendLimit(window=) goes with per='user' or per='everyone', not {self.per!r}")
        if self.seconds is not None and self.seconds < 1:
            raise ValueError(f"SpendLimit(window=) must be a second or more; got {self.window!r}")

    @property
    def seconds(self) -> float | None:
        """The window in seconds, or None for a turn or a session, which have none."""
        if self.per in ("turn", "session"):
            return None
        return (
            DAY if self.window is None else validate.seconds("SpendLimit(window=)", self.window, zero=False)
        )


def checked_limits(given: object) -> tuple[SpendLimit, ...]:
    """Validates `Governor(limits=)`, which is one limit, several, or None."""
    limits = () if given is None else tuple(given) if isinstance(given, Iterable) else (given,)
    if isinstance(given, dict) or not all(isinstance(each, SpendLimit) for each in limits):
        raise TypeError(f"limits must be a list such as [SpendLimit(usd=0.50, per='session')]; got {given!r}")
    return limits
