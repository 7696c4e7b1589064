"""The `Pipeline` class: an ordered list of named steps, which can be changed while it is in use."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Self, TypeVar

from governor_core._util import forks, validate
from governor_core._util.interrupts import new_lock
from governor_core.inbound.bots import bot_loop_guard
from governor_core.inbound.classifier import injection_llm
from governor_core.inbound.confirm import two_phase_confirm
from governor_core.inbound.guardrail import io_guardrail
from governor_core.inbound.human import human_gate
from governor_core.inbound.injection import injection_guard
from governor_core.inbound.interrupt import prequeue_interrupt
from governor_core.inbound.profiles import ProfileSelector, mcp_profile
from governor_core.inbound.rewrite import pre_dispatch_rewrite
from governor_core.inbound.step import Gate, Guard, Step, Transform

T = TypeVar("T")

_DEFAULTS: tuple[Callable[[], Step], ...] = (
    io_guardrail,
    human_gate,
    injection_guard,
    injection_llm,
    bot_loop_guard,
    two_phase_confirm,
    prequeue_interrupt,
    mcp_profile,
    pre_dispatch_rewrite,
)


class Pipeline:
    """The steps that run, in order, on each user message.

    Changing the pipeline does not affect a message that is already going through it.
    """

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        if not isinstance(steps, Iterable):
            raise TypeError(f"steps must be a list; got a {type(steps).__name__}")
        self._steps = _validate_steps(steps)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    @classmethod
    def default(cls, *configured: Step) -> Self:
        """Returns a pipeline of the nine built-in steps. Each step given replaces the one with its name."""
        pipeline = cls(make() for make in _DEFAULTS)
        for step in _validate_steps(configured):
            pipeline.replace(step.name, step)
        return pipeline

    @property
    def steps(self) -> tuple[Step, ...]:
        """The pipeline's current steps, in order."""
        return self._steps

    @property
    def names(self) -> list[str]:
        """The names of the steps, in order."""
        return [step.name for step in self._steps]

    def append(self, step: Step) -> None:
        """Adds a step at the end."""
        with self._lock:
            self._steps = _validate_steps([*self._steps, step])

    def insert_before(self, name: str, step: Step) -> None:
        """Adds a step before the step called `name`."""
        self._splice(name, lambda named: [step, named])

    def insert_after(self, name: str, step: Step) -> None:
        """Adds a step after the step called `name`."""
        self._splice(name, lambda named: [named, step])

    def replace(self, name: str, step: Step) -> None:
        """Replaces the step called `name`."""
        self._splice(name, lambda named: [step])

    def remove(self, name: str) -> None:
        """Removes the step called `name`."""
        self._splice(name, lambda named: [])

    def __getitem__(self, name: str) -> Step:
        steps = self._steps
        return steps[_index_of(name, steps)]

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        listed = [step.name + " (disabled)" * (step.enabled is False) for step in self._steps]
        return f"Pipeline({', '.join(listed)})"

    def _has_profiles(self) -> bool:
        return self._builtin(ProfileSelector) is not None

    def _builtin(self, kind: type[T]) -> T | None:
        """Returns the implementation of an enabled built-in step, for the stages that share its state."""
        for step in self._steps:
            if isinstance(step.function, kind) and step.enabled is not False:
                return step.function
        return None

    def _splice(self, name: str, replacement: Callable[[Step], list[Step]]) -> None:
        """Replaces the step called `name` with the steps that `replacement` returns for it."""
        with self._lock:
            steps, at = self._steps, _index_of(name, self._steps)
            self._steps = _validate_steps([*steps[:at], *replacement(steps[at]), *steps[at + 1 :]])


def _index_of(name: str, steps: tuple[Step, ...]) -> int:
    names = [step.name for step in steps]
    if name not in names:
        raise LookupError(f"the pipeline has no step named {name!r}.{validate.suggestion(name, names)}")
    return names.index(name)


def _validate_steps(given: Iterable[Step]) -> tuple[Step, ...]:
    """Returns the steps as a tuple, after checking their types and that their names are unique."""
    steps = tuple(given)
    for step in steps:
        if not isinstance(step, Guard | Transform | Gate):
            raise TypeError(
                f"each step must be a Guard, a Transform or a Gate, as Guard('name', function); got {step!r}"
            )
    for name, times in Counter(step.name for step in steps).items():
        if times > 1:
            raise ValueError(f"two steps are named {name!r}; rename one")
    return steps
