"""A stage of the model step can read, edit and answer a request without knowing the adapter.

Adding a stage needs the core's insides, so these scenarios are not shipped.
"""

import dataclasses
import json

from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.engine.step_chain import STEP_STAGES, StepStage
from governor_core.transcript import Answer, ToolUse
from tests.conformance.every_driver import on_every_driver
from tests.support.scripted_server import call


def agent_with_stage(env, stage):
    gov = env.governor()
    gov._engine.use_stages(steps=[*STEP_STAGES, StepStage("ours", True, True, lambda *_: stage)])
    return env.agent(gov)


class StepStages(Scenarios):
    @needs("governs_model_calls")
    def test_a_stage_sees_the_request_and_its_edits_reach_only_the_model(self, env):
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

        agent = agent_with_stage(env, shout)
        env.server.on("ORDERS", call("get_order", order_id="7"), call("get_order", order_id="8"))
        assert agent.results("orders") == ["OPEN", "OPEN"]
        assert "cancel_order" not in json.dumps(env.server.views[-1].body)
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
            "order_id"
            in next(tool for tool in last.tools if tool.name == "get_order").parameters["properties"]
        )

    @needs("governs_model_calls")
    def test_a_stage_can_answer_in_place_of_the_model(self, env):
        async def first_step(call_next, step):
            if step.request.messages[-1].role == "user":
                return Answer(calls=(ToolUse("get_order", {"order_id": "7"}),))
            return await call_next(step)

        agent = agent_with_stage(env, first_step)
        env.server.on("order", lambda view: json.dumps(view.results))
        assert agent.results("order") == ["open"]
        assert len(env.server.views) == 1 and env.shop.runs == {"get_order": 1}


globals().update(on_every_driver(StepStages))
