"""Times a call to a stdio MCP server through `governor mcp`, beside the same call made directly."""

import argparse
import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import check, interleaved

BIN = Path(sys.executable).parent
NOON = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
READ = 'tools.convert_time = { effect = "read", ttl = 600 }'
POLICIES = {"no policy": None, "miss": READ, "hit": READ}
# It does no work, so that the proxy's own time is not lost in the spread of a real server's.
INSTANT = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        text = json.dumps(request["params"]).ljust(int(sys.argv[1]), ".")
        result = {"content": [{"type": "text", "text": text}], "protocolVersion": "2025-11-25"}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
SERVERS = {
    "instant, 1 KB": [sys.executable, "-c", INSTANT, "1000"],
    "instant, 100 KB": [sys.executable, "-c", INSTANT, "100000"],
    "mcp-server-time": [str(BIN / "mcp-server-time")],
}


class Client:
    def __init__(self, process):
        self.process, self.ids = process, itertools.count(1)
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.request("tools/list")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send(id=next(self.ids), method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def convert(self, number):
        arguments = {**NOON, "time": f"{number // 60 % 24:02}:{number % 60:02}"}
        result = self.request("tools/call", name="convert_time", arguments=arguments)
        check(not result.get("isError") and len(result["content"]) == 1, "a call failed or drew a warning")


def contender(client, is_hit, calls):
    """Each round has new arguments. For a hit, they are called once before the timing starts."""
    numbers = itertools.count()

    def ready(chance):
        batch = list(itertools.islice(numbers, calls))
        for number in batch if is_hit else ():
            client.convert(number)
        return lambda: [client.convert(number) for number in batch], calls

    return ready


def measure(server, rounds, calls):
    with contextlib.ExitStack() as stack:
        folder, commands = Path(stack.enter_context(tempfile.TemporaryDirectory())), {"direct": server}
        for name, policy in POLICIES.items():
            (file := folder / f"{name}.toml").write_text(policy or "")
            commands[name] = [BIN / "governor", "mcp", *(["--policy", file] if policy else []), "--", *server]
        contenders = {}
        for name, command in commands.items():
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            contenders[name] = contender(Client(stack.enter_context(process)), name == "hit", calls)
        return interleaved(contenders, rounds)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=140)
    parser.add_argument("--calls", type=int, default=10, help="in each round")
    parser.add_argument("--server", choices=SERVERS, action="append")
    options = parser.parse_args(argv)
    if options.rounds * options.calls > 24 * 60:
        parser.error("rounds times calls must be at most 1,440, so that no miss repeats its arguments")
    for name in options.server or SERVERS:
        times = measure(SERVERS[name], options.rounds, options.calls)
        print(f"{name}: {statistics.median(times['direct']):.0f} µs a direct call")
        for policy in POLICIES:
            pairs = list(zip(times[policy], times["direct"], strict=True))
            added = statistics.median(ours - direct for ours, direct in pairs)
            ratio = statistics.median(ours / direct for ours, direct in pairs)
            # Three processes take turns, so other programs on the machine weigh heavily on the median.
            ours, direct = (sorted(times[each])[options.rounds // 10] for each in (policy, "direct"))
            print(
                f"  {policy:10}{added:+8.0f} µs {ratio:7.2f} times the direct call"
                f"{ours - direct:+8.0f} µs at the tenth percentile"
            )


if __name__ == "__main__":
    main()
