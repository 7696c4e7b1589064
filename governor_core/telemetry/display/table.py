"""A table that any renderer can display, and the formatting of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

Cell: TypeAlias = str | int | float | None

_MAX_TEXT = 300


@dataclass(frozen=True)
class Table:
    """A titled table. Any text in it may come from a user or a model, so renderers must escape it.

    Attributes:
        bar: The column that is also drawn as a bar.
        note: Text that is shown under the table, or instead of it if there are no rows.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    bar: str | None = None
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)

    def shares(self) -> list[float]:
        """Returns the length of each row's bar, from 0 to 1."""
        column = self.columns.index(self.bar)
        sizes = [cell if isinstance(cell := row[column], int | float) else 0 for row in self.rows]
        longest = max(sizes, default=0)
        return [max(0.0, size / longest) if longest > 0 else 0.0 for size in sizes]


def text_of(cell: Cell) -> str:
    """Formats a cell as short, printable text."""
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return printable(cell if len(cell) <= _MAX_TEXT else cell[:_MAX_TEXT] + "...")
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.3f}" if abs(cell) < 10 else f"{cell:,.1f}"


def printable(text: str) -> str:
    """Escapes line breaks, terminal control codes and text direction characters."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
