"""The door for a model step carries all that a later stage needs, so that it need not touch an adapter."""

import dataclasses
import json

import pytest

from governor_core.engine.step_chain import STEP_STAGES, StepStage
from governor_core.transcript import Answer, ToolUse
from tests.support.scripted_server import call

pytestmark = pytest.mark.needs_step_door


@pytest.fixture
def add_stage(gov):
    return lambda stage: gov._engine.use_stages(
        steps=[*STEP_STAGES, StepStage("ours", True, True, lambda *_: stage)]
    )


def test_a_stage_sees_the_request_and_its_edits_reach_only_the_model(agent, server, add_stage):
    seen = []

    async def shout(call_next, step):
        request = step.request
        seen.append(request)
        messages = [
            m.with_parts(m.text.upper()) if m.role in ("user", "tool") else m for m in request.messages
        ]
        tools = [tool for tool in request.tools if tool.name != "cancel_order"]
        step.edit(dataclasses.replace(request, messages=tuple(messages), tools=tuple(tools)))
        return await call_next(step)

    add_stage(shout)
    server.on("ORDERS", call("get_order", order_id="7"), call("get_order", order_id="8"))
    assert json.loads(agent.ask("orders", "alice")) == ["OPEN", "OPEN"]
    assert "cancel_order" not in json.dumps(server.views[-1].body)
    last = seen[-1]
    assert [(m.role, m.text) for m in last.messages if m.role != "assistant"] == [
        ("user", "orders"),
        ("tool", "open"),
        ("tool", "open"),
    ]
    assert [use for m in last.messages for use in m.calls] == [
        ToolUse("get_order", {"order_id": n}) for n in "78"
    ]
    assert "scripted" in last.model.values()
    assert (
        "order_id" in next(tool for tool in last.tools if tool.name == "get_order").parameters["properties"]
    )


def test_a_stage_can_answer_in_place_of_the_model(agent, server, backend, add_stage):
    async def first_step(call_next, step):
        if step.request.messages[-1].role == "user":
            return Answer(calls=(ToolUse("get_order", {"order_id": "7"}),))
        return await call_next(step)

    add_stage(first_step)
    server.on("order", lambda view: json.dumps(view.results))
    assert json.loads(agent.ask("order", "alice")) == ["open"]
    assert len(server.views) == 1 and backend.runs == {"get_order": 1}
