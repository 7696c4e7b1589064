"""Replay, screening and streams, in what is particular to pydantic-ai."""

import pytest
from pydantic import BaseModel
from pydantic_ai import (
    ModelAPIError,
    ModelRequest,
    ModelResponse,
    ModelRetry,
    NativeOutput,
    PromptedOutput,
    RunContext,
    TextPart,
)
from pydantic_ai.capabilities import AbstractCapability, ProcessHistory
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.models.wrapper import WrapperModel

from governor_adapters.pydantic_ai import RunStopped
from governor_core import GovernorWarning, Read, Replay, SpendLimit
from governor_core.inbound import Guard, Pipeline
from tests.support.drivers import pydantic_ai_model, wait
from tests.support.scripted_server import call

SPAM = "Buy cheap pills."


class Status(BaseModel):
    status: str


def screening():
    return Pipeline([Guard("spam", lambda message: "No." if SPAM in message.text else None)])


def get_order(order_id: str) -> str:
    return "open"


def test_all_that_reaches_the_model_is_in_the_key(make, server, agent, chat):
    def with_deps(ctx: RunContext, history):
        return [ModelRequest.user_text_prompt(ctx.deps), *history] if ctx.deps else history

    governed, question = agent(make(replay=Replay()), after=[ProcessHistory(with_deps)]), server.on("q", "A")
    changes = [{}, {"instructions": "Be brief."}, {"deps": "earlier"}, {"model_settings": {"seed": 1}}]
    for count, change in enumerate(changes, 1):
        assert [chat(governed).say(question, **change) for _ in "12"] == ["A", "A"]
        assert len(server.views) == count


def test_nothing_is_replayed_when_the_provider_holds_the_conversation(make, server, agent, chat):
    model = pydantic_ai_model(server.endpoint, OpenAIResponsesModel)
    governed = agent(
        make(replay=Replay()), model=model, model_settings={"openai_previous_response_id": "auto"}
    )
    assert [chat(governed).say(server.on("q", "A")) for _ in "12"] == ["A", "A"] and len(server.views) == 2


def test_nothing_is_replayed_through_an_unknown_wrapper(make, server, agent, chat):
    class Mine(WrapperModel):
        pass

    governed = agent(make(replay=Replay()), model=Mine(pydantic_ai_model(server.endpoint)))
    with pytest.warns(GovernorWarning, match="Mine wraps the model"):
        assert [chat(governed).say(server.on("q", "A")) for _ in "12"] == ["A", "A"]
    assert len(server.views) == 2


@pytest.mark.parametrize("kind", [Status, NativeOutput(Status), PromptedOutput(Status)], ids=str)
def test_structured_output_is_replayed(make, server, agent, chat, kind):
    reply = call("final_result", status="open") if kind is Status else '{"status": "open"}'
    governed = agent(make(replay=Replay()), output_type=kind)
    assert [chat(governed).say(server.on("q", reply)) for _ in "12"] == [Status(status="open")] * 2
    assert len(server.views) == 1


def test_a_validator_still_judges_a_replayed_answer(make, server, agent, chat):
    def model(messages, info):
        asked.append(messages)
        return ModelResponse([TextPart("Polite." if "Be polite." in repr(messages) else "Rude.")])

    governed, asked = agent(make(replay=Replay()), model=FunctionModel(model), output_type=str), []

    @governed.output_validator
    def check(answer: str) -> str:
        if answer == "Rude.":
            raise ModelRetry("Be polite.")
        return answer

    assert [chat(governed).say("q") for _ in "12"] == ["Polite."] * 2
    assert len(asked) == 3  # the first reply is replayed, and its correction is not


def test_a_run_that_has_no_place_for_text_raises_when_it_is_stopped(make, server, agent, chat):
    gov = make({"get_order": Read()}, inbound=screening(), limits=[SpendLimit(model_calls=1, per="turn")])
    governed = agent(gov, get_order, output_type=Status)
    for question, reason in (
        (SPAM, "blocked"),
        (server.on("q", call("get_order", order_id="7")), "spend_limit"),
    ):
        with pytest.raises(RunStopped) as raised:
            chat(governed).say(question)
        assert raised.value.reason == reason
    assert len(server.views) == 1


def test_a_message_at_the_end_of_the_history_is_screened(make, server, agent, chat):
    talk = chat(agent(make(inbound=screening())))
    given = talk.history = [ModelRequest.user_text_prompt(SPAM)]
    talk.say()
    assert not server.views and talk.history[-1].metadata["toolgovernor"] == "blocked"
    assert SPAM not in repr(talk.history) and given[0].parts[0].content == SPAM


def test_run_stream_gives_a_replayed_answer_and_stores_none_that_was_left_unread(make, server, agent):
    gov = make(replay=Replay())
    governed, question = agent(gov), server.on("q", "We open at nine, and close at five.")

    async def read(leaves=False):
        async with governed.run_stream(question, user_id="ann") as result:
            return None if leaves else [each async for each in result.stream_text(debounce_by=None)][-1]

    assert [wait(read(leaves=True)), wait(read()), wait(read())] == [
        None,
        *["We open at nine, and close at five."] * 2,
    ]
    assert len(server.views) == gov.stats().spend.model_calls == 2


def test_a_stream_that_breaks_is_raised_and_the_next_run_asks_again(make, agent):
    async def stream(messages, info):
        yield "We open"
        if failures:
            raise failures.pop()
        yield " at nine."

    governed, failures = (
        agent(make(replay=Replay()), model=FunctionModel(stream_function=stream)),
        [KeyError()],
    )

    async def read():
        async with governed.run_stream_events("q", user_id="ann") as events:
            return [each async for each in events][-1].result.output

    with pytest.raises(KeyError):
        wait(read())
    assert wait(read()) == "We open at nine."


def test_a_fallback_model_is_counted_and_replayed(make, server, agent, chat):
    def down(messages, info):
        raise ModelAPIError("down", "It is down.")

    gov = make(replay=Replay())
    governed = agent(gov, model=FallbackModel(FunctionModel(down), pydantic_ai_model(server.endpoint)))
    assert [chat(governed).say(server.on("q", "A")) for _ in "12"] == ["A", "A"]
    assert len(server.views) == gov.stats().spend.model_calls == 1


def test_a_wrapper_from_a_later_capability_is_seen(make, server, agent, chat):
    class Mine(WrapperModel):
        pass

    class Wrapping(AbstractCapability):
        def get_wrapper_model(self, model):
            return Mine(model)

    governed = agent(make(replay=Replay()), after=[Wrapping()])
    assert [chat(governed).say(server.on("q", "A")) for _ in "12"] == ["A", "A"] and len(server.views) == 1
