"""Scenarios for shadow mode, recording and the verification of cache hits."""

import queue
from pathlib import Path

from governor_core import Replay
from governor_core.adapter.testing.base import Scenarios
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.shop import DECLARATIONS, ORDER
from governor_core.adapter.testing.timing import TIMEOUT
from governor_core.insight import simulate


class InsightScenarios(Scenarios):
    def test_in_shadow_mode_a_loop_runs_to_its_end_and_is_recorded(
        self, env: Environment, tmp_path: Path
    ) -> None:
        question = env.server.on("Again and again", *[ORDER] * 7)
        gov = env.governor(shadow=True, replay=Replay(), recording=tmp_path / "trace")
        assert env.agent(gov).results(question) == ["open"] * 7
        gov.close()  # writes the rest of the recording
        assert env.shop.runs["get_order"] == 7
        assert (gov.stats().hits, gov.stats().loops_stopped) == (1, 1)
        played = simulate(tmp_path / "trace", DECLARATIONS)
        assert (played.calls, played.hits, played.checked, played.loops_stopped) == (7, 1, 1, 1)

    def test_verification_finds_a_change_from_outside(self, env: Environment) -> None:
        question = env.server.on("Status", ORDER)
        verdicts: queue.Queue[bool | None] = queue.Queue()
        gov = env.governor(verify=1)
        gov.subscribe(lambda event: verdicts.put(event.wrong) if event.kind == "verify" else None)
        agent = env.agent(gov)
        agent.ask(question, "alice", "a")
        env.shop.orders["7"] = "shipped"
        assert agent.ask(question, "alice", "b") == '["open"]'
        assert verdicts.get(timeout=TIMEOUT) is True
        assert agent.ask(question, "alice", "c") == '["shipped"]'
