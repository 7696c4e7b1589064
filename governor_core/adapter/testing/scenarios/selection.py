"""Scenarios for tool selection, which offers the model only some of the tools."""

from governor_core import Selection
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import call


class SelectionScenarios(Scenarios):
    @needs("governs_model_calls", "search_extra")
    def test_the_offered_tools_only_grow_and_keep_their_order(self, env: Environment) -> None:
        agent = env.agent(select=Selection(1, pinned="job_status"))
        questions = [
            env.server.on("Search the documentation, hurry", call("search_docs", query="x")),
            env.server.on("yes", "Fine."),
            env.server.on("Cancel it", "Done."),
        ]
        for question in questions:
            agent.ask(question)
        first = ["job_status", "search_docs"]
        assert [view.offered for view in env.server.views] == [first, first, first, [*first, "cancel_order"]]
        agent.ask(questions[2], "bob")
        assert env.server.views[-1].offered == ["job_status", "cancel_order"]

    @needs("governs_model_calls", "search_extra")
    def test_a_yes_gets_the_tool_that_the_model_proposed(self, env: Environment) -> None:
        agent = env.agent(select=Selection(1))
        agent.ask(env.server.on("Search the documentation", "Shall I cancel it?"))
        agent.ask(env.server.on("Yes please", "Done."))
        assert env.server.views[-1].offered == ["search_docs", "cancel_order"]

    @needs("governs_model_calls", "search_extra")
    def test_a_tool_that_no_word_matches_is_found_and_added(self, env: Environment) -> None:
        search = call("search_more_tools", query="cancel")
        question = env.server.on("I changed my mind", search, call("cancel_order", order_id="7"))
        assert env.agent(select=Selection(1)).results(question)[1] == "ok"
        first, second, _ = (view.offered for view in env.server.views)
        assert "search_more_tools" in first and second == [*first, "cancel_order"]
