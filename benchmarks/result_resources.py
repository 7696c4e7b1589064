"""Counts the hits that `{$result...}` wins back on recorded episodes, where a write's label has a wildcard.

    python -m benchmarks.result_resources FOLDER

FOLDER is that of `benchmarks.traces`.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.traces import BETWEEN_EPISODES, Clock, Score, arguments, declarations, load, play
from governor_core import Governor, Status, Write
from governor_core.cache.from_result import known_from


def from_results(resources):
    """`user:*` becomes `user:{$result.user_id}`."""
    return [f"{each[:-2]}:{{$result.{each[:-2]}_id}}" if each.endswith(":*") else each for each in resources]


def left_out(resources):
    return [each for each in resources if not each.endswith(":*")]


POLICIES = {"wildcards": list, "from results": from_results, "left out (unsafe)": left_out}


def score(labels, groups):
    total, declared = Score(), declarations(labels, "everyone")
    for group in groups:
        with Governor(declared, clock=(clock := Clock())) as gov:
            for episode in group:
                clock.now += BETWEEN_EPISODES
                session, written = gov.session(), []
                for call in episode["calls"]:
                    outcome = play(session, call)
                    is_hit = outcome is not None and outcome.status is Status.CACHED
                    total.count([outcome.value] if is_hit else [], call)
                    if isinstance(write := declared.get(call["tool"]), Write):
                        written += write._named_resources(arguments(call), known_from(None, call["result"]))
                # The next episode starts from the world's first state, which undoes this one's writes.
                if written:
                    gov.invalidate(written)
    return total


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder of recorded episodes")
    for source, labels, episodes in load(parser.parse_args(argv).folder):
        if not source.startswith("tau"):
            continue
        for sharing, fields in (("world and run", ("world", "run")), ("world", ("world",))):
            groups = defaultdict(list)
            for episode in episodes:
                groups[tuple(map(episode.get, fields))].append(episode)
            for name, rewrite in POLICIES.items():
                rewritten = {
                    tool: {**label, "writes": rewrite(label.get("writes", ()))}
                    for tool, label in labels.items()
                }
                total = score(rewritten, groups.values())
                print(f"{source}, shared by {sharing}, {name}: {total.hits} hits, {total.stale} stale")


if __name__ == "__main__":
    main()
