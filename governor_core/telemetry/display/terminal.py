"""Prints tables in a terminal, with rich if it is installed and otherwise as plain columns."""

import importlib.util
from collections.abc import Iterable
from typing import Literal, TextIO

from governor_core.telemetry.display.table import Table, text_of

_BAR_WIDTH = 10
_REDIRECTED_WIDTH = 200


def show(tables: Iterable[Table], out: TextIO) -> None:
    draw = _print_rich if importlib.util.find_spec("rich") else _print_plain
    for table in tables:
        print(f"\n{text_of(table.title)}", file=out)
        if table.rows:
            draw(table, out)
        if table.note or not table.rows:
            print(f"  {text_of(table.note or 'None.')}", file=out)


def _print_rich(table: Table, out: TextIO) -> None:
    from rich import box
    from rich.bar import Bar
    from rich.console import Console, RenderableType
    from rich.table import Table as RichTable
    from rich.text import Text

    console = Console(file=out, width=None if out.isatty() else _REDIRECTED_WIDTH)
    rich_table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for index, name in enumerate(table.columns):
        is_id = name == "Attempt"  # an id must not wrap, so that it can be copied
        justify: Literal["right", "left"] = "right" if table.is_numeric(index) else "left"
        rich_table.add_column(name, justify=justify, overflow="fold", no_wrap=is_id)
    # Cells are `Text`, so that brackets in a cell are not read as markup.
    rows: list[list[RenderableType]] = [[Text(text_of(cell)) for cell in row] for row in table.rows]
    if table.bar and console.is_terminal and console.width >= 100 and any(shares := table.shares()):
        rich_table.add_column(table.bar, width=_BAR_WIDTH)
        rows = [[*row, Bar(1, 0, share, color="blue")] for row, share in zip(rows, shares, strict=True)]
    for row in rows:
        rich_table.add_row(*row)
    console.print(rich_table)


def _print_plain(table: Table, out: TextIO) -> None:
    rows = [list(map(text_of, row)) for row in (table.columns, *table.rows)]
    forms = [
        f"{'>' if table.is_numeric(index) else '<'}{max(map(len, column))}"
        for index, column in enumerate(zip(*rows, strict=True))
    ]
    for row in rows:
        print("  " + "  ".join(map(format, row, forms)).rstrip(), file=out)
