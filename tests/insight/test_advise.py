import tomllib
from pathlib import Path

import pytest

from governor_core import Governor, Read
from governor_core.insight import advise, simulate
from tests.insight.conftest import episode
from tests.support.doubles import Counter


def day(order):
    read = ("get_order", order, "open")
    calls = [
        read,
        ("note", order, "ok"),
        read,
        ("cancel_order", order, order),
        ("get_order", order, "cancelled"),
    ]
    return episode([*calls, ("clock", "", f"{order}1"), ("clock", "", f"{order}2")])


@pytest.fixture
def advice(save):
    return advise(save(*map(day, "1234")))


def section(advice, tool):
    return advice.partition(f'[tools."{tool}"]\n')[2].partition("\n\n")[0]


def test_it_loads_as_it_is_and_serves_nothing(advice):
    Path("advice.toml").write_text(advice)
    assert tomllib.loads(advice)["tools"] == {
        "get_order": {},
        "clock": {},
        "note": {},
        "cancel_order": {"effect": "write", "resources": ["order:{order_id}"]},
    }
    assert simulate("trace", "advice.toml").hits == 0


def test_it_gives_its_reasons_in_two_lines(advice):
    assert section(advice, "get_order").splitlines()[:3] == [
        '# Looks like a read: its name says "get".',
        "# 12 calls; 4 of 8 repeats gave the same result.",
        '# effect = "read"',
    ]
    assert '# effect = "poll"' in section(advice, "clock") and "effect" not in section(advice, "note")


def test_sharing_is_proposed_only_as_far_as_repeats_agreed():
    with Governor(recording="trace") as gov:
        for user in range(12):
            for _ in range(2):
                gov.session(user=user).call("profile", {}, Counter(f"of {user}"))
                gov.session(user=user).call("docs", {}, Counter("the same"))
    advice = advise("trace")
    assert '# share = "user"' in section(advice, "profile") and '# share = "everyone"' in section(
        advice, "docs"
    )


def test_a_hit_is_no_evidence():
    with Governor({"get": Read()}, recording="trace") as gov, gov.session() as session:
        for _ in range(5):
            session.call("get", {}, Counter())
    assert "repeat" not in advise("trace") and "4 more calls did not run" in advise("trace")


@pytest.mark.parametrize(
    "name", ['a"]\neffect = "read"\n#', "a.b", "*", "", "\x1b[2J\x7f", "\ud800", "😀\u2028\\"]
)
def test_a_tools_name_stays_a_name(save, name):
    advice = advise(save(episode([("get", "1", "a"), (name, "1", "ok"), ("get", "1", "b")])))
    Path("advice.toml").write_text(advice, encoding="utf-8")
    Governor.from_file("advice.toml").close()
    tools = tomllib.loads(advice)["tools"]
    assert tools.pop("get") == {} and tools.pop(name, {}).get("effect") in (None, "write") and not tools
    assert advice.replace("\n", "").isprintable() and '"*"' not in advice
