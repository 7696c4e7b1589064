"""Measures recall@5 and the time of `Governor.select`, beside LangChain's `BM25ToolRetriever`."""

import argparse
import gzip
import json
import random
import statistics
import time
import warnings
from pathlib import Path

from langchain.agents.middleware import BM25ToolRetriever
from langchain_core.tools import StructuredTool

from benchmarks.near_matches import remembering
from governor_core import Catalogue, Governor
from governor_core.embedding import MiniLM

K = 5
SEEDS = 5


def rows_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def recall(select, queries):
    return 100 * statistics.fmean(
        len(set(row["tools"]).intersection(select(row["query"]))) / len(row["tools"]) for row in queries
    )


def ours(catalogue, gov=None):
    gov = gov or Governor()
    return lambda query: gov.select(query, catalogue, K)


def langchains(tools):
    made = [
        StructuredTool(
            name=tool["name"],
            description=tool["description"],
            args_schema={"properties": {}, **tool["parameters"]},
        )
        for tool in tools
    ]
    with warnings.catch_warnings(action="ignore"):  # it is in beta
        retriever = BM25ToolRetriever(k=K)
    return lambda query: [hit.tool.name for hit in retriever.retrieve(query, made, None)]


def milliseconds(contenders, queries):
    """Each one's median time. They take turns, query by query."""
    times = [[] for _ in contenders]
    for row in queries:
        for select, its_times in zip(contenders, times, strict=True):
            started = time.perf_counter()
            select(row["query"])
            its_times.append(1000 * (time.perf_counter() - started))
    return map(statistics.median, times)


def with_random_health(tools, seed):
    """Each tool has 50 calls on record, at a success rate between 0.2 and 1."""
    chance, gov = random.Random(seed), Governor(clock=lambda: 0)
    for tool in tools:
        rate = chance.uniform(0.2, 1)
        for _ in range(50):
            gov.health.record(tool["name"], "success" if chance.random() < rate else "failure")
    return gov


def having_learned(tools, embedder, history, of):
    catalogue = Catalogue(tools, embedder=embedder)
    for row in history:
        if row["tools"][0] in of:
            catalogue.learn(row["query"], row["tools"][0])
    return ours(catalogue)


def measure(folder, embedder):
    tools, queries = json.loads((folder / "tools.json").read_bytes()), rows_of(folder / "queries.jsonl.gz")
    peer = langchains(tools)
    our_time, their_time = milliseconds([ours(Catalogue(tools)), peer], queries)
    print(f"{folder.name}: {len(tools)} tools, {len(queries)} queries")
    print(f"  LangChain's BM25: {recall(peer, queries):.1f}")
    print(f"  time: {our_time:.2f} ms, LangChain's {their_time:.2f} ms, ratio {our_time / their_time:.2f}")
    for kind, model in (("no model", None), ("hybrid", embedder)):
        catalogue = Catalogue(tools, embedder=model)
        unhealthy = [
            recall(ours(catalogue, with_random_health(tools, seed)), queries) for seed in range(SEEDS)
        ]
        plain = recall(ours(catalogue), queries)
        print(f"  {kind}: {plain:.1f}; with random health {statistics.fmean(unhealthy):.1f}")
        if not (folder / "history.jsonl.gz").exists():
            continue
        history = rows_of(folder / "history.jsonl.gz")
        print(
            f"    with history: {recall(having_learned(tools, model, history, catalogue.names), queries):.1f}"
        )
        half = set(catalogue.names[::2])
        partly = having_learned(tools, model, history, half)
        for which, has_history in (("with", True), ("without", False)):
            theirs = [row for row in queries if (row["tools"][0] in half) is has_history]
            before, after = recall(ours(catalogue), theirs), recall(partly, theirs)
            print(f"    with history for every other tool, those {which} it: {before:.1f} to {after:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds toole and bfcl")
    parser.add_argument("--model", help="a folder with all-MiniLM-L6-v2, in place of Hugging Face")
    arguments = parser.parse_args()
    embedder = remembering(MiniLM(arguments.model))
    for name in ("toole", "bfcl"):
        measure(arguments.folder / name, embedder)


if __name__ == "__main__":
    main()
