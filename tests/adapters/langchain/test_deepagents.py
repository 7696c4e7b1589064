"""The real `create_deep_agent`, on a real git repository, with the ready-made file declarations."""

import json
import subprocess

import pytest
from deepagents import FilesystemPermission, create_deep_agent
from deepagents.backends import FilesystemBackend, LocalShellBackend
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, AgentState, PIIMiddleware
from langchain_anthropic import ChatAnthropic
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from benchmarks.billing_server import BillingServer
from governor_adapters.langchain import GovernorMiddleware, _compat
from governor_core import (
    ContextBudget,
    Governor,
    GovernorWarning,
    PromptCache,
    Read,
    ReadAhead,
    Replay,
    SpendLimit,
    Write,
    file_tools,
)
from governor_core.adapter.testing.shop import Shop
from governor_core.inbound import Pipeline
from tests.adapters.langchain.conftest import asking, results, thread, tool_messages
from tests.support.drivers import chat_openai, wait
from tests.support.scripted_server import call

SOURCE = "LIMIT = 1\n" + "".join(f"def step_{n}():\n    return {n}\n" for n in range(40))
READ = call("read_file", file_path="/src/app.py")
EDIT = call("edit_file", file_path="/src/app.py", old_string="LIMIT = 1", new_string="LIMIT = 2")
ORDER, CANCEL = call("get_order", order_id="7"), call("cancel_order", order_id="7")
DELEGATES = {"task": Write(resources=[])}
ORDERS = {
    "get_order": Read(resources="order:{order_id}", share="user"),
    "cancel_order": Write(resources="order:{order_id}"),
    **DELEGATES,
}


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/app.py").write_text(SOURCE)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    return tmp_path


@pytest.fixture
def deep(server):
    def deep(gov, tools=(), user="alice", before=(), after=(), **options):
        middleware = [*before, GovernorMiddleware(gov, user=user), *after]
        return create_deep_agent(chat_openai(server.endpoint), list(tools), middleware=middleware, **options)

    return deep


@pytest.fixture
def task(server):
    def task(*script, kind="general-purpose"):
        return call("task", description=server.on(f"task {len(server.scripts)}", *script), subagent_type=kind)

    return task


def on_disk(repo):
    return LocalShellBackend(repo, virtual_mode=True, inherit_env=True)


def run(agent, question, is_async=False, **options):
    return (
        wait(agent.ainvoke(asking(question), **options))
        if is_async
        else agent.invoke(asking(question), **options)
    )


@pytest.mark.parametrize("is_async", [False, True])
def test_a_repeat_is_a_pointer_and_every_change_is_seen(server, repo, deep, task, is_async):
    gov = Governor({**file_tools(repo), **DELEGATES}, context=ContextBudget())
    undo = call("execute", command="git checkout -- src/app.py")
    script = READ, READ, task(READ, READ, EDIT), READ, undo, READ
    state = run(deep(gov, backend=on_disk(repo)), server.on("work", *script), is_async)
    first, again, delegated, edited, _, restored = results(state)
    assert "LIMIT = 1" in first and "LIMIT = 2" in edited
    for pointer in (again, restored, json.loads(delegated)[1]):
        assert pointer.startswith("[toolgovernor]")
    assert tool_messages(state)[-1].text == first
    assert gov.stats().hits == 2  # one in each agent


def test_steps_are_replayed_until_a_file_or_the_memory_changes(server, repo, deep):
    (repo / "AGENTS.md").write_text("Be brief.")
    agent = deep(Governor(file_tools(repo), replay=Replay()), backend=on_disk(repo), memory=["/AGENTS.md"])
    server.on("look", READ)

    def model_calls(expected):
        server.views.clear()
        assert expected in run(agent, "look")["messages"][-1].text
        return len(server.views)

    assert [model_calls("LIMIT = 1"), model_calls("LIMIT = 1")] == [2, 0]
    (repo / "src/app.py").write_text("LIMIT = 3\n")
    assert model_calls("LIMIT = 3") == 1
    (repo / "AGENTS.md").write_text("Be thorough.")  # added to the prompt after our middleware
    assert model_calls("LIMIT = 3") == 2


def test_it_reads_ahead(server, deep):
    def latest_order(customer: str) -> str:
        """Finds a customer's latest order."""
        return f"W{customer}"

    def get_order(order_id: str) -> str:
        """Gets an order."""
        return "shipped"

    gov = Governor({"*_order": Read()}, read_ahead=ReadAhead(tools=["get_*"], hold_back=0))
    agent = deep(gov, [latest_order, get_order], user=lambda runtime: runtime.context)
    for customer in "1234567":
        server.views.clear()
        script = call("latest_order", customer=customer), call("get_order", order_id=f"W{customer}")
        state = run(agent, server.on("my order", *script), context=customer)
    assert results(state) == ["W7", "shipped"] and len(server.views) == 2


def test_claude_accepts_our_breakpoints_beside_those_of_deepagents(repo):
    replies = [[READ], [READ]]
    gov = Governor(file_tools(repo), prompt_cache=PromptCache(), context=ContextBudget(), replay=Replay())
    with BillingServer(lambda body: replies.pop(0) if replies else "Done.") as server:
        model = ChatAnthropic(model="claude-sonnet-4-6", base_url=server.url, api_key="none", max_retries=0)
        middleware = [GovernorMiddleware(gov, user="alice")]
        agent = create_deep_agent(model, middleware=middleware, backend=on_disk(repo))
        assert [run(agent, "look")["messages"][-1].text for _ in "12"] == ["Done."] * 2
    first, second, third = server.bills
    assert (second.read, third.read) == (first.input, second.input)


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("kind", ["general-purpose", "listed", "fork", "governed", "compiled"])
def test_a_read_after_a_subagents_write_is_fresh(server, deep, task, kind):
    gov, shop = Governor(ORDERS), Shop()
    spec = {"name": kind, "description": "Cancels."}
    tools, model = [shop.get_order, shop.cancel_order], chat_openai(server.endpoint)
    specs = {
        "listed": spec | {"tools": [shop.cancel_order]},
        "fork": spec | {"mode": "fork"},
        "governed": spec | {"middleware": [GovernorMiddleware(gov, user="alice")]},
        "compiled": spec | {"runnable": create_agent(model, tools, middleware=[GovernorMiddleware(gov)])},
    }
    delegated = task(CANCEL, kind=kind)
    if kind == "fork":
        from deepagents.middleware.subagents import _FORK_TASK_PREAMBLE

        server.on(_FORK_TASK_PREAMBLE + delegated.arguments["description"], CANCEL)
    agent = deep(gov, tools, subagents=[specs[kind]] if kind in specs else [])
    state = run(agent, server.on("q", ORDER, ORDER, delegated, ORDER))
    assert results(state) == ["open", "open", '["ok"]', "cancelled"]
    assert shop.runs == {"get_order": 2, "cancel_order": 1}


def test_an_undeclared_task_invalidates_all_and_its_subagent_reads_its_own_write(server, deep, task):
    gov, shop = Governor({"get_order": ORDERS["get_order"]}), Shop()
    agent = deep(gov, [shop.get_order, shop.cancel_order])
    state = run(agent, server.on("q", ORDER, task(ORDER, CANCEL, ORDER), ORDER))
    assert results(state) == ["open", '["open", "ok", "cancelled"]', "cancelled"]


@pytest.mark.parametrize("is_async", [False, True])
def test_an_ungoverned_compiled_subagent_invalidates_warns_and_streams(server, deep, task, is_async):
    gov, shop = Governor({"get_order": Read(share="user"), **DELEGATES}), Shop()
    built = create_agent(chat_openai(server.endpoint), [shop.cancel_order])
    agent = deep(gov, [shop.get_order], subagents=[{"name": "clerk", "description": "", "runnable": built}])
    given = asking(server.on("q", ORDER, task(CANCEL, kind="clerk"), ORDER))
    options = {"stream_mode": "messages", "subgraphs": True}

    async def collect():
        return [each async for each in agent.astream(given, **options)]

    with pytest.warns(GovernorWarning, match="'clerk' is compiled already"):
        streamed = wait(collect()) if is_async else list(agent.stream(given, **options))
    assert server.views[-1].results == ["open", '["ok"]', "cancelled"]
    assert "".join(chunk.text for inside, (chunk, _) in streamed if inside) == 'ok["ok"]'


def test_a_subagent_has_its_parents_user_although_its_state_lacks_it(server, deep, task):
    class Signed(AgentState):
        customer: str

    class SignIn(AgentMiddleware):
        state_schema = Signed

    gov, shop = Governor(ORDERS), Shop()
    tools = [shop.get_order, shop.cancel_order]
    agent = deep(gov, tools, user=lambda runtime: runtime.state["customer"], before=[SignIn()])
    server.on("q", task(ORDER), ORDER)
    runs = []
    for customer in ("alice", "alice", "bob"):
        agent.invoke({**asking("q"), "customer": customer})
        runs.append(shop.runs["get_order"])
    assert runs == [1, 1, 2]


@pytest.mark.filterwarnings("ignore:A once-only write was made in a run with neither")
@pytest.mark.parametrize("user", ["alice", None])
def test_a_subagent_does_not_repeat_a_once_only_write(server, deep, task, user):
    gov, shop = Governor({"cancel_order": Write(once_within=600), **DELEGATES}), Shop()
    run(deep(gov, [shop.cancel_order], user=user), server.on("q", CANCEL, task(CANCEL)))
    assert shop.runs == {"cancel_order": 1}


def test_a_subagents_write_waits_for_the_users_yes(server, deep, task):
    declared = {"cancel_order": Write(confirm=True), **DELEGATES}
    gov, shop = Governor(declared, inbound=Pipeline.default()), Shop()
    agent = deep(gov, [shop.cancel_order], checkpointer=InMemorySaver())
    server.on("yes", "Done.")
    says_yes = call("task", description="yes", subagent_type="general-purpose")
    run(agent, server.on("q", task(CANCEL), says_yes), config=thread())
    assert not shop.runs
    run(agent, "yes", config=thread())
    assert shop.runs == {"cancel_order": 1}


def test_a_subagents_loop_is_ended_and_its_model_calls_count(server, deep, task):
    gov, shop = Governor(ORDERS, limits=[SpendLimit(model_calls=9, per="turn")]), Shop()
    agent = deep(gov, [shop.get_order, shop.cancel_order])
    assert "stuck in a loop" in results(run(agent, server.on("q", task(*[ORDER] * 8))))[0]
    assert gov.stats().spend.model_calls == len(server.views) == 7
    server.views.clear()
    state = run(agent, server.on("q", task(*(call("get_order", order_id=str(n)) for n in range(12)))))
    assert len(server.views) == 9 and state["messages"][-1].response_metadata["toolgovernor"] == "spend_limit"


def test_approval_pauses_a_subagent_and_is_the_confirmation_of_its_write(server, deep, task):
    declared = {**ORDERS, "cancel_order": Write(once_within=600, confirm=True)}
    gov, shop = Governor(declared, inbound=Pipeline.default()), Shop()
    tools = [shop.get_order, shop.cancel_order]
    agent = deep(gov, tools, interrupt_on={"cancel_order": True}, checkpointer=InMemorySaver())
    paused = run(agent, server.on("q", ORDER, task(ORDER, CANCEL), ORDER), config=thread())
    assert paused["__interrupt__"] and shop.runs == {"get_order": 1}
    state = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread())
    assert results(state) == ["open", '["open", "ok"]', "cancelled"] and shop.runs["cancel_order"] == 1


def test_a_subagents_result_does_not_skip_the_main_agents_redaction(server, deep, task):
    def get_order(order_id: str) -> str:
        """Gets an order."""
        return "for ann@example.com"

    redaction = PIIMiddleware("email", apply_to_tool_results=True)
    agent = deep(Governor({"get_order": Read(), **DELEGATES}), [get_order], after=[redaction])
    state = run(agent, server.on("q", task(ORDER, "Done."), ORDER), stream_mode="updates")
    assert "REDACTED" in json.dumps(server.views[-1].body) and "ann@" not in str(state)


def test_a_hit_does_not_skip_a_subagents_permissions(server, repo, deep, task):
    denied = [FilesystemPermission(operations=["read"], paths=["/src/**"], mode="deny")]
    agent = deep(
        Governor({**file_tools(repo), **DELEGATES}),
        backend=FilesystemBackend(repo, virtual_mode=True),
        subagents=[{"name": "guest", "description": "", "permissions": denied}],
    )
    ours, theirs = results(run(agent, server.on("q", READ, task(READ, kind="guest"))))
    assert "LIMIT" in ours and "permission denied" in theirs and "LIMIT" not in theirs


def test_subagents_that_cannot_be_reached_still_run_with_a_warning(server, deep, task, monkeypatch):
    monkeypatch.setattr(_compat, "_all_held_by", lambda function: {})
    with pytest.warns(GovernorWarning, match="cannot reach the subagents"):
        assert results(run(deep(Governor()), server.on("q", task("Done.")))) == ["Done."]


def test_a_remote_subagent_draws_a_warning(server, deep):
    spec = {"name": "clerk", "description": "Cancels.", "graph_id": "clerk", "url": server.endpoint.base_url}
    start = call("start_async_task", description="Cancel order 7.", subagent_type="no such subagent")
    with pytest.warns(GovernorWarning, match="graph_id runs on another server"):
        run(deep(Governor(), subagents=[spec]), server.on("q", start))
