"""Adds up the model calls of traces, in bounded memory, as their tool calls are played."""

import bisect
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from governor_core.chain.route import MAX_NAME
from governor_core.insight.bill import advice, pricing
from governor_core.insight.bill.figures import Bill, Cause
from governor_core.insight.bill.logged_steps import LoggedSteps
from governor_core.insight.bill.read_ahead import ReadAheadEstimate
from governor_core.insight.bill.recorded_steps import RecordedSteps
from governor_core.insight.bill.steps import TracedStep
from governor_core.insight.player import Player
from governor_core.insight.traces.call import TracedCall
from governor_core.insight.traces.conversations import Conversation
from governor_core.spend.prices import MAX_MODEL_NAME, Price
from governor_core.telemetry.counters import MAX_TOOLS, OTHER, UNKNOWN_MODEL

_MAX_MODELS = 200
_MAX_SUBJECTS = 12
_COMPACTED_SHARE = 0.95
_PREFIXES = ("uncached_prefix", "broken_prefix")
_HOUR, _SIZE_STEP = 3600, 1000


@dataclass(slots=True)
class _Sum:
    """Some calls' total. `usd` stays None until one of them has a price."""

    usd: float | None = None
    tokens: int = 0
    seconds: float = 0.0
    calls: int = 0

    def add(self, usd: float | None, tokens: int, seconds: float, calls: int = 1) -> None:
        self.usd = self.usd if usd is None else (self.usd or 0.0) + usd
        self.tokens += tokens
        self.seconds += seconds
        self.calls += calls


@dataclass(slots=True)
class _Model:
    total: _Sum = field(default_factory=_Sum)
    unpriced: _Sum = field(default_factory=_Sum)
    estimated_calls: int = 0
    causes: defaultdict[str, _Sum] = field(default_factory=lambda: defaultdict(_Sum))

    def worthwhile(self) -> dict[str, _Sum]:
        """Returns the causes that save something. Writing a cache that is seldom read can cost more."""
        causes = dict(self.causes)
        if (causes.get("uncached_prefix", _Sum()).usd or 0) < 0:
            loss, broken = causes.pop("uncached_prefix"), causes.pop("broken_prefix", _Sum())
            causes["broken_prefix"] = _total([broken, _Sum(loss.usd, loss.tokens)])
        return {name: each for name, each in causes.items() if (each.usd or 0) >= 0 and each.calls}


class Totals:
    """Accumulates a bill from the calls, events and logged messages of traces."""

    def __init__(self, player: Player) -> None:
        self._subjects: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._recorded = RecordedSteps(self._subjects["compaction"], self._add_recorded_step)
        declarations = player.governor._engine.services.declarations
        read_ahead = ReadAheadEstimate(player.read_ahead, declarations) if player.read_ahead else None
        self._logged = LoggedSteps(
            self._subjects["compaction"], lambda asked: player.is_read(asked.tool, asked.args), read_ahead
        )
        self._prices = player.prices
        self._price = functools.lru_cache(1024)(self._find_price)
        self._models: defaultdict[str, _Model] = defaultdict(_Model)
        self._tool_seconds = 0.0
        self._tool_hits = _Sum()
        self._assumed: set[str] = set()

    def add_call(self, call: TracedCall, status: str | None) -> None:
        """Adds a tool call or a recorded event. `status` is what the policy would do with the call."""
        would_stop = status == "stopped" and call.ran
        if call.is_call and call.ran:
            self._tool_seconds += call.seconds or 0.0
            if status == "cached":
                self._tool_hits.add(None, 0, call.seconds or 0.0)
                tools, name = self._subjects["tool_cache"], call.tool[:MAX_NAME]
                if name in tools or len(tools) < MAX_TOOLS:
                    tools[name] += 1
        if call.recorded is None:
            if would_stop:
                self._logged.stopped[call.conversation, call.id or ""] = None
        else:
            self._recorded.take(call, call.recorded, would_stop)

    def add_logged(self, value: dict[str, Any], conversation: Conversation, is_record: bool) -> int:
        """Adds the model calls in a log's record or message, and returns their number."""
        steps = list((self._logged.in_record if is_record else self._logged.in_message)(value, conversation))
        for step in steps:
            self._add_step(step)
        return len(steps)

    def bill(self) -> Bill:
        self._recorded.flush()
        by_model = {name: each.worthwhile() for name, each in self._models.items()}
        sums = {
            name: _total(causes[name] for causes in by_model.values() if name in causes)
            for name in advice.CAUSES
        }
        sums["tool_cache"] = self._tool_hits
        causes = [self._cause(name, each) for name, each in sums.items() if each.calls]
        causes.sort(key=lambda cause: (-(cause.usd or 0), -cause.tokens))
        models = {name: Bill(**_figures([each], by_model[name])) for name, each in self._models.items()}
        figures = _figures(list(self._models.values()), sums)
        figures["seconds"] += self._tool_seconds
        names = {cause.name for cause in causes}
        applies = {
            "always": names - {"tool_cache"},
            "order": len(names - {"tool_cache"}) > 1,
            "prices": figures["usd"] is not None,
            "estimated": figures["estimated_calls"],
            "prefix": names.intersection(_PREFIXES),
            "results": names & {"compaction", "repeats"},
            "loops": "loops" in names,
            "wait": figures["seconds"] and models,
        }
        return Bill(
            **figures,
            models=dict(sorted(models.items(), key=lambda item: (-(item[1].usd or 0), -item[1].tokens))),
            causes=tuple(causes),
            assumptions=advice.assumptions(self._assumed | {name for name in applies if applies[name]}),
        )

    def _add_recorded_step(self, step: TracedStep) -> None:
        self._assumed.add("recording")
        self._add_step(step)

    def _add_step(self, step: TracedStep) -> None:
        name = (step.model or UNKNOWN_MODEL)[:MAX_MODEL_NAME]
        model = self._models[name if name in self._models or len(self._models) < _MAX_MODELS else OTHER]
        seconds, tokens, found = step.seconds or 0.0, 0, pricing.Priced(step.usd, [])
        if (usage := step.usage) is not None:
            tokens = usage.input_tokens + usage.output_tokens
            # Rounded, so that lookups repeat. Prices change by the hour at most, and at round sizes.
            at, size = step.at and step.at // _HOUR * _HOUR, -(-usage.input_tokens // _SIZE_STEP) * _SIZE_STEP
            found = pricing.priced(step, usage, self._price(step.model, at, size))
        model.total.add(found.usd, tokens, seconds)
        model.estimated_calls += step.is_estimated
        if found.usd is None:
            model.unpriced.add(None, tokens, seconds)
        if found.assumes_cache:
            self._assumed.add("assumes_cache")
        for share in found.shares:
            is_cost = share.cause == "read_ahead" and not step.skipped_by
            model.causes[share.cause].add(
                share.usd, share.tokens, seconds if step.skipped_by else 0.0, int(not is_cost)
            )
            if share.cause == "broken_prefix" and step.changed_part:
                self._subjects[share.cause][step.changed_part] += share.tokens

    def _find_price(self, model: str | None, at: float | None, input_tokens: int) -> Price | None:
        return self._prices.of(model, at=at, input_tokens=input_tokens)

    def _cause(self, name: str, total: _Sum) -> Cause:
        ranked, count = self._subjects[name].most_common(), _MAX_SUBJECTS
        if name == "compaction":
            running = itertools.accumulate(size for _, size in ranked)
            count = bisect.bisect_left(list(running), self._subjects[name].total() * _COMPACTED_SHARE) + 1
        subjects = tuple(each for each, _ in ranked[:count])
        python, policy = advice.change_for(name, subjects)
        return Cause(
            name=name,
            usd=total.usd,
            tokens=total.tokens,
            seconds=total.seconds,
            calls=total.calls,
            subjects=subjects,
            python=python,
            policy=policy,
        )


def _total(sums: Iterable[_Sum]) -> _Sum:
    total = _Sum()
    for each in sums:
        total.add(each.usd, each.tokens, each.seconds, each.calls)
    return total


def _figures(models: list[_Model], causes: dict[str, _Sum]) -> dict[str, Any]:
    total, unpriced = _total(each.total for each in models), _total(each.unpriced for each in models)
    saved = _total(causes.values())
    removed = sum(each.tokens for name, each in causes.items() if name not in _PREFIXES)
    return {
        "model_calls": total.calls,
        "usd": total.usd,
        "usd_after": None if total.usd is None else max(0.0, total.usd - (saved.usd or 0.0)),
        "tokens": total.tokens,
        "tokens_after": total.tokens - removed,
        "estimated_calls": sum(each.estimated_calls for each in models),
        "unpriced_calls": unpriced.calls,
        "unpriced_tokens": unpriced.tokens,
        "seconds": total.seconds,
        "seconds_saved": saved.seconds,
    }
