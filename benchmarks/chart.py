"""Draws the README's chart from the file that `benchmarks.conversations --json` writes."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.conversations import ADDED, LANGCHAIN, UNGOVERNED

ROWS = [UNGOVERNED, LANGCHAIN, *ADDED]
PANELS = {"usd": ("The bill", "${:.2f}"), "model_calls": ("Model calls", "{:,}")}


def draw(found):
    figure = Figure(figsize=(8.5, 3), layout="constrained")
    colours = ["#2b6cb0" if name in ADDED else "#a0a6ad" for name in ROWS]
    for axes, (name, (title, form)) in zip(figure.subplots(1, 2, sharey=True), PANELS.items(), strict=True):
        values = [sum(service[name] for service in found[setup].values()) for setup in ROWS]
        axes.bar_label(axes.barh(ROWS, values, color=colours), list(map(form.format, values)), padding=4)
        axes.set_title(title, loc="left", fontweight="bold")
        axes.set(xlim=(0, max(values) * 1.18), ylim=(len(ROWS) - 0.5, -0.5), xticks=[])
        axes.tick_params(left=False)
        axes.spines[:].set_visible(False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("totals", type=Path)
    parser.add_argument("chart", type=Path, help="the image to write, such as docs/conversations.svg")
    options = parser.parse_args()
    # With these, the same figures give the same small file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        draw(json.loads(options.totals.read_bytes())).savefig(options.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
