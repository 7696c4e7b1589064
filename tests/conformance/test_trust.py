"""Shadow mode, verification and recording, in each real agent."""

import json
import queue

from governor_core import Governor, Replay
from governor_core.insight import simulate
from tests.conformance.conftest import DECLARATIONS
from tests.support.doubles import PATIENCE
from tests.support.scripted_server import call


def test_in_shadow_mode_a_loop_runs_to_its_end_and_is_recorded(make_agent, server, backend, tmp_path):
    question = server.on("Again and again", *[call("get_order", order_id="7")] * 7)
    with Governor(DECLARATIONS, shadow=True, replay=Replay(), recording=tmp_path / "trace") as gov:
        assert json.loads(make_agent(governor=gov).ask(question, "alice")) == ["open"] * 7
    assert backend.runs["get_order"] == 7 and (gov.stats().hits, gov.stats().loops_stopped) == (1, 1)
    played = simulate(tmp_path / "trace", DECLARATIONS)
    assert (played.calls, played.hits, played.checked, played.loops_stopped) == (7, 1, 1, 1)


def test_verification_finds_a_change_from_outside(make_agent, server, backend):
    question, verdicts = server.on("Status", call("get_order", order_id="7")), queue.Queue()
    with Governor(DECLARATIONS, verify=1) as gov:
        gov.subscribe(lambda event: event.kind == "verify" and verdicts.put(event.wrong))
        agent = make_agent(governor=gov)
        agent.ask(question, "alice", "a")
        backend.orders["7"] = "shipped"
        assert agent.ask(question, "alice", "b") == '["open"]' and verdicts.get(timeout=PATIENCE) is True
        assert agent.ask(question, "alice", "c") == '["shipped"]'
