"""Compares the two tests for an error with the model-labelled errors of recorded episodes.

    python -m benchmarks.errors FOLDER

FOLDER is as for `benchmarks.traces`. Only a result's text is judged, never a flag that its source set.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.traces import arguments, load
from governor_core.policy import blame, error_tests

TESTS = {"wide": error_tests.might_be_error, "narrow": error_tests.surely_failed}
FIGURES = [
    "errors",
    "successes",
    *(f"{test}: {name}" for test in TESTS for name in ("errors found", "successes flagged")),
    *(f"narrow: blamed on {fault}" for fault in blame.Fault),
]


def measure(episodes):
    counts = Counter()
    for call in (call for episode in episodes for call in episode["calls"]):
        counts["errors" if call["error"] else "successes"] += 1
        for name, test in TESTS.items():
            counts[f"{name}: {'errors found' if call['error'] else 'successes flagged'}"] += test(
                call["result"]
            )
        if error_tests.surely_failed(call["result"]):
            counts[f"narrow: blamed on {blame.fault_of(call['result'], arguments(call))}"] += 1
    return counts


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder of recorded episodes")
    columns = {name: measure(episodes) for name, _, episodes in load(parser.parse_args(argv).folder)}
    columns["all"] = sum(columns.values(), Counter())
    print(f"{'':28}" + "".join(f"{name:>14}" for name in columns))
    for figure in FIGURES:
        print(f"{figure:28}" + "".join(f"{column[figure]:14}" for column in columns.values()))
    return columns["all"]


if __name__ == "__main__":
    main()
