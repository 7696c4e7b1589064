"""What must keep working under the middleware and under wrapped tools alike."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain.agents import AgentState
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, StructuredTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from governor_core import Governor, GovernorWarning, Read, Write
from tests.adapters.langchain.conftest import asking, results, thread, tool_messages
from tests.support.doubles import Counter
from tests.support.scripted_server import call

LOOK = call("look")


@dataclass
class Customer:
    name: str
    tenant: str = "acme"


class CustomerState(AgentState):
    customer: str


def counters(runs, name="look", **options):
    return StructuredTool.from_function(lambda: runs(), name=name, description="A tool.", **options)


def test_a_hit_is_a_new_message_with_the_same_artifact(either, server):
    runs = Counter(("two rows", {"rows": (1, 2), "raw": b"\x00"}))
    agent = either(Governor({"look": Read()}), [counters(runs, response_format="content_and_artifact")])
    miss, hit = tool_messages(agent.invoke(asking(server.on("q", LOOK, LOOK))))
    assert runs.runs == 1
    assert hit.model_dump(exclude={"id", "tool_call_id"}) == miss.model_dump(exclude={"id", "tool_call_id"})
    assert hit.artifact == runs.results[0][1] and hit.artifact is not miss.artifact
    assert hit.id != miss.id and hit.tool_call_id != miss.tool_call_id


@pytest.mark.parametrize("is_async", [False, True])
def test_with_no_thread_each_run_is_a_session_of_its_own(either, server, is_async):
    agent = either(Governor({"look": Read()}), [counters(Counter())])
    question = asking(server.on("q", LOOK, LOOK))
    runs = [asyncio.run(agent.ainvoke(question)) if is_async else agent.invoke(question) for _ in range(3)]
    assert [results(each) for each in runs] == [["1", "1"], ["2", "2"], ["3", "3"]]


def test_an_enclosing_session_is_used_and_takes_one_user_only(either, server):
    gov = Governor({"look": Read()})
    agent = either(
        gov, [counters(Counter())], user=lambda runtime: runtime.context.name, context_schema=Customer
    )
    question = asking(server.on("q", LOOK))
    with gov.session("chat") as session:
        assert [results(agent.invoke(question, context=Customer("alice"))) for _ in range(2)] == [
            ["1"],
            ["1"],
        ]
        assert session.user == "alice"
        with pytest.raises(ValueError, match="two different users"):
            agent.invoke(question, context=Customer("bob"))
    with pytest.raises(ValueError, match="must not be empty"):
        agent.invoke(question, context=Customer(""))


def by_runtime(runtime: ToolRuntime[Customer]) -> str:
    return runtime.context.name


def by_state(customer: Annotated[str, InjectedState("customer")]) -> str:
    return customer


def by_config(config: RunnableConfig) -> str:
    return config["configurable"]["customer"]


@pytest.mark.parametrize("function", [by_runtime, by_state, by_config])
def test_a_tool_with_injected_inputs_is_shared_within_a_session_only(either, server, function):
    gov = Governor({"look": Read(share="everyone")})
    look = tool("look", description="Who am I?")(function)
    agent = either(gov, [look], context_schema=Customer, state_schema=CustomerState)
    server.on("q", LOOK, LOOK)
    with pytest.warns(GovernorWarning, match="injects") as caught:
        for name in ("alice", "bob"):
            given = {**asking("q"), "customer": name}
            state = agent.invoke(given, {"configurable": {"customer": name}}, context=Customer(name))
            assert results(state) == [name, name]
    assert [each.category for each in caught].count(GovernorWarning) == 1 and gov.stats().hits == 2


@pytest.mark.parametrize("vary", ["context.tenant", lambda injected: injected.context.tenant])
def test_vary_says_which_injected_inputs_matter(either, server, vary):
    gov = Governor({"look": Read(share="everyone", vary=vary)})
    agent = either(gov, [tool("look", description="A tool.")(by_runtime)], context_schema=Customer)
    customers = [Customer("alice"), Customer("bob"), Customer("carol", "globex")]
    answers = [results(agent.invoke(asking(server.on("q", LOOK)), context=each)) for each in customers]
    assert answers == [["alice"], ["alice"], ["carol"]]


def test_a_command_is_passed_on_and_never_stored(either, server):
    runs = Counter()

    @tool
    def look(call_id: Annotated[str, InjectedToolCallId]) -> Command:
        """Updates the state."""
        return Command(
            update={"customer": f"run {runs()}", "messages": [ToolMessage("ok", tool_call_id=call_id)]}
        )

    agent = either(Governor({"look": Read()}), [look], state_schema=CustomerState)
    state = agent.invoke(asking(server.on("q", LOOK, LOOK, LOOK)))
    assert state["customer"] == "run 3" and "Loop warning" in results(state)[2]


def test_a_flagged_error_is_not_stored(either, server):
    look = counters(Counter(ToolException("try later"), "fine"), handle_tool_error=True)
    assert results(either(Governor({"look": Read()}), [look]).invoke(asking(server.on("q", LOOK, LOOK)))) == [
        "try later",
        "fine",
    ]


def test_is_error_sees_the_value_that_langchain_made_into_text(either, server):
    gov = Governor({"look": Read(is_error=lambda result: result["code"] != 200)})
    agent = either(gov, [counters(runs := Counter({"code": 500}, {"code": 200}))])
    agent.invoke(asking(server.on("q", LOOK, LOOK, LOOK)))
    assert runs.runs == 2


def test_an_exception_ends_the_run_unchanged(either, server):
    agent = either(Governor(), [counters(Counter(error := KeyError("boom")))])
    with pytest.raises(KeyError) as raised:
        agent.invoke(asking(server.on("q", LOOK)))
    assert raised.value is error


def test_bad_arguments_reach_the_model_and_start_no_grace(either, server):
    @tool
    def change(amount: int) -> str:
        """Changes things."""
        return "ok"

    agent = either(Governor({"look": Read()}), [change, counters(Counter())])
    answer = results(agent.invoke(asking(server.on("q", call("change", amount="lots"), LOOK, LOOK))))
    assert "valid integer" in answer[0] and answer[1:] == ["1", "1"]


def test_an_interrupt_is_no_failure_and_a_resumption_no_new_turn(either, server):
    @tool
    def ask_person() -> str:
        """Asks a person."""
        return interrupt("may I?")

    gov = Governor({"ask_person": Read(ttl=0), "look": Read()})
    gov.subscribe((events := []).append)
    agent = either(gov, [ask_person, counters(Counter("same"))], checkpointer=InMemorySaver())
    paused = agent.invoke(asking(server.on("q", LOOK, LOOK, call("ask_person"), LOOK)), thread())
    assert paused["__interrupt__"][0].value == "may I?"
    assert (events[-1].reason, events[-1].failed) == ("it paused the run", False)
    answer = results(agent.invoke(Command(resume="yes"), thread()))
    assert answer[2] == "yes" and "Loop warning" in answer[3]


def test_each_run_of_a_subagent_has_its_own_session_and_count_and_its_parents_user(either, server):
    gov = Governor({"look": Read(), "delegate": Write(resources=[])})
    gov.subscribe((events := []).append)
    with pytest.warns(GovernorWarning):  # each agent has only one of the two tools
        subagent = either(gov, [counters(Counter())])
        server.on("inner", LOOK, LOOK)

        @tool
        def delegate() -> list:
            """Asks the subagent twice."""
            return [results(subagent.invoke(asking("inner"))) for _ in range(2)]

        state = either(gov, [delegate], user="alice").invoke(asking(server.on("outer", call("delegate"))))
    assert results(state) == ['[["1", "1"], ["2", "2"]]']
    assert {event.user for event in events} == {"alice"}


def test_declarations_that_do_not_fit_the_agent_draw_one_warning_each(either, server):
    gov = Governor({"lok": Read(), "l*": Read(resources="thing:{id}")})
    with pytest.warns(GovernorWarning) as caught:
        for _ in range(2):
            either(gov, [counters(Counter())]).invoke(asking(server.on("q", LOOK)))
    template, name = (str(each.message) for each in caught)
    assert "names 'id'" in template and "'lok' matches none" in name and "Did you mean 'look'" in name
