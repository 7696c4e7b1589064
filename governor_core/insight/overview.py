"""Puts a bill and its faults into the words and figures that open a report, for any renderer."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from governor_core.insight.bill.advice import CAUSES
from governor_core.insight.bill.figures import Bill, Cause
from governor_core.insight.stale import StaleHit
from governor_core.spend import prices
from governor_core.telemetry.display.table import Cell, Table

MAX_STALE_SHOWN = 20

_MAX_NAMES = 3
_PREFIXES = ("uncached_prefix", "broken_prefix")


class Headline(NamedTuple):
    """The answer to one opening question. `tone` is `"good"`, `"bad"` or empty."""

    question: str
    figure: str
    detail: str
    tone: str = ""


class Faults(NamedTuple):
    """The tool calls of the traffic, how many hits could be checked, and what went wrong."""

    calls: int
    hits: int
    checked: int
    stale: int
    loops: int
    wrongly_stopped: int = 0
    unsettled: int = 0
    failures: int = 0
    wrong_replays: int = 0


@dataclass(frozen=True)
class Overview:
    """All that a report shows. Its text may come from a user or a model, so renderers must escape it."""

    title: str
    subtitle: str
    bill: Bill
    faults: Faults
    stale_hits: Sequence[StaleHit]
    tables: Sequence[Table]
    source: str = ""

    @property
    def in_dollars(self) -> bool:
        """Whether savings are shown in dollars. Otherwise they are in tokens."""
        with_tokens = [cause for cause in self.bill.causes if cause.tokens]
        return self.bill.usd is not None and (not with_tokens or any(each.usd for each in with_tokens))

    def headlines(self) -> list[Headline]:
        after = self._cost_after() if self.bill.model_calls else self._tool_calls()
        return [self._cost(), after, self._wait(), self._wrong()]

    def saving(self, cause: Cause) -> str:
        """Describes what a cause saves, in the best unit that is known."""
        if cause.name == "tool_cache":
            return counted(cause.calls, "tool call") + (
                f", {duration(cause.seconds)}" if cause.seconds else ""
            )
        if cause.usd is not None and self.bill.usd:
            return f"{money(cause.usd)} ({percent(cause.usd / self.bill.usd)})"
        return f"{amount(cause.tokens)} tokens" + " at the cached rate" * (cause.name in _PREFIXES)

    def stale_note(self) -> str:
        shown = min(len(self.stale_hits), MAX_STALE_SHOWN)
        note = "A line with - was served, and a line with + is what the tool really returned."
        return note + (
            f" These are the first {shown} of {self.faults.stale:,}." * (self.faults.stale > shown)
        )

    def _cost(self) -> Headline:
        bill, question = self.bill, "What it cost"
        if not bill.model_calls:
            return Headline(
                question, "Not known", "There is no model call here. Recordings and logs have them."
            )
        detail = f"{counted(bill.model_calls, 'model call')}"
        detail += f" and {amount(bill.tokens)} tokens." if bill.tokens else ", which reported no usage."
        if bill.estimated_calls:
            detail += f" The tokens of {counted(bill.estimated_calls, 'call')} are an estimate."
        if bill.unpriced_calls and bill.tokens:
            names = [name for name, each in bill.models.items() if each.unpriced_calls]
            lacking = "price" if bill.unpriced_tokens else "usage"
            detail += f" No {lacking} is known for {counted(bill.unpriced_calls, 'call')}"
            detail += f" ({amount(bill.unpriced_tokens)} tokens)" if bill.unpriced_tokens else ""
            detail += f" of {', '.join(names[:_MAX_NAMES])}{' and others' * (len(names) > _MAX_NAMES)}."
            if bill.unpriced_tokens:
                verb = "Add" if prices.has_published_prices() else "Install the extra prices, or add"
                detail += f" {verb} [prices] to the policy file."
        if bill.usd is not None:
            return Headline(question, self._qualified(money(bill.usd), is_partial=True), detail)
        return Headline(
            question, self._qualified(f"{amount(bill.tokens)} tokens") if bill.tokens else "Not known", detail
        )

    def _cost_after(self) -> Headline:
        bill, question = self.bill, "What it would cost"
        if not bill.tokens or bill.tokens_after is None:
            return Headline(question, "Not known", "It needs a recording or a log with the calls' usage.")
        changes = sum(cause.name != "tool_cache" for cause in bill.causes)
        if not changes:
            return Headline(question, "The same", "No way to save was found in this traffic.")
        how = f"with the {counted(changes, 'change')} below." if changes > 1 else "with the change below."
        if self.in_dollars and bill.usd and bill.usd_after is not None:
            less = percent(1 - bill.usd_after / bill.usd)
            return Headline(
                question,
                self._qualified(money(bill.usd_after), is_partial=True),
                f"{less} less, {how}",
                "good",
            )
        detail = f"{percent(1 - bill.tokens_after / bill.tokens)} fewer, {how}"
        if cached := sum(cause.tokens for cause in bill.causes if cause.name in _PREFIXES):
            detail = (detail if bill.tokens_after < bill.tokens else "") + (
                f" {amount(cached)} more of them would be read from the provider's cache, at a lower price."
            )
        return Headline(
            question, self._qualified(f"{amount(bill.tokens_after)} tokens"), detail.strip(), "good"
        )

    def _tool_calls(self) -> Headline:
        question, faults = "Tool calls saved", self.faults
        if not faults.hits:
            return Headline(question, "None", f"No result was reused in {counted(faults.calls, 'call')}.")
        detail = f"{faults.hits:,} of {counted(faults.calls, 'call')} reuse a result."
        return Headline(question, percent(faults.hits / max(faults.calls, faults.hits)), detail, "good")

    def _qualified(self, figure: str, is_partial: bool = False) -> str:
        if is_partial and self.bill.unpriced_calls:
            figure += " + unpriced"
        return f"about {figure}" if self.bill.estimated_calls else figure

    def _wait(self) -> Headline:
        bill, question = self.bill, "How much of the wait goes"
        if not bill.seconds:
            return Headline(question, "Not known", "No call here has a time.")
        total = f"{duration(bill.seconds)} that the timed calls took"
        if bill.tokens_after is None:
            return Headline(question, "Not known", f"It needs a trace of the {total}.")
        if not bill.seconds_saved:
            return Headline(question, "None", f"No call would be skipped in the {total}.")
        share = percent(bill.seconds_saved / bill.seconds)
        return Headline(question, share, f"{duration(bill.seconds_saved)} of the {total}.", "good")

    def _wrong(self) -> Headline:
        faults, question = self.faults, "Was anything wrong"
        found = [
            counted(count, name)
            for count, name in (
                (faults.stale, "stale hit"),
                (faults.wrong_replays, "differing replay"),
                (faults.wrongly_stopped, "wrongly stopped call"),
                (faults.unsettled, "unsettled write"),
                (faults.loops, "loop"),
            )
            if count
        ]
        if not faults.hits and not faults.checked:
            checks = "No tool result was reused, so none could be stale."
        elif faults.checked >= faults.hits:
            checks = f"{counted(faults.checked, 'hit')} could be checked against a fresh result."
        else:
            checks = (
                f"{faults.hits - faults.checked:,} of {counted(faults.hits, 'hit')} could not be checked."
            )
        if faults.failures:
            checks += f" {counted(faults.failures, 'tool call')} failed."
        if not found:
            return Headline(question, "No stale hit or loop" if faults.failures else "Nothing found", checks)
        others = f"Also {', '.join(found[1:])}. " if found[1:] else ""
        return Headline(question, found[0], others + checks, "bad")


def explanation(cause: Cause) -> str:
    return CAUSES[cause.name].explanation.format(subjects=", ".join(cause.subjects))


def models_table(bill: Bill) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            each.model_calls,
            each.tokens or None,
            "no price" if each.usd is None else money(each.usd),
            None if each.usd_after is None else money(each.usd_after),
            each.estimated_calls,
        ]
        for name, each in bill.models.items()
    ]
    return Table("Models", ["Model", "Calls", "Tokens", "Cost", "Would cost", "Estimated calls"], rows)


def without_blanks(tables: Iterable[Table]) -> list[Table]:
    """Drops empty tables, and the columns that hold nothing but zeros."""
    kept = []
    for table in filter(lambda each: each.rows or each.note, tables):
        used = [at for at in range(len(table.columns)) if any(row[at] for row in table.rows)]
        columns = [table.columns[at] for at in used]
        rows = [[row[at] for at in used] for row in table.rows]
        bar = table.bar if table.bar in columns else None
        kept.append(dataclasses.replace(table, columns=columns, rows=rows, bar=bar))
    return kept


def folded(table: Table, *figures: str) -> Table:
    """Replaces the rows in which all these columns are zero by a note."""
    columns = [table.columns.index(name) for name in figures]
    rows = [row for row in table.rows if any(row[at] for at in columns)]
    rest = len(table.rows) - len(rows)
    note = f" {counted(rest, 'other tool')} had nothing to show here." if rest and rows else ""
    return dataclasses.replace(table, rows=rows, note=(table.note + note).strip())


def money(usd: float) -> str:
    if 0 < usd < 0.0001:
        return "under $0.0001"
    return f"${usd:,.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def amount(count: int) -> str:
    return f"{count / 1e6:,.1f} M" if count >= 1e6 else f"{count:,}"


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share < 0.1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return (
            f"{seconds:.1f} s"
            if seconds >= 1
            else f"{seconds * 1000:.0f} ms"
            if seconds >= 0.001
            else "under 1 ms"
        )
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
