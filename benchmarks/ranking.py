"""Simulates groups of interchangeable tools, of which an agent calls the one that ranks first."""

import argparse
import random
from dataclasses import dataclass

from governor_core import Governor


@dataclass(frozen=True)
class Scenario:
    """The tool with the best success rate always fails during the steps `down`."""

    rates: tuple
    down: range = range(0)
    relevance: tuple = (1.0, 0.98, 0.96)


SCENARIOS = {
    "uneven": Scenario((0.95, 0.8, 0.6)),
    "outage": Scenario((0.95, 0.8, 0.6), range(500, 800)),
    "recovery": Scenario((0.98, 0.7, 0.7), range(100)),
    "healthy": Scenario((0.95, 0.95, 0.95), relevance=(1.0, 0.9, 0.8)),
    # The rule's constants were chosen on the four above. These check it.
    "close rates": Scenario((0.99, 0.9, 0.85)),
    "all poor": Scenario((0.7, 0.5, 0.3)),
    "short outage": Scenario((0.99, 0.85, 0.5), range(700, 730)),
    "long outage": Scenario((0.9, 0.75, 0.7), range(200, 1200)),
}


def simulate(scenario, seed, groups=200, steps=1500):
    """Percentages: calls that fail when ranked, by relevance alone and by an oracle, and calls diverted."""
    chance, now = random.Random(seed), 0
    rates = [chance.sample(scenario.rates, 3) for _ in range(groups)]
    failed = by_relevance = by_oracle = diverted = 0
    with Governor(clock=lambda: now) as gov:
        for now in range(steps):
            for group, its_rates in enumerate(rates):
                works = [0 if now in scenario.down and each == max(its_rates) else each for each in its_rates]
                scores = [each + chance.gauss(0, 0.01) for each in scenario.relevance]
                first, _ = gov.rank([(f"{group}/{index}", score) for index, score in enumerate(scores)])[0]
                succeeded = chance.random() < works[int(first[-1])]
                gov.health.record(first, "success" if succeeded else "failure")
                failed += not succeeded
                diverted += first[-1] != "0"
                by_relevance += 1 - works[scores.index(max(scores))]
                by_oracle += 1 - max(works)
    return [100 * count / groups / steps for count in (failed, by_relevance, by_oracle, diverted)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    print(f"{'% of calls':14}{'failed':>10}{'unranked':>10}{'oracle':>10}{'diverted':>10}")
    for name, scenario in SCENARIOS.items():
        runs = [simulate(scenario, seed) for seed in seeds]
        print(
            f"{name:14}" + "".join(f"{sum(each) / len(each):10.2f}" for each in zip(*runs, strict=True)),
            flush=True,
        )


if __name__ == "__main__":
    main()
