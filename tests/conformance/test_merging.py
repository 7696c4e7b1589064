"""Equal calls at one moment run once. These scenarios watch the core's insides, so they are not shipped."""

from governor_core import Replay
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.shop import ORDER
from tests.conformance.every_driver import on_every_driver
from tests.support.doubles import PATIENCE, in_thread


class Merging(Scenarios):
    @needs("runs_parallel_calls")
    def test_equal_parallel_reads_run_once_and_are_no_loop(self, env, followers):
        gov = env.governor()
        env.shop.during["get_order"] = lambda: followers.expect(2)
        assert env.agent(gov).results(env.server.on("order", [ORDER] * 6)) == ["open"] * 6
        assert env.shop.runs == {"get_order": 1}
        assert gov.stats().joins >= 2 and gov.stats().loops_warned == 0

    @needs("governs_model_calls")
    def test_equal_questions_at_one_moment_share_a_model_call(self, env, gate, followers):
        agent = env.agent(env.governor(replay=Replay()))
        question = env.server.on("Hours?", lambda view: gate.hold() or "9 to 5")
        asking = [in_thread(agent.ask, question, "alice", "a")]
        gate.reached()
        asking.append(in_thread(agent.ask, question, "alice", "b"))
        followers.expect()
        gate.open()
        assert [each.result(PATIENCE) for each in asking] == ["9 to 5"] * 2 and len(env.server.views) == 1


globals().update(on_every_driver(Merging))
