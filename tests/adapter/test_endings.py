import pytest

from governor_adapters._models import endings_in
from governor_core import Governor, Write
from governor_core._adapting import Tool, ToolCall, new_run
from governor_core.chain.endings import CallAsSent, cut_off_calls, judge_ending
from tests.support.doubles import Counter


@pytest.mark.parametrize(
    ("raw", "finish"),
    [
        ({"finish_reason": "tool_callstool_calls"}, "complete"),
        ({"finish_reason": "nullnullstop"}, "complete"),
        ({"candidates": [{"finish_reason": 1}]}, "complete"),
        ({"choices": [{"finish_reason": "tool_calls", "stop_reason": 128008}]}, "complete"),
        ({"choices": [{"finish_reason": "stop", "stop_reason": "Observation:"}]}, "complete"),
        ({"status": 200, "stop_reason": "eos_token"}, "complete"),
        ({"finish_reason": "stop", "stop_reason": "max_tokens"}, "truncated"),
        ({"finish_reason": "insufficient_system_resource"}, "truncated"),
        ({"stop_reason": "pause_turn"}, "truncated"),
        ({"response": {"status": "incomplete"}}, "truncated"),
        ({"messageStop": {"stopReason": "guardrail_intervened"}}, "refused"),
    ],
)
def test_a_providers_ending_is_judged(raw, finish):
    ending = judge_ending(endings_in(raw), expected=True)
    assert (ending.finish, ending.cut_off) == (finish, finish != "complete")


@pytest.mark.parametrize(
    ("reason", "calls", "cut"),
    [
        ("length", [(None, "{}"), (None, None), ("completed", "{}")], [False, False, True]),
        ("length", [(None, '{"a": "b'), (None, ""), (None, "{}")], [True, True, True]),
        ("completed", [("incomplete", "{}"), ("in_progress", "{}"), (None, "")], [True, True, False]),
        (None, [(None, ""), (None, "{}"), (None, '{"a": "b')], [False, False, True]),
    ],
)
def test_which_calls_are_cut_off(reason, calls, cut):
    assert cut_off_calls(judge_ending([reason], expected=True), [CallAsSent(*each) for each in calls]) == cut


def test_a_cut_call_does_not_wait_for_confirmation_and_repeating_it_is_a_loop():
    runs, tool = Counter(), Tool("pay")
    run = new_run(Governor({"pay": Write(confirm=True)}).session())
    outcomes = [run.call(ToolCall(tool, {}, runs, cut_off=True), step) for step in range(6)]
    assert [each.status for each in outcomes] == ["refused"] * 5 + ["stopped"]
    assert outcomes[0].reason == "the provider cut the call off" and runs.runs == 0


def test_shadow_mode_only_reports_a_cut_call():
    outcome = new_run(Governor(shadow=True).session()).call(ToolCall(Tool("pay"), {}, dict, cut_off=True))
    assert outcome.value == {} and outcome.reason == "shadow mode: it would have been refused"
