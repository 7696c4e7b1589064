"""Handoffs, models, sessions and the options of a run."""

import asyncio
import gc
import json
import weakref

import pytest
from agents import (
    Agent,
    Model,
    ModelBehaviorError,
    ModelRefusalError,
    MultiProvider,
    RunConfig,
    Runner,
    RunState,
    SQLiteSession,
    UserError,
    function_tool,
    handoff,
)
from openai.types.responses import ResponseTextDeltaEvent
from pydantic import BaseModel

from governor_adapters.openai_agents import govern_agent
from governor_core import GovernorWarning, PromptCache, Read, Replay, SpendLimit, Write
from governor_core.adapter.testing import Say, call, forever
from governor_core.adapter.testing.shop import CANCEL, ORDER
from governor_core.inbound import Guard, Pipeline
from tests.support.doubles import PATIENCE
from tests.support.openai_agents import client_for, model_for, run

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
TRANSFER = call("transfer_to_shop")


@both_ways
@pytest.mark.parametrize("wrap", [lambda agent: agent, handoff], ids=["an agent", "a handoff"])
async def test_agents_that_are_handed_off_to_are_governed(gov, server, shop, agent_of, stream, wrap):
    triage, orders = agent_of(name="triage", tools=[]), agent_of()
    triage.handoffs, orders.handoffs = [wrap(orders)], [wrap(triage)]
    agent = govern_agent(triage, gov, user="alice")
    back = call("transfer_to_triage")
    result = await run(agent, server.on("q", TRANSFER, ORDER, back, TRANSFER, ORDER, "Open."), stream)
    assert shop.runs == {"get_order": 1} and gov.stats().spend.model_calls == 6
    await run(result.last_agent, server.on("again", ORDER))
    assert shop.runs == {"get_order": 1}
    await run(triage, "q")  # the originals are as they were
    assert shop.runs == {"get_order": 3}


async def test_a_saved_run_resumes_in_the_governed_agent_after_a_handoff(gov, server, shop, agent_of):
    orders = agent_of(shop.get_order, function_tool(shop.cancel_order, needs_approval=True))
    agent = govern_agent(agent_of(name="triage", tools=[], handoffs=[handoff(orders)]), gov, user="alice")
    result = await run(agent, server.on("q", TRANSFER, ORDER, CANCEL))
    state = await RunState.from_string(agent, result.to_state().to_string())
    state.approve(state.get_interruptions()[0])
    await run(agent, state)
    assert (await run(agent, server.on("again", TRANSFER, ORDER))).final_output.endswith('"cancelled"]')


async def test_a_handoff_that_is_declared_a_read_is_replayed(make, server, shop, agent_of):
    gov = make({"get_order": Read(), "transfer_to_*": Read()}, replay=Replay())
    agent = govern_agent(agent_of(name="triage", tools=[], handoffs=[agent_of()]), gov, user="alice")
    question = server.on("q", TRANSFER, ORDER, "Open.")
    first, again = [await run(agent, question) for _ in range(2)]
    assert (again.final_output, again.last_agent) == ("Open.", first.last_agent) and len(server.views) == 3
    assert again.new_items[-1].raw_item.provider_data == {"governor": "replayed"}


async def test_a_message_is_screened_once_and_stays_masked_after_a_handoff(make, server, agent_of):
    seen, pipeline = [], Pipeline.default()
    pipeline.append(Guard("count", seen.append))
    agent = govern_agent(agent_of(name="triage", tools=[], handoffs=[agent_of()]), make(inbound=pipeline))
    server.on("password=[secret]", TRANSFER, ORDER)
    await run(agent, "password=hunter2")
    assert len(seen) == 1 and len(server.views) == 3
    assert "hunter2" not in json.dumps([view.body for view in server.views])
    with pytest.warns(GovernorWarning, match="nest_handoff_history"):
        await run(agent, server.on("Hello", "Hi"), run_config=RunConfig(nest_handoff_history=True))


async def test_a_yes_confirms_only_in_its_own_session(make, server, shop, agent_of):
    agent = govern_agent(agent_of(), make({"cancel_order": Write(confirm=True)}, inbound=Pipeline.default()))
    ours, other = SQLiteSession("ours"), SQLiteSession("other")
    await run(agent, server.on("Cancel 7", CANCEL, "Sure?"), session=ours)
    await run(agent, server.on("yes", forever("Done.")), session=other)
    assert not shop.runs
    await run(agent, "yes", session=ours)
    assert shop.runs == {"cancel_order": 1}
    ours.close(), other.close()


@pytest.mark.parametrize(("user", "runs"), [("alice", 1), (None, 2)])
async def test_a_group_is_a_conversation_only_for_a_known_user(make, server, shop, agent_of, user, runs):
    agent = govern_agent(agent_of(), make({"get_order": Read()}), user=user)
    for _ in range(2):
        await run(agent, server.on("q", ORDER), run_config=RunConfig(group_id="thread"))
    assert shop.runs["get_order"] == runs


async def test_runs_of_one_agent_at_one_moment_keep_their_own_users(gov, server, shop, agent_of):
    barrier, users = asyncio.Barrier(2), []

    async def wait_for_the_other(context, agent):
        await barrier.wait()
        return "Help."

    agent = govern_agent(agent_of(instructions=wait_for_the_other), gov, user=lambda run: run.context)
    gov.subscribe(lambda event: users.append(event.user) if event.tool else None)
    await asyncio.gather(*(run(agent, server.on("q", ORDER), context=user) for user in ("alice", "bob")))
    assert sorted(users) == ["alice", "bob"] and shop.runs == {"get_order": 2}


async def test_a_run_inside_a_filter_does_not_take_over_the_outer_one(gov, server, agent_of):
    agent, users = govern_agent(agent_of(), gov, user=lambda run: run.context), []

    async def consult(data):
        await run(agent, server.on("inner", ORDER), context="bob")
        return data.model_data

    gov.subscribe(lambda event: users.append(event.user) if event.tool == "cancel_order" else None)
    config = RunConfig(call_model_input_filter=consult)
    await run(agent, server.on("q", ORDER, CANCEL), context="alice", run_config=config)
    assert users == ["alice"]


@both_ways
@pytest.mark.parametrize("use_responses", [False, True])
@pytest.mark.parametrize("name", ["gpt-5.1", "openai/gpt-6-sol", None])
async def test_a_named_model_gets_the_request_of_an_ungoverned_agent(
    gov, server, agent_of, stream, use_responses, name
):
    provider = MultiProvider(openai_client=client_for(server.endpoint), openai_use_responses=use_responses)
    plain = agent_of(model=name, instructions="Help.")
    for agent in (plain, govern_agent(plain, gov)):
        await run(agent, server.on("q", "Hi"), stream, run_config=RunConfig(model_provider=provider))
    assert server.views[0].body == server.views[1].body and gov.stats().spend.model_calls == 1


async def test_a_model_in_the_runs_config_is_warned_of_and_tools_stay_governed(gov, server, shop, agent_of):
    config = RunConfig(model=model_for(server.endpoint))
    with pytest.warns(GovernorWarning, match=r"RunConfig\(model=\)"):
        await run(govern_agent(agent_of(), gov), server.on("q", ORDER, ORDER), run_config=config)
    assert shop.runs == {"get_order": 1}


async def test_a_clone_stays_governed_and_a_borrowed_model_is_refused(gov, server, shop, agent_of):
    agent = govern_agent(agent_of(), gov)
    await run(agent.clone(model=model_for(server.endpoint), name="other"), server.on("q", ORDER, ORDER))
    assert shop.runs == {"get_order": 1} and gov.stats().spend.model_calls == 3
    with pytest.raises(UserError, match="govern_agent"):
        await run(Agent("plain", model=agent.model), "q")
    with pytest.raises(ValueError, match="governed already"):
        govern_agent(agent, gov)
    with pytest.raises(TypeError, match="must be an Agent"):
        govern_agent(gov, agent)


async def test_a_model_that_hides_the_ending_is_not_replayed(make, server, agent_of):
    class Wrapper(Model):
        get_response, stream_response = model_for(server.endpoint).get_response, None

    agent = govern_agent(agent_of(model=Wrapper()), make(replay=Replay()), user="alice")
    with pytest.warns(GovernorWarning, match="Wrapper does not show how a reply ended"):
        for _ in range(2):
            await run(agent, server.on("q", Say("It is", finish="length")))
    assert len(server.views) == 2


async def test_a_made_up_tool_raises_as_it_does_without_a_governor(gov, server, agent_of):
    with pytest.raises(ModelBehaviorError, match="not found"):
        await run(govern_agent(agent_of(), gov), server.on("q", call("made_up")))


class Status(BaseModel):
    status: str


@both_ways
async def test_structured_output_is_replayed_and_a_block_is_a_refusal(make, server, agent_of, stream):
    closed = Guard("closed", lambda message: "We are closed." if message.text == "late" else None)
    gov = make(replay=Replay(), inbound=Pipeline([closed]))
    agent = govern_agent(agent_of(output_type=Status), gov, user="alice")
    for _ in range(2):
        assert (await run(agent, server.on("q", '{"status": "open"}'), stream)).final_output.status == "open"
    with pytest.raises(ModelRefusalError) as raised:
        await run(agent, "late", stream)
    assert raised.value.refusal == "We are closed." and len(server.views) == 1


@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_the_sdks_own_cache_key_gives_way_and_does_not_stop_replay(make, server, agent_of, api):
    agent = agent_of(api=api, instructions="Help.")
    agent.model = type(agent.model)("gpt-5.6", client_for(server.endpoint))
    agent.model._supports_default_prompt_cache_key = lambda: True  # as at OpenAI's own address
    gov = make(replay=Replay(), prompt_cache=PromptCache(provider="openai"))
    for question in ("one", "two", "one"):
        await run(govern_agent(agent, gov, user="alice"), server.on(question, "Hi"))
    one, two = server.views
    assert one.body["prompt_cache_key"] == two.body["prompt_cache_key"]
    assert one.messages[0]["content"][0].items() >= {"text": "Help."}.items()
    assert "prompt_cache_breakpoint" in one.messages[0]["content"][0] and not one.body.get("instructions")


async def test_a_provider_that_holds_the_history_gets_the_governors_steps(make, server, shop, agent_of):
    limit = SpendLimit(model_calls=2, per="turn")
    gov = make(
        {"cancel_order": Write(confirm=True)}, inbound=Pipeline.default(), limits=[limit], replay=Replay()
    )
    agent = govern_agent(agent_of(api="responses"), gov)
    server.on("", "Sure?")  # a later step holds only results
    await run(agent, server.on("Cancel 7", CANCEL), conversation_id="conv_1")
    server.on("", ORDER)
    result = await run(agent, server.on("yes", forever(ORDER)), conversation_id="conv_1")
    kinds = [item.get("type", item.get("role")) for item in server.views[2].messages]
    assert kinds == ["user", "function_call", "function_call_output"] and shop.runs["cancel_order"] == 1
    assert "spend limit" in result.final_output
    assert [item["type"] for item in server.added_to_conversation] == ["function_call_output", "message"]
    assert gov.stats().replay.size == 0


async def test_text_is_streamed_before_the_step_ends_and_cancelling_ends_the_step(gov, agent_of):
    closed = asyncio.Event()

    class Endless(Model):
        get_response = None

        async def stream_response(self, **request):
            try:
                yield ResponseTextDeltaEvent.model_construct(type="response.output_text.delta", delta="Hi")
                await asyncio.Event().wait()
            finally:
                closed.set()

    result = Runner.run_streamed(govern_agent(agent_of(model=Endless()), gov), "q")
    async for event in result.stream_events():
        if event.type == "raw_response_event":
            result.cancel()
    await asyncio.wait_for(closed.wait(), PATIENCE)


async def test_copies_made_for_each_request_share_the_cache_and_are_freed(gov, server, shop, agent_of):
    plain, copies = agent_of(), []
    for _ in range(2):
        copies.append(weakref.ref(agent := govern_agent(plain, gov, user="alice")))
        await run(agent, server.on("q", ORDER))
    del agent
    gc.collect()
    assert shop.runs == {"get_order": 1} and copies[0]() is None


@both_ways
async def test_an_incomplete_response_raises_and_is_counted_but_not_stored(make, server, agent_of, stream):
    gov = make(replay=Replay())
    agent = govern_agent(agent_of(api="responses"), gov, user="alice")
    for _ in range(2):
        with pytest.raises(ModelBehaviorError, match="incomplete"):
            await run(agent, server.on("q", Say("It is", finish="length")), stream)
    assert gov.stats().spend.input_tokens == 20
