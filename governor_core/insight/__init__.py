"""Measures what a governor saves and whether its hits are right, from traces, a store or OpenTelemetry."""

from governor_core.insight.advice import advise
from governor_core.insight.bill.figures import Bill, Cause
from governor_core.insight.instrumenting import instrument
from governor_core.insight.reporting import Report, report
from governor_core.insight.review import Moment
from governor_core.insight.simulation import Savings, Simulation, simulate
from governor_core.insight.stale import StaleHit
from governor_core.insight.traces.call import TraceError
from governor_core.insight.traces.transcripts import transcripts

__all__ = [
    "Bill",
    "Cause",
    "Moment",
    "Report",
    "Savings",
    "Simulation",
    "StaleHit",
    "TraceError",
    "advise",
    "instrument",
    "report",
    "simulate",
    "transcripts",
]
