"""What the application asks, and tells, about how well its tools work."""

from typing import Literal

from governor_core._util import validate
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync
from governor_core._util.validate import Duration
from governor_core.engine.engine import Engine
from governor_core.policy import blame, health_keys
from governor_core.policy.blame import Fault
from governor_core.policy.tool import Tool
from governor_core.quality import findings
from governor_core.quality.counts import HealthCounts, sanitise_error
from governor_core.quality.findings import (
    MIN_CALLS,
    PROBLEMATIC_BELOW,
    HealthReport,
    HealthSummary,
    RecentError,
    Recommendation,
    ToolHealth,
)

__all__ = ["Fault", "Health", "HealthReport", "HealthSummary", "RecentError", "Recommendation", "ToolHealth"]


class Health:
    """The record of each tool's real executions, as `Governor.health`.

    A tool is named by its key, `backend:server:name`, or by `server:name` or `name` if only one fits.
    The queries hold all processes' counts, and raise `StoreError` if the store cannot be reached.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._tracker = engine.services.tracker

    def record(
        self,
        tool: str,
        outcome: Literal["success", "failure", "mistake"],
        *,
        seconds: Duration | None = None,
        error: str | BaseException | None = None,
    ) -> None:
        """Counts an execution that did not pass through the governor. A `"mistake"` is the model's."""
        tool = validate.text("tool", tool)
        validate.choice("outcome", outcome, ("success", "failure", "mistake"))
        took = None if seconds is None else validate.seconds("seconds", seconds)
        if error is not None and outcome == "success":
            raise ValueError("a success has no error; record it as a 'failure' or a 'mistake'")
        fault = {"success": None, "mistake": Fault.MODEL, "failure": Fault.TOOL}[outcome]
        if fault is Fault.TOOL and blame.fault_of(error, {}) is Fault.TRANSPORT:
            fault = Fault.TRANSPORT
        message = None if error is None else sanitise_error(blame.text_of(error))
        self._tracker.count(self._tracker.resolve(tool) or self._new_key(tool), fault, took, message)

    def of(self, tool: str) -> ToolHealth:
        """One tool's record. Raises `LookupError` if it has none, or if the name fits several."""
        return run_sync(self._of(BLOCKING, tool))

    async def aof(self, tool: str) -> ToolHealth:
        """`of` for async code."""
        return await self._of(ASYNC, tool)

    def summary(self) -> HealthSummary:
        """All the records, added up."""
        return findings.summary_of(*run_sync(self._read(BLOCKING)))

    async def asummary(self) -> HealthSummary:
        """`summary` for async code."""
        return findings.summary_of(*await self._read(ASYNC))

    def best(
        self, count: int = 10, *, backend: str | None = None, min_calls: int = MIN_CALLS
    ) -> list[ToolHealth]:
        """The tools with the highest recent success rate, and among equals the most calls."""
        return run_sync(self._best(BLOCKING, count, backend, min_calls))

    async def abest(
        self, count: int = 10, *, backend: str | None = None, min_calls: int = MIN_CALLS
    ) -> list[ToolHealth]:
        """`best` for async code."""
        return await self._best(ASYNC, count, backend, min_calls)

    def problematic(
        self, *, below: float = PROBLEMATIC_BELOW, min_calls: int = MIN_CALLS
    ) -> list[ToolHealth]:
        """The tools whose recent success rate is under `below`, worst first."""
        return run_sync(self._problematic(BLOCKING, below, min_calls))

    async def aproblematic(
        self, *, below: float = PROBLEMATIC_BELOW, min_calls: int = MIN_CALLS
    ) -> list[ToolHealth]:
        """`problematic` for async code."""
        return await self._problematic(ASYNC, below, min_calls)

    def report(self) -> HealthReport:
        """A summary, a breakdown by backend and server, recommendations, and every record."""
        return findings.report_of(*run_sync(self._read(BLOCKING)))

    async def areport(self) -> HealthReport:
        """`report` for async code."""
        return findings.report_of(*await self._read(ASYNC))

    def reset(self, tool: str | None = None) -> None:
        """Drops a tool's record, or all, and closes its breaker in this process."""
        run_sync(self._reset(BLOCKING, tool))

    async def areset(self, tool: str | None = None) -> None:
        """`reset` for async code."""
        await self._reset(ASYNC, tool)

    def _new_key(self, name: str) -> str:
        if ":" in name:
            return health_keys.completed(name)
        return health_keys.key_of(Tool(name), self._engine.services.declarations.fixed_policy(Tool(name)))

    async def _read(self, runtime: Runtime, tool: str | None = None) -> tuple[dict[str, HealthCounts], float]:
        return await self._engine.services.client.in_thread(
            runtime, self._tracker.read_counts, tool
        ), self._engine.services.clock()

    async def _of(self, runtime: Runtime, tool: str) -> ToolHealth:
        found = findings.health_of_each(*await self._read(runtime, validate.text("tool", tool)))
        if not found:
            raise LookupError(
                f"{tool!r} has no record.{validate.suggestion(tool, self._tracker.known_names())}"
            )
        return found[0]

    async def _best(
        self, runtime: Runtime, count: int, backend: str | None, min_calls: int
    ) -> list[ToolHealth]:
        backend = None if backend is None else validate.text("backend", backend)
        count, min_calls = validate.count("count", count), validate.count("min_calls", min_calls)
        return findings.best(findings.health_of_each(*await self._read(runtime)), backend, min_calls)[:count]

    async def _problematic(self, runtime: Runtime, below: float, min_calls: int) -> list[ToolHealth]:
        below, min_calls = validate.fraction("below", below), validate.count("min_calls", min_calls)
        return findings.problematic(findings.health_of_each(*await self._read(runtime)), below, min_calls)

    async def _reset(self, runtime: Runtime, tool: str | None) -> None:
        tool = None if tool is None else validate.text("tool", tool)
        self._engine.capabilities.breakers.close(
            await self._engine.services.client.in_thread(runtime, self._tracker.reset, tool)
        )
