"""Times `governor simulate` on a made-up trace.

python -m benchmarks.insight
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

POLICY = """
[tools."get_*"]
effect = "read"
resources = "order:{order_id}"
share = "everyone"

[tools.cancel_order]
effect = "write"
resources = "order:{order_id}"

[tools.log]
effect = "write"
resources = []
"""
EPISODE = 20


def episodes(calls):
    """85% reads of two tools and 15% writes, on 100,000 orders; half go to 1,000 of them."""
    chance, versions = random.Random(0), Counter()
    for number in range(calls // EPISODE):
        made = []
        for turn, tool in enumerate(
            chance.choices(["get_order", "get_parcel", "cancel_order", "log"], [50, 35, 10, 5], k=EPISODE)
        ):
            order = chance.randrange(chance.choice([1000, 100_000]))
            versions[order] += tool == "cancel_order"
            result = f"{tool} of {order} in version {versions[order]}".ljust(200, ".")
            made.append({"turn": turn, "tool": tool, "args": {"order_id": f"W{order}"}, "result": result})
        yield {"id": number, "calls": made}


def time_simulate(calls):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "policy.toml").write_text(POLICY)
        with open(f"{folder}/trace", "w") as trace:
            trace.writelines(json.dumps(each) + "\n" for each in episodes(calls))
        command = [
            Path(sys.executable).with_name("governor"),
            "simulate",
            "trace",
            "--policy",
            "policy.toml",
            "--json",
        ]
        began = time.perf_counter()
        found = json.loads(subprocess.check_output(command, cwd=folder))
        seconds, peak = (
            time.perf_counter() - began,
            resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000,
        )
    print({name: found[name] for name in ("calls", "hits", "stale")}, f"{seconds:.0f} s, {peak:.0f} MB")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=1_000_000)
    options = parser.parse_args(argv)
    time_simulate(options.calls)


if __name__ == "__main__":
    main()
