"""Writes that hold what the context budget showed in place of real content."""

import json
from dataclasses import make_dataclass

import pytest
from pydantic import create_model

from governor_core import ContextBudget, Read, Write
from governor_core.context.fitted import Fitted
from tests.support.doubles import Counter

DECLARED = {"read": Read(), "save": Write(once_within=60)}
POINTER = '[toolgovernor] This is the same text as tool result 1, that of read({"path": "a"}), above.'


@pytest.fixture
def gov(make):
    return make(DECLARED, context=ContextBudget())


@pytest.mark.parametrize(
    "content",
    [
        f"first line\n# {POINTER}\nlast line",
        [{"edits": ({"new": POINTER},)}],
        {POINTER: 1},
        POINTER.encode(),
        json.dumps({"text": POINTER}),
        make_dataclass("Edit", ["text"])(POINTER),
        create_model("Edit", text=(str, ...))(text=POINTER),
        "[toolgovernor] This is the same text as the user's message 2, above.",
        "[toolgovernor] This image is already in context: it is image 1 of tool result 3, above.",
        Fitted("url", (4000, 3000), (400, 300)).note("0123456789abcdef", None),
        Fitted("url", (4000, 3000), (400, 300), (0, 0, 800, 600)).note("0123456789abcdef", "region"),
    ],
)
@pytest.mark.parametrize("tool", ["save", "undeclared"])
def test_a_write_that_holds_one_is_refused_and_claims_nothing(gov, tool, content):
    write, session = Counter(), gov.session("chat", user="alice")
    for outcome in (session.call(tool, {"content": content}, write) for _ in range(2)):
        assert (outcome.status, outcome.attempt_id, write.runs) == ("refused", None, 0)
        assert "not the real content" in outcome.notice and "again" in outcome.notice


@pytest.mark.parametrize(
    "content",
    [
        "This is the same text as tool result 1, above.",
        "[toolgovernor] This is the same text as before, above.",
        "[toolgovernor] Characters N to M of L were cut here.",
        "Characters 1 to 5 of 9 were cut here.",
        "[toolgovernor] started",
    ],
)
def test_text_that_resembles_one_is_written(gov, content):
    assert gov.session().call("save", {"content": content}, Counter()).status == "executed"


def test_only_writes_under_an_acting_budget_are_checked(gov, make):
    assert gov.session().call("read", {"query": POINTER}, Counter()).status == "executed"
    for other in (
        make(),
        make(context=ContextBudget(), shadow=True),
        make(context=ContextBudget(), enabled=False),
    ):
        assert other.session().call("save", {"content": POINTER}, Counter()).status == "executed"


def test_a_file_that_really_holds_one_can_be_edited_by_the_session_that_read_it(gov):
    reader, other = gov.session(), gov.session()
    reader.call("read", {}, Counter(f"1\t{POINTER}"))
    other.call("read", {"query": POINTER}, Counter(f"Nothing matches {POINTER}"))
    statuses = [each.call("edit", {"old": POINTER}, Counter()).status for each in (reader, other)]
    assert statuses == ["executed", "refused"]
