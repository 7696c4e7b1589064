"""Scenarios for the inbound pipeline, which sees a user's message before the model does."""

import json
import re

from governor_core import Governor, Replay, Write
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Reply, View, call, forever
from governor_core.adapter.testing.shop import CANCEL, DECLARATIONS, ORDER
from governor_core.adapter.testing.timing import TIMEOUT, in_thread
from governor_core.inbound import DROP, Gate, Guard, InboundMessage, Pipeline, Profile, Transform, mcp_profile


def _governor(env: Environment, pipeline: Pipeline) -> Governor:
    declared = {**DECLARATIONS, "cancel_order": Write(resources="order:{order_id}", confirm=True)}
    return env.governor(declared, inbound=pipeline, replay=Replay())


class InboundScenarios(Scenarios):
    @needs("governs_model_calls")
    def test_a_rewrite_is_what_the_model_sees_then_and_later(self, env: Environment) -> None:
        pipeline = Pipeline.default()
        gov = _governor(env, pipeline)
        agent = env.agent(gov)
        seen: list[InboundMessage] = []
        pipeline.append(Gate("count", seen.append))
        env.server.on("Order 7, password=[secret]", ORDER)
        env.server.on("Thanks", "Bye.")
        for chat in "ab":
            assert agent.ask(f"Order 7, password=hunter2{chat}", "alice", chat) == '["open"]'
        agent.ask("Thanks", "alice", "b")
        assert len(env.server.views) == 5  # an answer about one value is not replayed for another
        assert len(seen) == 3
        sent = json.dumps(env.server.views[-1].body)
        assert "hunter2" not in sent
        assert "password=[secret-" in sent

    @needs("governs_model_calls")
    def test_a_tool_gets_a_masked_value_in_that_conversation_alone(self, env: Environment) -> None:
        agent = env.agent(_governor(env, Pipeline.default()))
        passed_on: list[str] = []

        def pass_on(view: View) -> Reply:
            passed_on.extend(re.findall(r"\[secret-\w+\]", view.question))
            return json.dumps(view.results) if view.step else call("cancel_order", order_id=passed_on[0])

        for question in ("Cancel password=[secret]", "Cancel hers"):
            env.server.on(question, pass_on)
        env.server.on("yes", lambda view: json.dumps(view.results))
        assert "needs the user's confirmation" in agent.ask("Cancel password=hunter2")
        assert "cannot be restored" in agent.ask("Cancel hers", "bob")
        assert agent.results("yes") == ["ok"]
        assert env.shop.orders["hunter2"] == "cancelled"
        assert env.shop.runs["cancel_order"] == 1
        assert not any("hunter2" in json.dumps(view.body) for view in env.server.views)

    @needs("governs_model_calls")
    def test_a_yes_covers_the_calls_of_two_steps(self, env: Environment) -> None:
        agent = env.agent(_governor(env, Pipeline.default()))
        agent.ask(env.server.on("Cancel 7 and 8", CANCEL, call("cancel_order", order_id="8"), "Both?"))
        env.server.on("yes", lambda view: CANCEL if view.step == 1 else json.dumps(view.results))
        eighth, seventh = agent.results("yes")
        assert "waiting too" in eighth
        assert seventh == "ok"
        assert env.shop.orders == {"7": "cancelled", "8": "cancelled"}

    @needs("governs_model_calls")
    def test_an_opening_yes_confirms_and_a_hedged_one_drops_the_call(self, env: Environment) -> None:
        agent = env.agent(_governor(env, Pipeline.default()))
        agent.ask(env.server.on("Cancel 7", CANCEL))
        assert "needs the user's confirmation" in agent.ask(env.server.on("Yes, but not today", CANCEL))
        assert "dropped without being run" in env.server.views[-1].question
        told = env.server.views[-1].question
        assert agent.results(env.server.on("Yes, please proceed.", CANCEL)) == ["ok"]
        assert json.dumps(told) in json.dumps(env.server.views[-1].body)

    @needs("governs_model_calls")
    def test_a_block_is_the_final_answer_and_no_model_ever_sees_the_message(self, env: Environment) -> None:
        pipeline = Pipeline.default()
        gov = _governor(env, pipeline)
        agent = env.agent(gov)
        question = env.server.on("Order 7", ORDER)
        agent.ask(question, "alice", "earlier")
        pipeline.append(
            Guard("closed", lambda message: "We are closed." if "Order" in message.text else None)
        )
        pipeline.append(Transform("spam", lambda message: DROP if "spam" in message.text else message.text))
        assert [agent.ask(text) for text in (question, "spam")] == ["We are closed.", ""]
        assert (len(env.server.views), gov.stats().replay.hits, gov.stats().calls) == (2, 0, 1)
        assert agent.ask(env.server.on("Hello", "Hi.")) == "Hi."
        sent = env.server.views[-1].messages
        assert [message["role"] for message in sent if message["role"] != "system"] == ["user"]

    @needs("governs_model_calls")
    def test_a_confirmed_write_runs_once_with_its_parked_arguments(self, env: Environment) -> None:
        agent = env.agent(_governor(env, Pipeline.default()))
        said = agent.ask(env.server.on("Cancel 7", CANCEL))
        assert "needs the user's confirmation" in said
        assert not env.shop.runs
        env.server.on(
            "yes",
            lambda view: json.dumps(view.results) if view.step != 1 else call("cancel_order", order_id="8"),
        )
        assert agent.ask("yes", "bob") == "[]"
        assert not env.shop.runs
        ran, parked = agent.results("yes")
        assert ran == "ok"
        assert "needs the user's confirmation" in parked
        agent.ask(env.server.on("No, wait", "Fine."))
        agent.ask(env.server.on("yes", "To what?"))
        assert env.shop.orders == {"7": "cancelled"}
        assert env.shop.runs["cancel_order"] == 1

    @needs("governs_model_calls")
    def test_stop_ends_a_run_at_its_next_step_with_a_valid_transcript(self, env: Environment) -> None:
        pipeline = Pipeline.default()
        gov = _governor(env, pipeline)
        agent = env.agent(gov)
        session: list[str] = []
        pipeline.append(Gate("note", lambda message: session.append(message.session)))
        env.shop.during["job_status"] = lambda: in_thread(
            gov.session(session[0], user="alice").admit, "/stop"
        ).result(TIMEOUT)
        said = agent.ask(env.server.on("Wait for it", forever(call("job_status", job="1"))))
        assert "as you asked" in said
        assert len(env.server.views) == 1
        assert agent.ask(env.server.on("Hello", "Hi.")) == "Hi."

    @needs("governs_model_calls")
    def test_a_profile_decides_what_is_offered_and_what_runs(self, env: Environment) -> None:
        pipeline = Pipeline.default()
        gov = _governor(env, pipeline)
        agent = env.agent(gov)
        pipeline.replace("mcp_profile", mcp_profile({"docs": Profile(tools="search_*", keywords="manual")}))
        said = agent.ask(env.server.on("The manual", ORDER))
        assert env.server.views[0].offered == ["search_docs"]
        assert "not available" in said
        assert not env.shop.runs
