"""Prints a report in a terminal."""

import textwrap
from typing import TextIO

from governor_core.insight.bill.advice import CAUSES
from governor_core.insight.overview import MAX_STALE_SHOWN, Overview, explanation
from governor_core.telemetry.display import terminal
from governor_core.telemetry.display.table import printable

_WIDTH = 100


def show(overview: Overview, out: TextIO) -> None:
    def say(text: str, indent: int = 0, wrap: bool = True) -> None:
        margin, text = " " * indent, printable(text)
        lines = textwrap.wrap(text, _WIDTH - indent, break_long_words=False) if wrap else [text]
        out.writelines(f"{margin}{line}\n" for line in lines)

    say(overview.title)
    say(overview.subtitle)
    for headline in overview.headlines():
        print(file=out)
        say(f"{headline.question}: {headline.figure}")
        say(headline.detail, 2)
    if overview.bill.causes:
        print("\nWhat to change", file=out)
    for number, cause in enumerate(overview.bill.causes, 1):
        say(f"{number}. {CAUSES[cause.name].title}: saves {overview.saving(cause)}", 2)
        say(explanation(cause), 5)
        say(f"Python:      {cause.python}", 5, wrap=False)
        for at, line in enumerate(cause.policy.split("\n") if cause.policy else ()):
            say(f"{'' if at else 'Policy file:':13}{line}", 5, wrap=False)
    if overview.stale_hits:
        print("\nStale hits", file=out)
        say(overview.stale_note(), 2)
    for hit in overview.stale_hits[:MAX_STALE_SHOWN]:
        say(", ".join(filter(None, [f"{hit.tool} at {hit.file}:{hit.line}", hit.session, hit.call])), 2)
        for line in hit.difference:
            say(line, 5, wrap=False)
        say(hit.explanation, 5)
    terminal.show(overview.tables, out)
    if overview.bill.assumptions:
        print("\nAssumptions", file=out)
    for sentence in overview.bill.assumptions:
        say(sentence, 2)
    if overview.source:
        print(file=out)
        say(overview.source, wrap=False)
