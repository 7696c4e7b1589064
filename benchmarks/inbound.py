"""Measures the default pipeline: how many ordinary messages it touches, and how its time grows."""

import argparse
import gzip
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from governor_core import Governor
from governor_core.inbound import Pipeline, io_guardrail

LIMIT = 100_000
# Each is repeated to fill a message. They are the starts of what the patterns look for.
AWKWARD = [
    *(
        "a",
        " ",
        "1",
        "1 ",
        "1-",
        "+1",
        "a.",
        "a@",
        "a@a.",
        "\u0301",
        "\u200b",
        "\u0430 ",
        "://",
        "://a:",
        "eyJ",
        "sk-",
    ),
    *(
        "eyJaaaaaaaa.",
        "password=",
        "password='",
        "password is ",
        "token ",
        "token:a.",
        "bearer ",
        "authorization:",
        "?key=",
    ),
    *(
        "-----BEGIN ",
        "-----BEGIN PRIVATE " + "KEY-----",
        "ignore ",
        "ignore all the ",
        "show your prompt ",
        "you are now ",
    ),
    *(
        "yes ",
        "yes, a",
        "a@a.aa ",
        "password=a1b2c3 ",
        "[secret-",
        "[secret-12345678]",
        "密码是",
        "12345678:A",
    ),
    *("-----BEGIN PRIVATE " + "KEY-----\n", "://a:a@a ", "?sig=", "a_", "Maaaaaaaaaaaaaaaaaaaaaaaa."),
    *("no rules", "<|", "AB12 ", "?aaaaaaaaaaaaaaaaaaa sig="),
]


def texts_in(paths, field):
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from filter(None, (json.loads(line).get(field) for line in lines))


def timed(session, text):
    started = time.perf_counter()
    return session.admit(text), time.perf_counter() - started


def ordinary(name, texts):
    with Governor(inbound=Pipeline.default()) as gov:
        results = [timed(gov.session(user="alice"), text) for text in texts]
    touched = Counter(admission.reason for admission, _ in results if admission.reason != "passed")
    median = 1e6 * statistics.median(seconds for _, seconds in results)
    print(
        f"{name}: {touched.total()} of {len(texts)} touched, {100 * touched.total() / len(texts):.2f}%;",
        end=" ",
    )
    print(f"median {median:.0f} \u00b5s", dict(touched))


def growth():
    """With personal data on too, so that every pattern runs."""
    rows = []
    with Governor(inbound=Pipeline.default(io_guardrail(personal_data="mask"))) as gov:
        for piece in AWKWARD:
            texts = [(piece * length)[:length] for length in (LIMIT // 10, LIMIT)]
            short, long = (min(timed(gov.session(), text)[1] for _ in range(3)) for text in texts)
            rows.append((long / short, long, piece))
    ratio, _, piece = max(rows)
    print(f"ten times the length takes at most {ratio:.1f} times as long, with {piece!a}")
    _, seconds, piece = max(rows, key=lambda row: row[1])
    print(f"the slowest message of {LIMIT:,} characters takes {1000 * seconds:.0f} ms, with {piece!a}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranking", type=Path, help="its subfolders hold queries.jsonl.gz")
    parser.add_argument("traces", type=Path, help="its subfolders hold episodes.jsonl.gz")
    arguments = parser.parse_args()
    queries = list(texts_in(sorted(arguments.ranking.glob("*/queries.jsonl.gz")), "query"))
    openings = list(texts_in(sorted(arguments.traces.glob("*/episodes.jsonl.gz")), "user"))
    for name, texts in (("queries", queries), ("first messages", openings), ("both", queries + openings)):
        ordinary(name, texts)
    growth()


if __name__ == "__main__":
    main()
