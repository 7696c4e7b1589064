"""Checks `governor advise` against labelled effects, and against the policy that the labels make.

    python -m benchmarks.advice FOLDER

FOLDER is as for benchmarks.traces. Advice sees the definitions and the episodes, and never a label.
"""

import argparse
import re
import tempfile
import tomllib
from pathlib import Path

from benchmarks.traces import declarations, load
from governor_core.insight import advise, simulate


def definitions(labels):
    return [
        {
            "name": name,
            "description": label.get("description"),
            "inputSchema": label.get("schema") or {"properties": label.get("params")},
            "annotations": label.get("mcp_annotations"),
        }
        for name, label in labels.items()
    ]


def proposed_reads(advice):
    tools = tomllib.loads(re.sub(r"(?m)^# (effect = )", r"\1", advice))["tools"]
    return {name for name, keys in tools.items() if keys.get("effect") == "read"}


def simulated(trace, advice):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "policy.toml").write_text(advice, encoding="utf-8")
        found = simulate(trace, Path(folder, "policy.toml"))
    return f"{found.hits} ({found.stale})"


def measure(trace, labels, episodes):
    tools, row = definitions(labels), {}
    called = {call["tool"] for episode in episodes for call in episode["calls"]}
    reads = {name for name, label in labels.items() if label["effect"] == "read"}
    for basis, given, names in (
        ("definitions", {"tools": tools}, set(labels)),
        ("traces", {"traces": trace}, called),
        ("both", {"tools": tools, "traces": trace}, set(labels)),
    ):
        found = proposed_reads(advise(**given))
        row[f"{basis}: reads proposed"] = f"{len(found & reads)}/{len(names & reads)}"
        row[f"{basis}: writes proposed as reads"] = f"{len(found - reads)}/{len(names - reads)}"
        for share in ("session", "everyone"):
            advice = advise(**given, accept=sorted(found & reads), share=share)
            row[f"{basis}: hits (stale), share={share}"] = simulated(trace, advice)
    for share in ("session", "everyone"):
        labelled = simulate(trace, declarations(labels, share))
        row[f"labels: hits (stale), share={share}"] = f"{labelled.hits} ({labelled.stale})"
    return row


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder of recorded episodes")
    folder = parser.parse_args(argv).folder
    columns = {
        name: measure(folder / name / "episodes.jsonl.gz", labels, episodes)
        for name, labels, episodes in load(folder)
    }
    print(f"{'':44}" + "".join(f"{name:>14}" for name in columns))
    for figure in next(iter(columns.values())):
        print(f"{figure:44}" + "".join(f"{column[figure]:>14}" for column in columns.values()))
    return columns


if __name__ == "__main__":
    main()
