"""What tells one situation from another, and whose evidence counts."""

import json

import pytest

from governor_core import Read, ReadAhead, Write
from governor_core.read_ahead.learnt import Transcript
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse

DECLARED = {"get_*": Read(), "swap_item": Write(), "return_item": Write()}
OFFERS = [ToolOffer(name, "A tool. " * 200) for name in ("get_item", "get_member")]


def after_a_list(n, question, wanted):
    """A conversation in which the model gets a list of two items, and then looks up those in `wanted`."""
    items = [{"id": f"I{n}01", "name": "kettle"}, {"id": f"I{n}02", "name": "toaster"}]
    calls = [ToolUse("get_item", {"id": items[at]["id"]}, str(at)) for at in wanted]
    return [
        Message("user", question),
        Message("assistant", calls=[ToolUse("get_list", {"of": "me"}, "list")]),
        Message("tool", json.dumps({"items": items}), call_id="list"),
        Message("assistant", "" if calls else "Done.", calls),
    ]


def taken(gov, conversation):
    answer = gov.session().step(ModelRequest({}, conversation[:-1], OFFERS), lambda request: Answer("Hello."))
    return list(answer.calls)


@pytest.mark.parametrize(("users", "fires"), [(1, False), (8, True)])
def test_one_customers_habit_proves_nothing_for_the_others(make, users, fires):
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0))
    usual = [Transcript(after_a_list(n, "My kettle", [0]), f"customer {n}") for n in range(8)]
    odd = [Transcript(after_a_list(n, "Hello", [0, 1]), f"regular {n % users}") for n in range(8)]
    gov.read_ahead.learn([*usual, *odd])
    conversation = after_a_list(99, "Hello", [0, 1])
    assert taken(gov, conversation) == (conversation[-1].calls if fires else [])


def test_a_described_item_is_read_for_the_action_that_needs_it(make):
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0))
    swaps = [after_a_list(n, "Please swap my toaster", [1]) for n in range(8)]
    returns = [after_a_list(n, "Please return my toaster", []) for n in range(8)]
    gov.read_ahead.learn([*swaps[1:], *returns[1:]])
    assert (taken(gov, swaps[0]), taken(gov, returns[0])) == (swaps[0][-1].calls, [])


def test_a_lookup_by_name_is_learnt_and_no_name_is_kept(make):
    def lookup(opening, first, last, code):
        call = ToolUse("get_member", {"first": first, "last": last, "code": code}, "1")
        return [Message("user", f"{opening} {first} {last}, at {code}."), Message("assistant", calls=[call])]

    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0, from_messages=True))
    gov.read_ahead.learn(lookup("I am", f"Ann{each}", f"Lee{each}", "10001") for each in "abcdef")
    conversation = lookup("Sure. This is", "Omar", "Haddad", "94110")
    assert taken(gov, conversation) == conversation[-1].calls
    assert not any(word in gov.read_ahead.export() for word in ("Ann", "Lee", "10001"))
