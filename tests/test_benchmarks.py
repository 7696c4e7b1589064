"""The benchmarks run, and check their own premises. No time is asserted."""

from benchmarks import agents, end_to_end, footprint, insight, speed


def test_each_ratio_is_reported(capsys):
    speed.main(["--large", "2000", "--rounds", "1"])
    agents.main(["--rounds", "1"])
    footprint.main(["--rounds", "1", "--sessions", "100"])
    insight.main(["--calls", "2000"])
    printed = capsys.readouterr().out
    assert printed.count(" µs   ") == 40 and "400 hits" in printed and "'stale': 0" in printed


def test_in_a_day_the_governor_saves_and_is_never_wrong(monkeypatch):
    monkeypatch.setattr(end_to_end, "MODEL_SECONDS", 0)
    monkeypatch.setattr(end_to_end, "TOOL_SECONDS", 0)
    monkeypatch.setattr(end_to_end, "USERS", 3)
    rows = end_to_end.main(["--questions", "50"])
    assert [name for name, row in rows.items() if row["wrong answers"]] == ["naive cache of tools"]
    for figure in ("model calls", "tool calls", "tokens"):
        assert rows["governor, replay for all"][figure] < rows["no governor"][figure]
