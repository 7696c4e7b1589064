import pytest
from pydantic import BaseModel

from governor_adapters.openai import run_tools
from governor_core import Governor, Read, Replay
from tests.support.drivers import openai_client
from tests.support.scripted_server import Call, call

APIS = ["chat", "responses"]


class Order(BaseModel):
    status: str


def get_order(order_id: str) -> str:
    """Gets an order."""
    return "open"


@pytest.fixture
def gov():
    with Governor({"get_order": Read(share="user")}, replay=Replay()) as gov:
        yield gov


@pytest.fixture
def run(server, gov):
    def run(messages="q", client=None, **options):
        given = {"model": "scripted", "tools": [get_order], "user": "alice", **options}
        return run_tools(client or openai_client(server.endpoint), gov, messages=messages, **given)

    return run


@pytest.mark.parametrize("api", APIS)
def test_a_replayed_run_says_so_and_counts_no_tokens(run, server, api):
    server.on("q", call("get_order", order_id="7"))
    live, replayed, again = (run(api=api) for _ in range(3))
    assert (live.replayed, live.steps, live.replayed_steps) == (False, 2, 0)
    assert (replayed.replayed, replayed.steps, replayed.replayed_steps) == (True, 0, 2)
    assert replayed.text == live.text and replayed.usage.total_tokens == 0
    results = [each.messages[2] for each in (live, replayed, again)]
    assert len({result.get("tool_call_id") or result["call_id"] for result in results}) == 3


@pytest.mark.parametrize("api", APIS)
def test_each_part_of_the_request_is_in_the_key(run, server, api):
    server.on("q", '{"status": "open"}')
    client = openai_client(server.endpoint)
    question = {"role": "user", "content": "q"}
    parameters = {"type": "object", "properties": {"order_id": {"type": "string"}}}
    others = [
        {},
        {"model": "other"},
        {"tool_choice": "none"},
        {"tools": []},
        *(
            {"tools": [({"name": "get_order", "parameters": parameters, "strict": each}, get_order)]}
            for each in (True, False)
        ),
        {"response_format": Order},
        {"extra_body": {"top_k": 1}},
        {"client": client.with_options(base_url=server.endpoint.base_url + "/other")},
        {"client": client.with_options(default_headers={"x-route": "b"})},
        *(
            {"messages": [{"role": role, "content": "Be brief."}, question]}
            for role in ("system", "developer")
        ),
    ]
    for options in others:
        assert not run(api=api, **options).replayed
    for options in others:
        assert run(api=api, stream=True, metadata={"trace": "1"}, **options).replayed


@pytest.mark.parametrize("api", APIS)
def test_structured_output_is_parsed_and_a_bad_answer_is_not_stored(run, server, api):
    server.on("q", "not JSON")
    with pytest.raises(ValueError, match="Invalid JSON"):
        run(api=api, response_format=Order)
    server.on("q", '{"status": "open"}')
    results = [run(api=api, response_format=Order) for _ in range(2)]
    assert [(each.replayed, each.parsed.status) for each in results] == [(False, "open"), (True, "open")]


def test_a_format_given_as_a_dict_is_checked_too(run, server):
    asked = {"type": "json_schema", "json_schema": {"name": "Order", "schema": Order.model_json_schema()}}
    server.on("bad", '{"status": 7}'), server.on("good", '{"status": "open"}')
    replayed = [run(question, response_format=asked).replayed for question in ("bad", "bad", "good", "good")]
    assert replayed == [False, False, False, True]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"previous_response_id": "resp_1"}, "provider holds"),
        ({"conversation": "conv_1"}, "provider holds"),
        ({"prompt": {"id": "pmpt_1"}}, "provider holds"),
        ({"tools": [get_order, {"type": "web_search"}]}, "provider runs"),
    ],
)
def test_what_the_server_adds_rules_out_replay(run, server, gov, options, why):
    server.on("q", "hi")
    assert not any(run(api="responses", **options).replayed for _ in range(2))
    assert [why in reason for reason in gov.stats().replay.bypass_reasons] == [True]


def test_a_signed_call_is_replayed_without_its_signature(run, server):
    server.on("q", Call("get_order", {"order_id": "7"}, extra={"extra_content": {"google": "signature"}}))
    first, again = run(api="responses"), run(api="responses")
    assert (first.replayed_steps, again.replayed_steps) == (0, 2)
    assert "signature" in str(first.messages) and "signature" not in str(again.messages)


def test_history_may_hold_the_sdks_own_objects(run, server):
    server.on("q", call("get_order", order_id="7")), server.on("more", "no")
    first = run()
    reply = openai_client(server.endpoint).chat.completions.create(
        model="scripted", messages=first.messages[:1]
    )
    asking = {"role": "assistant", "tool_calls": reply.choices[0].message.tool_calls}
    answering = {**first.messages[2], "tool_call_id": asking["tool_calls"][0].id}
    run([*first.messages, {"role": "user", "content": "more"}])
    mixed = [first.messages[0], asking, answering, first.response.choices[0].message]
    assert run([*mixed, {"role": "user", "content": "more"}]).replayed
