"""Measures near matches through the engine: hits and false hits on labelled pairs, and the search's time."""

import argparse
import functools
import gzip
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from governor_core import Governor, NearMatch, Replay
from governor_core.embedding import MiniLM
from governor_core.transcript import Message, ModelRequest

SETS = ("paws", "bfcl-pairs")


def remembering(embedder):
    one = functools.cache(lambda text: embedder([text])[0])
    return lambda texts: np.array([one(text) for text in texts])


def step(gov, user, question):
    request = ModelRequest({"model": "any"}, [Message("user", question)])
    return gov.session(user=user).step(request, lambda request: "an answer")


def accepted(pairs, embedder):
    """For each pair, whether its second text is given the answer to its first."""
    with Governor(replay=Replay(near=NearMatch(embedder))) as gov:
        for user, pair in enumerate(pairs):
            step(gov, user, pair["a"])
            yield step(gov, user, pair["b"]).replayed


def by_cosine(pairs, embedder, threshold):
    for pair in pairs:
        first, second = embedder([pair["a"], pair["b"]])
        yield first @ second / np.linalg.norm(first) / np.linalg.norm(second) >= threshold


def rates(pairs, verdicts):
    judged = list(zip(pairs, verdicts, strict=True))
    counts = [[bool(hit) for pair, hit in judged if pair["same"] is same] for same in (True, False)]
    return [f"{100 * sum(each) / len(each):.2f}% ({sum(each)} of {len(each)})" for each in counts]


def search_time(store, size, rounds=300):
    """Milliseconds for a whole step that is a near hit among `size` questions, with embedding left out."""
    generator = np.random.default_rng(0)
    names = ["".join(generator.choice(list("bcdfghklm"), 12)) for _ in range(size)]
    vectors = dict(zip(names, generator.normal(size=(size, 384)), strict=True))
    near = NearMatch(lambda texts: [vectors[text.split()[-1]] for text in texts])
    with Governor(store=store, replay=Replay(near=near)) as gov:
        gov.answers.preload({f"tell me about {name}": "an answer" for name in names})
        times = []
        for name in names[: rounds + 1]:
            started = time.perf_counter()
            answer = step(gov, "alice", f"please tell me about {name}")
            times.append(1000 * (time.perf_counter() - started))
            assert "near match" in answer.reason
    return times[0], statistics.median(times[1:]), statistics.quantiles(times[1:], n=20)[-1]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {' and '.join(SETS)}, each with a pairs.jsonl.gz")
    parser.add_argument("--model", help="a folder with all-MiniLM-L6-v2, in place of Hugging Face")
    arguments = parser.parse_args(argv)
    embedder = remembering(MiniLM(arguments.model))
    print(f"{'':28}{'hits':>24}{'false hits':>24}")
    for name in SETS:
        with gzip.open(arguments.folder / name / "pairs.jsonl.gz", "rt", encoding="utf-8") as lines:
            pairs = [json.loads(line) for line in lines]
        for rule, verdicts in (
            ("cosine 0.95", by_cosine(pairs, embedder, 0.95)),
            ("NearMatch", accepted(pairs, embedder)),
        ):
            hits, false_hits = rates(pairs, verdicts)
            print(f"{name + ', ' + rule:28}{hits:>24}{false_hits:>24}")
    with tempfile.TemporaryDirectory() as folder:
        for kind, store in (("memory", "memory://"), ("SQLite", f"sqlite:///{folder}/governor.db")):
            first, median, p95 = search_time(store, 10_000)
            print(f"among 10,000, {kind}: median {median:.2f} ms, p95 {p95:.2f} ms, first {first:.0f} ms")


if __name__ == "__main__":
    main()
