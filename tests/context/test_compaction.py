"""Compaction shortens results without loss."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.types import CallToolResult, TextContent

from governor_core import ContextBudget, Governor, Write
from governor_core.context.compact_json import compacted
from governor_core.context.line_runs import ShownLines
from governor_core.transcript import Message
from tests.context.test_shaping import results, shown
from tests.support.doubles import Counter
from tests.support.models import calls, result, use

POINTER = re.compile(
    r"\[toolgovernor\] The lines here are the same as lines (\d+) to (\d+) of tool result (\d+)"
)
LINES = [f"line {number} " + "x" * 40 for number in range(60)]
FILE = "\n".join(LINES)

STRINGS = st.builds(json.dumps, st.text(' \n"\\{é,:', max_size=5), ensure_ascii=st.booleans())
SCALARS = STRINGS | st.sampled_from(["1.10", "-0", "1E+400", "9" * 5000, "null", "NaN", r'"\/\ud800"'])


def container(brackets, items):
    return [brackets[0], *[token for item in items for token in (",", *item)][1:], brackets[1]]


TOKENS = st.recursive(
    SCALARS.map(lambda token: [token]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: container("[]", items))
        | st.lists(inner.map(lambda value: ['"a b"', ":", *value]), max_size=3).map(
            lambda items: container("{}", items)
        )
    ),
    max_leaves=8,
)
RUNS = st.builds(lambda start, count: LINES[start : start + count], st.integers(0, 30), st.integers(0, 30))
TEXTS = st.lists(RUNS | st.sampled_from([[""], ["\r"], [""] * 4]), max_size=4).map(
    lambda runs: "\n".join(line for run in runs for line in run)
)


def texts(*contents, fields=None, **options):
    with Governor(context=ContextBudget(**{"compact": ["get_*"], **options})) as gov:
        return ["".join(parts) for parts in shown(gov, "q", *results(*contents), **fields or {})]


def rebuilt(text, earlier):
    if whole := re.match(r"\[toolgovernor\] This is the same text as tool result (\d+)", text):
        return rebuilt(earlier[int(whole[1]) - 1], earlier)
    lines = []
    for line in text.split("\n"):
        found = POINTER.match(line)
        lines += (
            earlier[int(found[3]) - 1].split("\n")[int(found[1]) - 1 : int(found[2])] if found else [line]
        )
    return "\n".join(lines)


@given(TOKENS, st.randoms())
def test_json_keeps_every_token_as_it_was_written(tokens, random):
    spaced = "".join(token + random.choice(["", " ", "\r\n\t"]) for token in ["[", *tokens, "]"])
    assert compacted(spaced) == "".join(["[", *tokens, "]"])


@pytest.mark.parametrize(
    "text", ["[1 2]", '{"a": 1} x', "{'a b': 1}", ' "a" ', '["a, b]', "[ " * 101 + "]" * 101]
)
def test_other_text_is_left_alone(text):
    assert compacted(text) == text


@given(st.lists(TEXTS, max_size=5), st.sampled_from([0, 1500]), st.booleans(), st.data())
def test_the_original_can_be_rebuilt_and_earlier_results_never_change(contents, limit, repeats, data):
    seen = texts(*contents, text_limit=limit, repeats=repeats)
    for at, (original, text) in enumerate(zip(contents, seen, strict=True)):
        assert len(text) <= len(original)
        whole = rebuilt(text, seen[:at])
        assert whole == original or ("were cut here" in whole and not POINTER.search(whole))
    at = data.draw(st.integers(0, len(contents)))
    assert texts(*contents[:at], text_limit=limit, repeats=repeats) == seen[:at]


def test_a_run_keeps_its_first_and_last_line_and_a_notice_stays():
    notice = "\n\n[toolgovernor] Loop warning."
    _, second, third = texts(FILE, "\n".join(["new", *LINES[10:30]]) + notice, '{"a": 1}' + notice)
    new, first, pointer, last = second.removesuffix(notice).split("\n")
    assert (new, first, last) == ("new", LINES[10], LINES[29])
    assert POINTER.match(pointer).groups() == ("12", "29", "1")
    assert second.endswith(notice) and third == '{"a":1}' + notice


def test_no_pointer_leads_to_lines_that_were_cut():
    middle = "\n".join(LINES[20:35])
    assert texts(FILE, middle, text_limit=1000)[1] == middle


@pytest.mark.parametrize("fields", [{"model": {"truncation": "auto"}}, {"unseen": "edited later"}])
def test_no_pointer_where_another_may_trim_the_request(fields):
    assert texts(FILE, f"a\n{FILE}", "[1, 2]", fields=fields) == [FILE, f"a\n{FILE}", "[1,2]"]


def test_an_error_and_several_plain_texts_stay_whole():
    assert texts(FILE, f"Error: no\n{FILE}", ["a", "b", "[1, 2]"])[1:] == [f"Error: no\n{FILE}", "ab[1, 2]"]


def test_another_tool_keeps_its_exact_text_and_does_not_point_to_a_compacted_one(make):
    text, gov = json.dumps(LINES, indent=2), make(context=ContextBudget(compact="get_*"))
    first, second = shown(gov, "q", *results(text), calls(use("read_file", id="r")), result(text, "r"))
    assert (first, second) == ((json.dumps(LINES, separators=(",", ":")),), (text,))
    assert gov.stats().characters_saved == len(text) - len(first[0])


def test_lines_that_the_user_pasted_are_pointed_to(make):
    gov = make(context=ContextBudget(compact="*"))
    ((text,),) = shown(gov, Message("user", f"Fix this:\n{FILE}"), *results(FILE))
    assert "lines 3 to 60 of the user's message 1" in text


def test_a_pointer_cannot_be_written_back(make):
    gov, write = make({"save": Write()}, context=ContextBudget()), Counter("saved")
    outcome = gov.session().call("save", {"text": texts(FILE, f"a\n{FILE}")[1]}, write)
    assert outcome.status == "refused" and "earlier lines" in outcome.reason


@pytest.mark.parametrize(("note", "named"), [("a" * 80, "same call"), ("b", "from get_order")])
def test_a_repeat_gets_a_short_pointer_that_cannot_be_written_back(make, note, named):
    gov, text = make({"save": Write()}, context=ContextBudget(compact="*")), "open " * 30
    first, second = calls(use(id="a", note="a" * 80)), calls(use(id="b", note=note))
    _, (pointer,) = shown(gov, "q", first, result(text, "a"), second, result(text, "b"))
    assert pointer == f"[toolgovernor] This is the same text as tool result 1 ({named}), above."
    assert gov.session().call("save", {"text": pointer}, Counter("saved")).status == "refused"


def mcp_forms(blocks, structured):
    made = CallToolResult(
        content=[TextContent(type="text", text=text) for text in blocks], structured_content=structured
    )
    return [str(made), repr(made), made.model_dump_json(), made.model_dump_json(by_alias=True)]


@pytest.mark.parametrize(
    ("blocks", "structured"),
    [
        (['{\n "id": "it\'s \\u00e9",\n "n": 1.5}'], {"id": "it's é", "n": 1.5}),
        (["open\n'a' \"b\""], {"result": "open\n'a' \"b\""}),
        (['{"a": 1}', '{"a": 2}'], {"result": [{"a": 1}, {"a": 2}]}),
    ],
)
def test_an_mcp_result_says_the_same_thing_once(blocks, structured):
    assert list(map(compacted, mcp_forms(blocks, structured))) == mcp_forms([], structured)


@pytest.mark.parametrize(
    "blocks", [['{"n": 1.00}'], ['{"n": true}'], ['{"n":0,"n":1.0}'], ['{"n": 1.0}', "x"]]
)
def test_an_mcp_result_that_says_more_in_its_text_keeps_both(blocks):
    forms = mcp_forms(blocks, {"n": 1.0})
    assert list(map(compacted, forms)) == forms


def test_repetitive_text_takes_a_few_comparisons_for_each_line():
    class Line(str):
        __hash__, compared = str.__hash__, 0

        def __eq__(self, other):
            Line.compared += 1
            return str.__eq__(self, other)

    class Text(str):
        def split(self, separator):
            return list(map(Line, super().split(separator)))

    lines = ShownLines()
    lines.add(Text("\n" * 3000), "here")
    lines.with_pointers(Text(("\n" * 200 + "x") * 15))
    assert 3000 < Line.compared < 30_000


def test_compact_takes_names(tmp_path):
    with pytest.raises(TypeError, match="compact must be a string or a list"):
        ContextBudget(compact=True)
    (path := tmp_path / "policy.toml").write_text('[context]\ncompact = ["get_*"]\n')
    with Governor.from_file(path) as gov:
        assert shown(gov, "q", *results("[1, 2]")) == [("[1,2]",)]
