"""The context budget's text, in every adapter that calls the model."""

import json
import re

import pytest

from governor_core import ContextBudget, Governor
from tests.conformance.conftest import DECLARATIONS
from tests.support.scripted_server import call

pytestmark = pytest.mark.needs_step_door


@pytest.fixture
def gov():
    with Governor(DECLARATIONS, context=ContextBudget(text_limit=2000)) as gov:
        yield gov


def test_a_repeat_is_sent_once_and_earlier_messages_stay_as_they_were(agent, server, backend):
    backend.orders = dict.fromkeys("123", "open " * 200 + "end")
    agent.ask(
        server.on("orders", *(call("get_order", order_id=number) for number in "123"), "Done."), "alice"
    )
    first, *repeats = server.views[-1].results
    assert (
        first == backend.orders["1"]
        and ["same text as tool result 1" in each for each in repeats] == [True] * 2
    )
    before, after = (view.body.get("messages") or view.body["input"] for view in server.views[-2:])
    assert after[: len(before)] == before and "read_cut_result" not in json.dumps(server.views[-1].body)


def test_a_long_result_is_cut_and_the_model_reads_on(agent, server, backend):
    backend.orders["7"] = "head " * 300 + "needle " + "tail " * 300

    def model(view):
        if view.step != 1:
            return "Found." if view.step else call("get_order", order_id="7")
        name, start = re.search(r'result_id="(\w+)", start=(\d+)', view.results[0]).groups()
        return call("read_cut_result", result_id=name, start=int(start))

    agent.ask(server.on("order", model), "alice")
    cut, page = server.views[-1].results
    assert (
        "needle" not in cut
        and len(cut) <= 2000
        and "needle" in page
        and server.views[-1].offered[-1] == "read_cut_result"
    )
