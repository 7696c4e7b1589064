import json

import pydantic
import pytest
from openai.lib._tools import pydantic_responses_function_tool
from openai.lib.responses_tool_runner import RegisteredFunction, ResponsesToolRunner, ToolRunnerError

from governor_adapters.openai import govern_functions
from governor_core import Governor, Read
from tests.support.doubles import Counter
from tests.support.drivers import openai_client
from tests.support.scripted_server import call, forever


class Look(pydantic.BaseModel):
    city: str


def run(server, gov, execute, question, **options):
    function = RegisteredFunction.from_tool(pydantic_responses_function_tool(Look), execute=execute)
    runner = ResponsesToolRunner(functions=govern_functions([function], gov))
    params = {"model": "scripted", "input": [{"role": "user", "content": question}]}
    return runner.run(openai_client(server.endpoint), params, **options)


@pytest.mark.parametrize("stream", [False, True])
def test_a_typed_function_is_cached_and_neither_an_exception_nor_a_dict_aborts(server, stream):
    gov, runs = Governor({"Look": Read(resources="weather:{city}")}), Counter(OSError("down"), 21)
    server.on("q", call("Look", city="Rome"), *[call("Look", city="Oslo")] * 2)
    with gov.session():
        response = run(server, gov, lambda look: {look.city: runs()}, "q", stream=stream)
    assert json.loads(response.output_text) == ["Error: OSError: down", '{"Oslo":21}', '{"Oslo":21}']
    assert runs.runs == 2


def test_the_runners_own_cancellation_ends_a_stopped_turn(server):
    gov = Governor()
    server.on("q", forever(call("Look", city="Oslo")))
    with gov.session() as session, pytest.raises(ToolRunnerError):
        session.new_turn()
        run(server, gov, lambda look: "same", "q", cancelled=lambda: session.stopped)
    assert len(server.views) == 5
