"""The command, as a process: how it ends, and that it leaves nothing running."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from governor_core.insight.command.main import main

GOVERNOR = str(Path(sys.executable).with_name("governor"))
CALL = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay"}}\n'
PING = b'{"jsonrpc":"2.0","id":2,"method":"ping"}\n'
READY = """echo '{"jsonrpc":"2.0","method":"ready"}'"""


@pytest.fixture
def start():
    """Starts the proxy before a shell script, which has a child that would run for ten minutes."""
    started = []

    def start(script, *options):
        command = [GOVERNOR, "mcp", *options, "--", "sh", "-c", f"sleep 600 </dev/null & {READY}; {script}"]
        pipe = subprocess.PIPE
        started.append(proxy := subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0))
        assert b"ready" in proxy.stdout.readline()
        return proxy

    yield start
    for proxy in started:
        with proxy:
            proxy.kill()


def ending(proxy):
    """The exit code, the messages and the errors. Standard error ends only when no process holds it open."""
    code, errors = proxy.wait(30), b""
    while True:
        assert select.select([proxy.stderr], [], [], 30)[0], "a process was left running"
        if not (chunk := os.read(proxy.stderr.fileno(), 4096)):
            return code, [json.loads(line) for line in proxy.stdout.read().splitlines()], errors.decode()
        errors += chunk


def test_when_the_client_leaves_its_last_call_is_answered_and_stdout_holds_nothing_else(start):
    proxy = start("""echo Starting; read line; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; cat""")
    proxy.stdin.write(CALL)
    proxy.stdin.close()
    code, messages, errors = ending(proxy)
    assert (code, messages) == (0, [{"jsonrpc": "2.0", "id": 1, "result": {}}]) and "Starting" in errors


def test_a_server_that_dies_fails_every_open_request_and_its_write_stays_unsettled(start, policy, tmp_path):
    store = f"sqlite:///{tmp_path}/governor.db"
    file = policy(f'store = "{store}"\ntools.pay = {{ effect = "write", once_within = 600 }}')
    proxy = start("read one; read two; exit 3", "--policy", file)
    proxy.stdin.write(CALL + PING)
    code, messages, errors = ending(proxy)
    assert code == 1 and errors.endswith("the server exited with code 3\n") and "Traceback" not in errors
    assert {each["id"] for each in messages if "exited with code 3" in each["error"]["message"]} == {1, 2}
    again = start("cat", "--policy", file)
    again.stdin.write(CALL)
    assert b"outcome is unknown" in again.stdout.readline()


@pytest.mark.parametrize("peer", ["client", "server"])
def test_a_line_over_the_limit_ends_the_proxy_with_an_error(start, peer):
    answer = "head -c 1048577 /dev/zero;" if peer == "server" else ""
    proxy = start(f"read line; {answer} cat >/dev/null", "--max-line", "1")
    proxy.stdin.write(CALL)
    if peer == "client":
        proxy.stdin.write(b"x" * (2**20 + 1))
    code, (response,), errors = ending(proxy)
    why = f"the {peer} sent a line over the limit of 1 MiB"
    assert code == 1 and why in errors and why in response["error"]["message"]


def test_a_line_at_the_limit_passes(start):
    proxy = start("cat", "--max-line", "1")
    line = b'{"jsonrpc":"2.0","method":"long","params":"'.ljust(2**20 - 2, b"x") + b'"}\n'
    assert proxy.communicate(line)[0] == line


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_to_the_proxy_ends_the_server_and_its_children(start, number, code):
    proxy = start("wait")
    proxy.send_signal(number)
    assert ending(proxy)[0] == code


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["mcp"], "after --"),
        (["mcp", "cat"], "after --"),
        (["mcp", "--max-line", "0", "--", "cat"], "--max-line"),
        (["mcp", "--policy", "missing.toml", "--", "cat"], "missing.toml"),
        (["mcp", "--", "no-such-server"], "no-such-server"),
        (["advise", "--", "true"], "before it had listed its tools"),
    ],
)
def test_a_mistake_is_named_on_standard_error(capfd, words, why):
    with pytest.raises(SystemExit) as ended:
        sys.exit(main(words))
    assert ended.value.code in (1, 2)
    printed = capfd.readouterr()
    assert why in printed.err and not printed.out
