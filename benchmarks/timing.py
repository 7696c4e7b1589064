"""Times contenders in turn within one run, so that a ratio does not depend on the machine's mood."""

import random
import statistics
import time


def interleaved(contenders, rounds):
    """Each contender readies a batch, and gives it with its size. Returns each round's µs a call."""
    chance, times = random.Random(0), {name: [] for name in contenders}
    for _ in range(rounds):
        for name, ready in chance.sample(list(contenders.items()), len(contenders)):
            batch, calls = ready(chance)
            began = time.perf_counter()
            batch()
            times[name].append((time.perf_counter() - began) / calls * 1e6)
    return times


def compare(times, ours, peer):
    ratio = statistics.median(a / b for a, b in zip(times[ours], times[peer], strict=True))
    first, second = (statistics.median(times[name]) for name in (ours, peer))
    print(f"  {ours:30}{first:10.1f} µs   {peer:34}{second:10.1f} µs {ratio:7.2f}")
    return ratio


def check(condition, message):
    if not condition:
        raise AssertionError(message)
