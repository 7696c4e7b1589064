"""Renders a report as HTML that has no scripts and loads nothing else."""

import os
from collections.abc import Iterator
from html import escape

from governor_core.insight.bill.advice import CAUSES
from governor_core.insight.bill.figures import Cause
from governor_core.insight.overview import MAX_STALE_SHOWN, Overview, amount, explanation, money
from governor_core.insight.stale import StaleHit
from governor_core.telemetry.display import html
from governor_core.telemetry.display.table import printable

_MAX_MODELS = 8
_OPEN_STALE_HITS = 3
# Colours are translucent or of middle lightness, so that they suit light and dark themes alike.
_STYLE = """
.toolgovernor h2 { font-size: 1.2em; margin: 2em 0 .6em }
.toolgovernor p, .toolgovernor h3, .toolgovernor summary { overflow-wrap: anywhere }
.toolgovernor .cards {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(13em, 1fr)); gap: .8em; margin-top: 1.2em }
.toolgovernor .card { padding: .9em 1em; border-radius: 8px; background: #8881; border-top: 4px solid #8886 }
.toolgovernor .card.good { border-color: #1f9d6b }
.toolgovernor .card.bad { border-color: #e5533d }
.toolgovernor .card h2 { font-size: .9em; font-weight: 500; margin: 0; opacity: .8 }
.toolgovernor .card strong { display: block; font-size: 1.65em; line-height: 1.2; margin: .2em 0 }
.toolgovernor .card p { font-size: .88em }
.toolgovernor .chart {
  display: grid; grid-template-columns: fit-content(30%) 1fr auto; gap: .5em .9em; align-items: center }
.toolgovernor .chart > span { overflow-wrap: anywhere }
.toolgovernor .chart .value { text-align: right; font-variant-numeric: tabular-nums }
.toolgovernor .track { display: flex; height: 1.1em; overflow: hidden }
.toolgovernor .stays { background: #3b82f6 }
.toolgovernor .goes { background: repeating-linear-gradient(135deg, #1f9d6b 0 4px, #1f9d6b88 4px 7px) }
.toolgovernor .key {
  display: inline-block; width: .9em; height: .9em; margin-right: .4em; vertical-align: -.1em }
.toolgovernor .key ~ .key { margin-left: 1em }
.toolgovernor .cause { padding: .9em 0; border-top: 1px solid #8884 }
.toolgovernor .cause h3 {
  display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1em;
  font-size: 1em; margin: 0 0 .4em }
.toolgovernor .cause .track { height: .55em; background: #8882 }
.toolgovernor .cause .goes { min-width: 2px }
.toolgovernor .changes {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(16em, 1fr)); gap: 0 .8em }
.toolgovernor small { opacity: .75 }
.toolgovernor pre {
  margin: .2em 0; padding: .5em .7em; border-radius: 6px; background: #8882; font-size: .85em;
  white-space: pre-wrap; overflow-wrap: anywhere }
.toolgovernor del, .toolgovernor ins { display: block; text-decoration: none }
.toolgovernor del { background: #e5533d33 }
.toolgovernor ins { background: #1f9d6b33 }
.toolgovernor details { border-top: 1px solid #8884; padding: .55em 0 }
.toolgovernor summary { cursor: pointer }
.toolgovernor ul { padding-left: 1.2em; margin: 0; font-size: .92em; opacity: .85 }
.toolgovernor li { margin: .3em 0 }
@media (max-width: 40em) {
  .toolgovernor .chart { grid-template-columns: 1fr auto; grid-auto-flow: dense; gap: .2em .9em }
  .toolgovernor .chart .track { grid-column: 1 / -1; margin-bottom: .5em } }"""


def page(overview: Overview) -> str:
    return html.page(overview.title, fragment(overview))


def fragment(overview: Overview) -> str:
    return html.section(_parts(overview), _STYLE)


def _parts(overview: Overview) -> Iterator[str]:
    yield f'<p>{_text(overview.subtitle)}</p>\n<div class="cards">'
    for each in overview.headlines():
        yield (
            f'<div class="card {each.tone}"><h2>{each.question}</h2>'
            f"<strong>{_text(each.figure)}</strong><p>{_text(each.detail)}</p></div>"
        )
    yield "</div>"
    if overview.bill.causes:
        yield "<h2>What to change</h2>"
        yield from (_cause(overview, number, cause) for number, cause in enumerate(overview.bill.causes, 1))
    yield from _models_chart(overview)
    if overview.stale_hits:
        yield f"<h2>Stale hits</h2><p>{overview.stale_note()}</p>"
        for at, hit in enumerate(overview.stale_hits[:MAX_STALE_SHOWN]):
            yield _stale_hit(hit, is_open=at < _OPEN_STALE_HITS)
    if overview.bill.assumptions:
        items = "".join(f"<li>{_text(each)}</li>" for each in overview.bill.assumptions)
        yield f"<h2>Assumptions</h2><ul>{items}</ul>"
    if overview.tables:
        yield "<h2>Details</h2>"
    for table in overview.tables:
        opening = "<details open>" if table.title == "Unsettled writes" else "<details>"
        yield f"{opening}<summary>{_text(table.title)}</summary>{html.table_body(table)}</details>"
    if overview.source:
        yield f"<p><small>{_text(overview.source)}</small></p>"


def _cause(overview: Overview, number: int, cause: Cause) -> str:
    bill = overview.bill
    part, whole = (cause.usd, bill.usd) if overview.in_dollars else (cause.tokens, bill.tokens)
    bar = _track(goes=part / whole) if part and whole else ""
    changes = "".join(
        f"<div><small>{label}</small><pre>{'<br>'.join(map(_text, code.split(chr(10))))}</pre></div>"
        for label, code in (("In Python", cause.python), ("Or in the policy file", cause.policy))
        if code
    )
    return (
        f'<div class="cause"><h3><span>{number}. {CAUSES[cause.name].title}</span>'
        f"<span>saves {_text(overview.saving(cause))}</span></h3>{bar}"
        f'<p>{_text(explanation(cause))}</p><div class="changes">{changes}</div></div>'
    )


def _models_chart(overview: Overview) -> Iterator[str]:
    """Draws each model's cost, split into what would stay and what would go."""
    in_dollars, models = overview.in_dollars, list(overview.bill.models.items())[:_MAX_MODELS]
    sizes = [
        (each.usd, each.usd_after) if in_dollars else (each.tokens, each.tokens_after) for _, each in models
    ]
    if not (longest := max((now or 0 for now, _ in sizes), default=0)):
        return
    yield f'<h2>{"Cost" if in_dollars else "Tokens"} by model</h2><div class="chart">'
    for (name, model), (now, after) in zip(models, sizes, strict=True):
        stays = now or 0 if after is None else after
        if not now:
            label = f"{amount(model.tokens)} tokens, no price" if model.tokens else "no usage"
        else:
            figures = [money(each) if in_dollars else amount(int(each)) for each in (now, stays)]
            label = "about " * bool(model.estimated_calls) + " \N{RIGHTWARDS ARROW} ".join(
                dict.fromkeys(figures)
            )
        track = _track(stays / longest, ((now or 0) - stays) / longest)
        yield f'<span>{_text(name)}</span>{track}<span class="value">{label}</span>'
    yield "</div>"
    if any(now != after and after is not None for now, after in sizes):
        yield '<p><span class="key stays"></span>would stay<span class="key goes"></span>would be saved</p>'


def _track(stays: float = 0.0, goes: float = 0.0) -> str:
    parts = (("stays", stays), ("goes", goes))
    bars = "".join(
        f'<span class="{name}" style="width: {share:.1%}"></span>' for name, share in parts if share > 0
    )
    return f'<div class="track">{bars}</div>'


def _stale_hit(hit: StaleHit, is_open: bool) -> str:
    where = ", ".join(filter(None, [f"{os.path.basename(hit.file)}:{hit.line}", hit.session, hit.call]))
    tags = [{"- ": "del", "+ ": "ins"}.get(line[:2], "span") for line in hit.difference]
    lines = "".join(f"<{tag}>{_text(line)}</{tag}>" for tag, line in zip(tags, hit.difference, strict=True))
    return (
        f"<details{' open' * is_open}><summary><b>{_text(hit.tool)}</b> "
        f"<small>{_text(where)}</small></summary>"
        f"<pre>{lines}</pre><p>{_text(hit.explanation)}</p></details>"
    )


def _text(text: str) -> str:
    return escape(printable(text))
