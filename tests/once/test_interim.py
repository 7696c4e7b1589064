"""An MCP server's question and its task handle are pauses, and are never stored."""

import asyncio

import pytest
from mcp import types

from governor_core import Governor, Read, Write
from governor_core.inbound import Pipeline

QUESTION = {"resultType": "input_required", "requestState": "round 1"}
TASK = {"taskId": "t1", "status": "working", "createdAt": "2026-01-01T00:00:00Z"}
QUESTIONS = [QUESTION, types.InputRequiredResult(request_state="round 1")]
HANDLES = [{"task": TASK}, {"resultType": "task", **TASK}]

pytestmark = pytest.mark.filterwarnings("ignore:Once-only writes are recorded in memory")


def giving(*results):
    left = list(results)
    return lambda **_: left.pop(0)


@pytest.mark.parametrize("interim", QUESTIONS + HANDLES)
def test_an_interim_result_is_not_cached(interim):
    session, tool = Governor({"get": Read()}).session(user="ann"), giving(interim, "final")
    outcomes = [session.call("get", {}, tool) for _ in range(3)]
    assert [each.value for each in outcomes] == [interim, "final", "final"]
    assert [each.status for each in outcomes] == ["executed", "executed", "cached"]


@pytest.mark.parametrize("user", ["ann", None])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_write_that_asked_a_question_runs_with_the_answer_and_then_no_more(question, user):
    session = Governor({"pay": Write(once_within=600)}).session(user=user)
    tool = giving(question, question, "paid")
    outcomes = [session.call("pay", {"order": 7}, tool) for _ in range(4)]
    assert [each.status for each in outcomes] == ["executed"] * 3 + ["already_done"]
    assert outcomes[-1].value == "paid"


def test_another_user_cannot_take_up_a_paused_write():
    governor = Governor({"pay": Write(once_within=600, once_scope="everyone")})
    tool = giving(QUESTION, "paid")
    governor.session(user="ann").call("pay", {}, tool)
    assert governor.session(user="bob").call("pay", {}, tool).status == "refused"
    assert governor.session(user="ann").call("pay", {}, tool).value == "paid"


@pytest.mark.parametrize("handle", HANDLES)
def test_a_write_that_goes_on_as_a_task_is_not_repeated_and_its_reads_are_not_stored(handle):
    governor = Governor({"pay": Write(resources="order", once_within=600), "get": Read(resources="order")})
    session, get = governor.session(user="ann"), giving("open", "paid")
    session.call("pay", {}, giving(handle))
    repeat = session.call("pay", {}, giving("paid twice"))
    assert repeat.status == "refused" and "task" in repeat.notice
    assert [session.call("get", {}, get).value for _ in range(2)] == ["open", "paid"]


def test_merged_reads_each_get_a_question_of_their_own():
    session, states = Governor({"get": Read()}).session(user="ann"), iter("ab")

    async def get():
        await asyncio.sleep(0)
        return {**QUESTION, "requestState": next(states)}

    async def both():
        return await asyncio.gather(*(session.acall("get", {}, get) for _ in range(2)))

    assert {each.value["requestState"] for each in asyncio.run(both())} == {"a", "b"}


@pytest.mark.parametrize(
    "result",
    [
        {"task": {"id": 1, "status": "working"}},
        {"task": {"task_id": "t1", "status": "completed", "created_at": "2026-01-01", "title": "Shop"}},
        {"task": {"task_id": "t1", "status": "working", "title": "Shop"}},
        {"task": "input_required"},
        {"resultType": "complete", "content": []},
    ],
)
def test_an_applications_own_record_of_a_task_is_a_result(result):
    session = Governor({"add": Write(once_within=600)}).session(user="ann")
    assert [session.call("add", {}, giving(result)).status for _ in range(2)] == ["executed", "already_done"]


@pytest.mark.parametrize(("interim", "status"), [(QUESTION, "executed"), (HANDLES[0], "refused")])
def test_a_confirmation_outlasts_a_question_and_is_used_up_by_a_task(interim, status):
    session = Governor({"pay": Write(confirm=True)}, inbound=Pipeline.default()).session("chat", user="ann")
    tool = giving(interim, "paid")
    session.call("pay", {}, tool)
    session.admit("Yes")
    assert session.call("pay", {}, tool).value == interim
    assert session.call("pay", {}, tool).status == status
