"""One middleware with no user serves agents whose tools each have their own."""

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from governor_adapters.langchain import GovernorMiddleware, govern_tools
from governor_core import Governor, GovernorWarning, Read, Replay, Write
from governor_core.inbound import Pipeline
from tests.adapters.langchain.conftest import asking, results, thread
from tests.support.doubles import Counter
from tests.support.drivers import chat_openai
from tests.support.scripted_server import call

pytestmark = pytest.mark.filterwarnings("ignore:The declaration")


def tools_counted_by(counter):
    def orders() -> str:
        """Lists the user's orders."""
        return f"orders {counter()}"

    def refund() -> str:
        """Refunds the user."""
        return f"refund {counter()}"

    return orders, refund


@pytest.fixture
def agents(server):
    def agents(gov, tools_of):
        middleware, model = GovernorMiddleware(gov), chat_openai(server.endpoint)
        return {
            user: create_agent(model, tools_of(user), middleware=[middleware], checkpointer=InMemorySaver())
            for user in ("alice", "bob")
        }

    return agents


@pytest.mark.parametrize("as_option", [str, lambda user: lambda runtime: user], ids=["id", "function"])
@pytest.mark.parametrize("wrapped", [1, 2], ids=["one wrapped", "all wrapped"])
def test_each_user_gets_their_own_results_and_claims(agents, server, as_option, wrapped):
    gov = Governor(
        {"orders": Read(share="user", resources="orders"), "refund": Write(once_within=600, resources=[])}
    )
    tools, question = tools_counted_by(Counter()), asking(server.on("q", call("orders"), call("refund")))
    by_user = agents(
        gov, lambda user: [*govern_tools(tools[:wrapped], gov, user=as_option(user)), *tools[wrapped:]]
    )
    told = [
        results(by_user[user].invoke(question, thread(n))) for n, user in enumerate(["alice", "bob", "alice"])
    ]
    assert told[:2] == [["orders 1", "refund 2"], ["orders 3", "refund 4"]]
    assert told[2][0] == "orders 1" and told[2][1].startswith("refund 2")


def test_answers_are_replayed_for_their_own_user(agents, server):
    gov, said = Governor({"orders": Read()}, replay=Replay(share="user")), Counter()
    by_user = agents(gov, lambda user: govern_tools(tools_counted_by(said)[:1], gov, user=user))
    question = asking(server.on("q", lambda view: f"answer {said()}"))
    told = [by_user[user].invoke(question, thread(n)) for n, user in enumerate(["alice", "bob", "alice"])]
    assert [state["messages"][-1].text for state in told] == ["answer 1", "answer 2", "answer 1"]


async def test_a_yes_confirms_only_its_own_users_write(agents, server):
    gov, paid = Governor({"refund": Write(confirm=True)}, inbound=Pipeline.default()), Counter()
    by_user = agents(gov, lambda user: govern_tools(tools_counted_by(paid)[1:], gov, user=user))
    by_user["alice"].invoke(asking(server.on("q", call("refund"))), thread())
    by_user["bob"].invoke(asking(server.on("yes")), thread())
    assert paid.runs == 0
    await by_user["alice"].ainvoke(asking("yes"), thread())
    assert paid.runs == 1


def test_tools_of_different_users_in_one_agent_each_keep_their_own(agents, server):
    gov, (orders, refund), users = Governor(), tools_counted_by(Counter()), []
    gov.subscribe(lambda event: users.append(event.user))
    mixed = [*govern_tools([orders], gov, user="alice"), *govern_tools([refund], gov, user="bob")]
    with pytest.warns(GovernorWarning, match="different users"):
        agents(gov, lambda user: mixed)["alice"].invoke(
            asking(server.on("q", call("orders"), call("refund"))), thread()
        )
    assert users == ["alice", "bob"]
