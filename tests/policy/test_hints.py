"""The forms of `trust_read_only_hint`."""

import pytest

from governor_core import Governor, GovernorWarning, PolicyError, Read, Write
from governor_core.policy.tool import Tool


def from_file(tmp_path, text):
    (tmp_path / "p.toml").write_text(text)
    return Governor.from_file(tmp_path / "p.toml")


def test_the_policy_file_gives_each_server_its_read(tmp_path):
    with from_file(tmp_path, "[trust_read_only_hint]\ndocs = {}\ntime = { ttl = 0 }") as gov:
        tools = [Tool("a", server=name, read_only_hint=True) for name in ("docs", "time", "other")]
        tools.append(Tool("a", server="docs"))
        gov._engine.services.declarations.check_against(tools)
        policies = [gov._engine.services.declarations.fixed_policy(tool) for tool in tools]
    assert policies == [Read(), Read(ttl=0), Write(), Write()]


def test_true_in_the_policy_file_warns_once(tmp_path):
    with pytest.warns(GovernorWarning, match="read-only does not mean stable") as warned:
        from_file(tmp_path, "trust_read_only_hint = true").close()
    assert len(warned) == 1


@pytest.mark.parametrize(
    "value, problem",
    [
        ("7", "list of strings"),
        ("{ time = 0 }", "trust_read_only_hint.time: it must be a table"),
        ("{ time = { tll = 0 } }", "Did you mean 'ttl'"),
        ("{ time = { effect = 'write' } }", "must give 'time' a Read"),
    ],
)
def test_a_mistake_is_named(tmp_path, value, problem):
    with pytest.raises(PolicyError, match=problem):
        from_file(tmp_path, f"trust_read_only_hint = {value}")
