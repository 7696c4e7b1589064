"""Renders tables as HTML that has no scripts and loads nothing else."""

from collections.abc import Iterable
from html import escape

from governor_core.telemetry.display.table import Cell, Table, text_of

# Colours are translucent or inherited, so that they suit any notebook's theme.
_STYLE = """
.toolgovernor h2 { font-size: 1.1em; margin: 1.6em 0 .4em }
.toolgovernor div { overflow-x: auto }
.toolgovernor table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.toolgovernor th, .toolgovernor td {
  padding: .3em .7em; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
.toolgovernor td { max-width: 30em; overflow-wrap: break-word }
.toolgovernor .number { text-align: right }
.toolgovernor .bar { width: 9em; min-width: 5em; vertical-align: middle }
.toolgovernor .bar span { display: block; height: .7em; border-radius: 2px; background: #3b82f6 }
.toolgovernor p { margin: .4em 0; opacity: .75 }"""
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 15px/1.45 system-ui, sans-serif; max-width: 66em; margin: 2em auto; padding: 0 1em }}
h1 {{ font-size: 1.5em; overflow-wrap: anywhere }}
</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def page(title: str, body: str) -> str:
    """Returns a complete HTML document around `body`, which is HTML."""
    return _PAGE.format(title=_text(title), body=body)


def fragment(tables: Iterable[Table]) -> str:
    """Returns tables as an HTML section."""
    return section(f"<h2>{_text(table.title)}</h2>{table_body(table)}" for table in tables)


def section(parts: Iterable[str], style: str = "") -> str:
    """Returns an HTML section with its own styles, to embed in a notebook or a page."""
    # The last two classes keep a notebook from reading "$...$" in users' text as mathematics.
    opening = (
        f'<section class="toolgovernor tex2jax_ignore mathjax_ignore">\n<style>{_STYLE}{style}\n</style>'
    )
    return "\n".join([opening, *parts, "</section>"])


def table_body(table: Table) -> str:
    """Returns a table and its note, without its title."""
    note = f"<p>{_text(table.note)}</p>" if table.note else ""
    if not table.rows:
        return note or "<p>None.</p>"
    kinds = [' class="number"' if table.is_numeric(index) else "" for index in range(len(table.columns))]
    head = [
        f'<th scope="col"{kind}>{_text(name)}</th>' for kind, name in zip(kinds, table.columns, strict=True)
    ]
    body = [
        [f"<td{kind}>{_text(cell)}</td>" for kind, cell in zip(kinds, row, strict=True)] for row in table.rows
    ]
    if table.bar is not None and any(shares := table.shares()):
        after = table.columns.index(table.bar) + 1
        head.insert(after, "<td></td>")
        for cells, share in zip(body, shares, strict=True):
            cells.insert(after, f'<td class="bar"><span style="width: {share:.1%}"></span></td>')
    rows = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in body)
    return f"\n<div><table>\n<thead><tr>{''.join(head)}</tr></thead>\n{rows}\n</table></div>{note}"


def _text(cell: Cell) -> str:
    return escape(text_of(cell))
