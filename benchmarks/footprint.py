"""Measures the time to import, and resident memory over many sessions.

python -m benchmarks.footprint
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import compare
from governor_core import Governor, Read, Write

IMPORTS = {
    "import cachetools, orjson": "import cachetools, orjson",
    "import governor_core": "import governor_core",
    "the same, and Governor()": "import governor_core; governor_core.Governor()",
}
MAX_BYTES = 64 << 20


def import_times(rounds):
    """Each in a new interpreter, from compiled files, as an installed package has them."""
    times = {name: [] for name in IMPORTS}
    with tempfile.TemporaryDirectory() as compiled:
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": compiled}
        for _ in range(rounds + 1):
            for name, code in IMPORTS.items():
                timed = (
                    f"import time; began = time.perf_counter(); {code}; print(time.perf_counter() - began)"
                )
                times[name].append(
                    1e6 * float(subprocess.check_output([sys.executable, "-c", timed], env=env))
                )
    return {name: each[1:] for name, each in times.items()}


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def memory(sessions):
    """Ten calls a session, each of another user: four misses, four hits and two writes."""
    tools = {"get": Read(resources="order:{order}", share="user"), "put": Write(resources="order:{order}")}
    gov, before, sizes = Governor(tools, store=f"memory://?max_bytes={MAX_BYTES}"), resident(), []
    for number in range(sessions):
        session = gov.session(number, user=number)
        session.new_turn()
        for index, name in enumerate(["get"] * 8 + ["put"] * 2):
            session.call(name, {"order": 4 * number + index % 4}, lambda order: str(order).ljust(2048))
        if (number + 1) % (sessions // 10) == 0:
            sizes.append(resident() - before)
    print(f"  {10 * sessions:,} calls, {gov.stats().hits:,} hits; max_bytes {MAX_BYTES >> 20} MiB")
    print("  MiB gained, after each tenth:", *(f"{size:.0f}" for size in sizes))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--sessions", type=int, default=100_000)
    options = parser.parse_args(argv)
    times, (peer, *ours) = import_times(options.rounds), IMPORTS
    for name in ours:
        compare(times, name, peer)
    memory(options.sessions)


if __name__ == "__main__":
    main()
