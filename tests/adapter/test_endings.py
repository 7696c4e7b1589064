import pytest

from governor_core import Governor, Write
from governor_core.adapter import Binding, Ending, Tool, ToolCall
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
    ending = Ending(expected=True).read(raw)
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
    assert Ending(reason, expected=True).cut_off_calls(calls) == cut


def test_a_cut_call_does_not_wait_for_confirmation_and_repeating_it_is_a_loop():
    runs, tool = Counter(), Tool("pay")
    run = Binding(Governor({"pay": Write(confirm=True)})).run()
    outcomes = [run.call(ToolCall(tool=tool, args={}, invoke=runs, cut_off=True), step) for step in range(6)]
    assert [each.status for each in outcomes] == ["refused"] * 5 + ["stopped"]
    assert outcomes[0].reason == "the provider cut the call off" and runs.runs == 0


def test_shadow_mode_only_reports_a_cut_call():
    outcome = (
        Binding(Governor(shadow=True))
        .run()
        .call(ToolCall(tool=Tool("pay"), args={}, invoke=dict, cut_off=True))
    )
    assert outcome.value == {} and outcome.reason == "shadow mode: it would have been refused"
