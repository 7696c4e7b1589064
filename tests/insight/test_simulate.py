import json
from pathlib import Path

import pytest

from governor_core import Governor, GovernorWarning, Read, Retry, Write
from governor_core.insight import simulate
from tests.insight.conftest import DAY, POLICY, episode, figures
from tests.support.doubles import Counter

OPEN = ("get_order", "7", "open")


def test_with_no_policy_nothing_is_served(save):
    assert figures(simulate(save(episode()))) == (5, 0, 0)


def test_a_wrong_declaration_shows_as_stale_hits(save):
    wrong = {"get_order": Read(resources="order"), "cancel_order": Write(resources=[])}
    found = simulate(save(episode([OPEN, *DAY[2:4]])), wrong)
    assert figures(found) == (3, 1, 1)
    assert found.stale_hits[0].number == 3 and found.tools["get_order"].stale == 1


def test_a_first_message_is_no_user(save):
    assert simulate(save(episode([OPEN]), episode([OPEN])), {"get_order": Read(share="user")}).hits == 0


def test_episodes_share_within_a_world_which_each_begins_afresh(save):
    changed = episode([DAY[2], DAY[3]], world="a")
    trace = save(
        changed, episode([OPEN], world="a"), episode([OPEN], world="a"), episode([DAY[3]], world="b")
    )
    assert figures(simulate(trace, "policy.toml")) == (5, 1, 0)


def test_a_failed_writes_grace_lasts_to_the_end_of_its_episode(save):
    failed = episode([DAY[2], OPEN, OPEN])
    failed["calls"][0]["error_flag"] = True
    assert simulate(save(failed), "policy.toml").hits == 0
    assert simulate(save(failed, episode([OPEN]), episode([OPEN])), "policy.toml").hits == 1


def test_a_stopped_turns_writes_still_invalidate(save):
    trace = save(episode([*[OPEN] * 6, DAY[2]]), episode([DAY[3]]))
    found = simulate(trace, "policy.toml")
    assert (found.calls, found.loops_stopped, found.stopped, found.stale) == (8, 1, 2, 0)
    Path("quiet.toml").write_text(f"loops = false\n{POLICY}")
    assert figures(simulate(trace, "quiet.toml")) == (8, 5, 0)


def test_nothing_of_the_real_deployment_is_touched(save):
    deployed = 'store = "sqlite:///live.db"\nrecording = "live.jsonl"\nshadow = true'
    live = f"{deployed}\n{POLICY}confirm = true\n[inbound]"
    Path("live.toml").write_text(live)
    assert figures(simulate(save(episode()), "live.toml")) == (5, 2, 1)
    assert sorted(path.name for path in Path().iterdir()) == ["live.toml", "policy.toml", "trace"]


def test_a_failure_is_not_retried_and_a_repeated_payment_is_held(save):
    declared = {
        "get_order": Read(retry=Retry(backoff=1000)),
        "cancel_order": lambda args: Write(once_within=60),
    }
    found = simulate(save(episode([("get_order", "7", "Error: 503 timed out"), DAY[2], DAY[2]])), declared)
    assert (found.calls, found.already_done) == (3, 1)


def record(clock, name, script, tools=None):
    with Governor(tools, recording=name, clock=clock) as gov:
        for at, act in script:
            clock.now = at
            act(gov, gov.session("chat", user="alice"))


def reads(clock, result="open"):
    return lambda gov, session: session.call(
        "get_order", {"order_id": "7"}, lambda order_id: clock.advance(2) or result
    )


def test_a_recordings_times_give_expiry_and_time_saved(clock):
    record(clock, "trace", [(at, reads(clock)) for at in (1000, 1050, 1070)])
    found = simulate("trace", "policy.toml")
    assert (found.hits, found.time_saved, found.miss_reasons["expired"]) == (1, 2.0, 1)


def test_workers_files_are_merged_by_time(clock):
    record(clock, "one", [(1000, reads(clock)), (1020, reads(clock, "cancelled"))])
    record(
        clock,
        "two",
        [(1010, lambda gov, session: session.call("cancel_order", {"order_id": "7"}, Counter()))],
    )
    assert simulate("one", "policy.toml").stale == 1
    assert figures(simulate(["one", "two"], "policy.toml")) == (3, 0, 0)


def test_a_recorded_invalidation_is_played(clock):
    script = [
        (1000, reads(clock)),
        (1010, lambda gov, _: gov.invalidate("order:7")),
        (1020, reads(clock, "new")),
    ]
    record(clock, "trace", script)
    assert figures(simulate("trace", "policy.toml")) == (2, 0, 0)


def test_a_recorded_hit_checks_nothing(clock):
    record(clock, "trace", [(1000, reads(clock)), (1010, reads(clock))], {"get_order": Read()})
    found = simulate("trace", "policy.toml")
    assert (found.hits, found.checked) == (1, 0) and "1 hits cannot be checked" in found._repr_html_()


def test_the_command_lists_every_stale_hit(save, command):
    trace = save(*(episode(world=str(number)) for number in range(1100)))
    code, out, errors = command("simulate", trace, "--policy", "policy.toml", "--json")
    found = json.loads(out)
    assert (code, errors, list(found)[:3]) == (0, "", ["calls", "hits", "stale"])
    assert [hit["line"] for hit in found["stale_hits"]] == list(range(1, 1101)) and found["stale"] == 1100


@pytest.mark.parametrize(("calls", "code"), [(DAY, 1), (DAY[:4], 0)])
def test_a_stale_hit_can_fail_a_build(save, command, calls, code):
    assert command("simulate", save(episode(calls)), "--policy", "policy.toml", "--fail-on-stale")[0] == code


def test_more_files_than_may_be_open_are_merged_too(clock, monkeypatch):
    monkeypatch.setattr("governor_core.insight.traces.reader._MAX_OPEN", 1)
    for name in "abc":
        record(clock, name, [(1000, reads(clock)), (1010, reads(clock))])
    assert figures(simulate(list("abc"), "policy.toml")) == (6, 5, 0)


def test_what_the_governor_could_not_store_or_held_back_is_no_hit():
    with Governor({"pay": Write(once_within=60)}, recording="trace") as gov, gov.session() as session:
        for order in range(2):
            session.call("get_order", {}, object)
            session.call("get_order", {"order_id": [order]}, lambda order_id: order_id.pop())
            session.call("pay", {}, Counter())
    with pytest.warns(GovernorWarning, match="1 recorded calls were held back"):
        assert figures(simulate("trace", {"get_order": Read(), "pay": Write(resources=[])})) == (5, 0, 0)
