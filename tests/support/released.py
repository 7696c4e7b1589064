"""A worker that runs release 0.1.0, taken from the repository's history."""

import contextlib
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

_COMMIT = "f66e937"
_PROGRAM = """
import json, os, sys
import governor_core
from governor_core import Governor, Read, Write

assert governor_core.__file__.startswith(os.getcwd())
gov = Governor(
    {
        "get": Read(ttl=3600, resources="order:{order}", share="everyone", origin="shop"),
        "cancel": Write(resources="order:{order}"),
        "refund": Write(resources="order:{order}", once_within=600),
    },
    store=sys.argv[1],
)

def answer(*fields):
    print(json.dumps(fields), flush=True)

while line := sys.stdin.readline():
    name, number, value = json.loads(line)

    def tool(order):
        if value == "wait":
            answer("running")
            sys.stdin.readline()
        return value

    outcome = gov.session(user="alice").call(name, {"order": number}, tool)
    answer(str(outcome.status), outcome.value if outcome.has_value else None)
"""


def extract(folder):
    archive = folder / "tree.tar"
    command = ["git", "archive", "-o", archive, _COMMIT, "governor_core"]
    if subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip("release 0.1.0 is not in this checkout's history")
    with tarfile.open(archive) as tree:
        tree.extractall(folder, filter="data")
    return folder


@contextlib.contextmanager
def released_worker(folder, url):
    """Gives a function that makes a call there. A tool whose value is "wait" runs until the next call."""
    process = subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, url],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def call(name="", order=7, value="ok"):
        print(json.dumps([name, order, value]), file=process.stdin, flush=True)
        return tuple(json.loads(process.stdout.readline()))

    with process:
        try:
            yield call
        finally:
            process.kill()
