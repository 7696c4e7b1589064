import json
import re
import tomllib

import pytest

from governor_core.insight.command.main import main

POLICY = """
[tools."get_*"]
effect = "read"
ttl = 60
resources = "order:{order_id}"
share = "everyone"

[tools.cancel_order]
effect = "write"
resources = "order:{order_id}"
"""
# Played through POLICY: a miss, a hit, a write, a miss, and a hit that a change from outside has made stale.
DAY = [
    ("get_order", "7", "open"),
    ("get_order", "7", "open"),
    ("cancel_order", "7", "ok"),
    ("get_order", "7", "cancelled"),
    ("get_order", "7", "remboursé ✓"),
]


def episode(calls=DAY, **fields):
    made = [
        {"turn": turn, "tool": tool, "args": {"order_id": order}, "result": result}
        for turn, (tool, order, result) in enumerate(calls)
    ]
    return {"user": "Where is my order?", "calls": made, **fields}


def uncommented(advice):
    return re.sub(r"(?m)^# (\w+ = )", r"\1", advice)


def proposed(advice):
    return tomllib.loads(uncommented(advice))["tools"]


def figures(simulation):
    return simulation.calls, simulation.hits, simulation.stale


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.toml").write_text(POLICY)


@pytest.fixture
def save(tmp_path):
    """Saves bytes as they are, and anything else as JSON Lines."""

    def save(*values, name="trace"):
        lines = (each if isinstance(each, bytes) else json.dumps(each).encode() + b"\n" for each in values)
        (tmp_path / name).write_bytes(b"".join(lines))
        return name

    return save


@pytest.fixture
def command(capsys):
    def run(*arguments):
        try:
            code = main(arguments)
        except SystemExit as exit:
            code = exit.code
        return code, *capsys.readouterr()

    return run
