"""Plays recorded episodes of real agents through the public API, beside a cache that ignores writes.

    python -m benchmarks.traces FOLDER

FOLDER has one subfolder per source, each with `episodes.jsonl.gz` and `tools.json`. The format and the
credits are in docs/benchmarks.md.
"""

import argparse
import gzip
import json
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from governor_core import Governor, Poll, Read, Status, Write

# The episodes have no timestamps. So nothing expires, no time passes within an episode, and between two
# passes enough for the grace after a failed write to end.
NEVER_EXPIRES = 10**9
BETWEEN_EPISODES = 61


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@dataclass
class Score:
    calls: int = 0
    hits: int = 0
    stale: int = 0
    errors: int = 0

    def count(self, served, call):
        """`served` is a list that holds the cached result, or is empty if the tool ran."""
        self.calls += 1
        self.hits += bool(served)
        self.stale += bool(served) and served[0] != call["result"]
        self.errors += bool(served) and bool(call.get("error"))


class FlaggedError(Exception):
    """The source flagged this result as an error outside its text, as a framework does for an exception."""


def declaration(label, share):
    """Translates one tool's label. Nothing here looks at a tool's name."""
    if label["effect"] == "read":
        if label.get("volatile"):
            return Poll(resources=[])
        return Read(ttl=NEVER_EXPIRES, resources=label["reads"], share=share)
    write = Write(resources=label["writes"])
    if when := label.get("read_when"):
        read, pattern = (
            Read(ttl=NEVER_EXPIRES, resources=when["reads"], share=share),
            re.compile(when["regex"]),
        )
        return lambda args: read if pattern.fullmatch(str(args.get(when["arg"], ""))) else write
    return write


def declarations(labels, share):
    return {name: declaration(label, share) for name, label in labels.items()}


def play(session, call):
    """The call's outcome, or None if it raised."""

    def tool(**_):
        if call.get("error_flag"):
            raise FlaggedError(call["result"])
        return call["result"]

    try:
        return session.call(call["tool"], arguments(call), tool)
    except FlaggedError:
        return None


def arguments(call):
    return call["args"] if isinstance(call["args"], dict) else {"input": call["args"]}


def policy_of(declared, call):
    policy = declared.get(call["tool"], Write())
    return policy(arguments(call)) if callable(policy) else policy


def score_governor(labels, groups, share):
    score, declared = Score(), declarations(labels, share)
    for group in groups:
        with Governor(declared, clock=(clock := Clock())) as gov:
            for episode in group:
                clock.now += BETWEEN_EPISODES
                session = gov.session()
                for call in episode["calls"]:
                    outcome = play(session, call)
                    hit = outcome is not None and outcome.status is Status.CACHED
                    score.count([outcome.value] if hit else [], call)
                # The next episode starts from the world's first state, which undoes this one's writes.
                for call in episode["calls"]:
                    if isinstance(policy := policy_of(declared, call), Write):
                        resources = policy._named_resources(arguments(call))
                        gov.invalidate(["*"] if resources is None else resources)
    return score


def score_naive(labels, groups):
    """Keeps every read's first result, whatever is written afterwards."""
    score, declared = Score(), declarations(labels, "session")
    for group in groups:
        cache = {}
        for call in (call for episode in group for call in episode["calls"]):
            key = (call["tool"], json.dumps(call["args"], sort_keys=True))
            score.count([cache[key]] if key in cache else [], call)
            if not isinstance(policy_of(declared, call), Write):
                cache.setdefault(key, call["result"])
    return score


def loop_verdicts(labels, episode):
    """Plays the episode as one turn, since the recordings do not say when the user spoke."""
    with Governor(declarations(labels, "session"), clock=Clock()) as gov:
        session, verdicts = gov.session(), set()
        gov.subscribe(lambda event: verdicts.add(event.loop))
        session.new_turn()
        step = set()
        for call in episode["calls"]:
            # `session.call` knows no model steps, so equal calls of one step are played once here.
            key = (call["turn"], call["tool"], json.dumps(call["args"], sort_keys=True))
            if key not in step:
                step.add(key)
                play(session, call)
        return verdicts - {None}


def load(folder):
    sources = sorted(path.parent for path in folder.glob("*/episodes.jsonl.gz"))
    if not sources:
        sys.exit(f"{folder} has no subfolder with an episodes.jsonl.gz")
    for source in sources:
        labels = json.loads((source / "tools.json").read_text(encoding="utf-8"))["tools"]
        with gzip.open(source / "episodes.jsonl.gz", "rt", encoding="utf-8") as lines:
            yield source.name, labels, [json.loads(line) for line in lines if line.strip()]


def measure(labels, episodes):
    alone = [[episode] for episode in episodes]
    shared = defaultdict(list)
    for episode in episodes:
        shared[episode["world"], episode["run"]].append(episode)
    scores = {
        "alone": score_governor(labels, alone, "session"),
        "alone, naive": score_naive(labels, alone),
        "shared": score_governor(labels, shared.values(), "everyone"),
        "shared, naive": score_naive(labels, shared.values()),
    }
    row = {"calls": scores["alone"].calls}
    for name, score in scores.items():
        row[f"{name}: hits"], row[f"{name}: stale"] = score.hits, score.stale
        row[f"{name}: errors served"] = score.errors
    for name, success in (("successful", True), ("failed", False)):
        judged = [episode for episode in episodes if episode["success"] is success]
        row[f"{name} episodes"] = len(judged)
        verdicts = [loop_verdicts(labels, episode) for episode in judged]
        for verdict in ("warned", "stopped"):
            row[f"{name} episodes {verdict}"] = sum(verdict in each for each in verdicts)
    return row


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder of recorded episodes")
    columns = {
        name: measure(labels, episodes) for name, labels, episodes in load(parser.parse_args(argv).folder)
    }
    figures = list(next(iter(columns.values())))
    columns["all"] = {figure: sum(column[figure] for column in columns.values()) for figure in figures}
    print(f"{'':28}" + "".join(f"{name:>14}" for name in columns))
    for figure in figures:
        print(f"{figure:28}" + "".join(f"{column[figure]:14}" for column in columns.values()))
    return columns["all"]


if __name__ == "__main__":
    main()
