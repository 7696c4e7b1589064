"""Traces as people save them."""

import gzip
import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governor_core import GovernorWarning
from governor_core.insight import TraceError, simulate
from governor_core.insight.traces import values
from tests.insight.conftest import episode, figures

EPISODES = [episode(id="a", world="a"), episode(id="b", world="b")]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in EPISODES)
AS_TEXT = [
    {**each, "calls": [{**call, "args": json.dumps(call["args"])} for call in each["calls"]]}
    for each in EPISODES
]
FORMS = {
    "clean": LINES.encode(),
    "no last newline": LINES.strip().encode(),
    "BOM": LINES.encode("utf-8-sig"),
    "files with a BOM, joined": b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(True)),
    "CRLF": LINES.replace("\n", "\r\n").encode(),
    "CR": LINES.replace("\n", "\r").encode(),
    "blank lines": f"\n \n{LINES}\n".replace("}\n", "}\n\n\t\n").encode(),
    "UTF-16": LINES.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": f"\ufeff{LINES}".encode("utf-16-be"),
    "UTF-16 with no mark": LINES.encode("utf-16-le"),
    "objects on one line": LINES.replace("\n", " ").encode(),
    "array": json.dumps(EPISODES).encode(),
    "indented array": json.dumps(EPISODES, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(each, indent=2) for each in EPISODES).encode(),
    "arguments as text": json.dumps(AS_TEXT).encode(),
    "gzip": gzip.compress(LINES.encode()),
    "gzip of UTF-16": gzip.compress(LINES.encode("utf-16")),
    "gzips, joined": b"".join(gzip.compress(line.encode()) for line in LINES.splitlines(True)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_every_form_gives_the_same_result(save, form, piece, monkeypatch):
    monkeypatch.setattr(values, "_CHUNK", piece)
    found = simulate(save(FORMS[form]), "policy.toml")
    assert figures(found) == (10, 4, 2)
    assert [(hit.session, hit.call) for hit in found.stale_hits] == [("a", "calls[4]"), ("b", "calls[4]")]


def test_a_stale_hit_names_its_line(save):
    assert [hit.line for hit in simulate(save(FORMS["blank lines"]), "policy.toml").stale_hits] == [3, 6]
    lines = FORMS["indented array"].decode().splitlines()
    for hit in simulate(save(FORMS["indented array"]), "policy.toml").stale_hits:
        assert lines[hit.line - 1] == "  {"


@pytest.mark.parametrize("form", ["clean", "UTF-16", "array"])
def test_a_last_line_cut_anywhere_is_a_warning(save, form):
    data = FORMS[form]
    for end in range(len(data) // 2 + 6, len(data) - 6):
        with pytest.warns(GovernorWarning, match="trace: .*line [12]"):
            assert figures(simulate(save(data[:end]), "policy.toml")) == (5, 2, 1), data[:end]


def test_an_indented_object_after_a_recording_is_not_a_cut_line(save):
    event = b'{"toolgovernor":1,"kind":"store"}\n'
    assert simulate(save(event, json.dumps(episode(), indent=2).encode("utf-8-sig"))).calls == 5


def test_a_cut_line_may_end_in_a_line_break(save):
    with pytest.warns(GovernorWarning, match="line 2"):
        assert simulate(save(episode(), b'{"calls": [{"tool": "get_or\r\n\r\n')).calls == 5


def test_a_gzip_cut_short_gives_what_it_has(save):
    data = gzip.compress("".join(json.dumps(episode(id=str(3**n))) + "\n" for n in range(300)).encode())
    with pytest.warns(GovernorWarning) as caught:
        assert 0 < simulate(save(data[: len(data) // 2])).calls < 1500
    assert "gzip is cut short" in str(caught[0].message)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"oops\n", "a JSON object should begin here; found 'oops"),
        (b"42\n", "a JSON object should begin here"),
        (b'{"calls": [{"tool": "a\n', "it is not valid JSON"),
        (b'{"calls": [\n', "it is not valid JSON"),
        (b"{'calls': []}\n", "it is not valid JSON"),
        (b'{"calls": [{"tool": "caf\xe9"}]}\n', "it is not UTF-8"),
        (b'{"calls": 3}\n', "an episode needs 'calls' to be a list"),
        (b'{"calls": [{"args": {}}]}\n', r"calls\[0\] needs 'tool' to be text"),
        (b'{"calls": [3]}\n', r"calls\[0\] must be an object"),
        (b'{"colour": 3}\n', r"it is not a recording.*\['colour'\]"),
        (b'{"toolgovernor": 2}\n', "this toolgovernor reads recordings of format 1"),
        (b'{"a":' * 100_000 + b"\n", "it is nested too deep"),
        (b"[" * 100 + b"\n", "a JSON object should begin here"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_anything_else_names_the_file_the_line_and_the_cause(save, line, cause):
    with pytest.raises(TraceError, match=f"^trace, line 2: {cause}"):
        simulate(save(episode(), line, episode(), episode()))


def test_a_damaged_gzip_is_named(save):
    with pytest.raises(TraceError, match=r"trace, line \d: its gzip is damaged"):
        simulate(save(FORMS["gzip"][:-8] + bytes(8)))


def test_a_long_line_is_refused_before_it_is_read(save, monkeypatch):
    monkeypatch.setattr(values, "MAX_CHARACTERS", 1 << 20)
    read = []
    with pytest.raises(TraceError, match="line 1: it is longer than 1 MiB"):
        simulate(save(b'{"calls": "' + b"x" * (20 << 20)), progress=read.append)
    assert sum(read) < 5 << 20


def test_an_array_may_be_longer_than_any_of_its_items_may(save, monkeypatch):
    monkeypatch.setattr(values, "MAX_CHARACTERS", 10_000)
    monkeypatch.setattr(values, "_CHUNK", 1000)
    assert simulate(save(json.dumps([episode()] * 100).encode())).calls == 500


def test_ids_beyond_64_bits_stay_apart(save):
    trace = save(episode([("get_order", 10**25, "a"), ("get_order", 10**25 + 1, "b")]))
    assert figures(simulate(trace, "policy.toml")) == (2, 0, 0)


@pytest.mark.parametrize(
    ("content", "seen"),
    [
        (b"", "it is empty"),
        ({"calls": []}, "it has only episodes (1)"),
        ({"role": "user", "content": "Hi"}, "it has only messages of the kind 'user' (1)"),
        ({"type": "heart\x1bbeat"}, "it has only items of the kind 'heart\\x1bbeat' (1)"),
        ({"toolgovernor": 1, "kind": "store"}, "it has only recorded events of the kind 'store' (1)"),
    ],
)
def test_a_file_with_no_call_is_an_error_unless_it_is_one_of_several(save, command, content, seen):
    for name in ("simulate", "advise", "report"):
        code, output, errors = command(name, save(content))
        assert (code, output) == (1, "") and f"trace: it holds no tool call with a result; {seen}" in errors
    with pytest.warns(GovernorWarning, match="trace: it holds no tool call"):
        assert simulate(["trace", save(episode(), name="other")]).calls == 5


KEYS = (
    "toolgovernor kind tool arguments result at seconds time_saved calls args turn role type content "
    "tool_calls function name id tool_call_id messages input output choices message kwargs data lc "
    "resourceSpans run_type inputs outputs extra child_runs runs observations context span_id attributes"
).split()
WORDS = [
    "hit",
    "miss",
    "invalidate",
    "tool",
    "assistant",
    "function_call",
    "constructor",
    "get_order",
    "",
    1,
    None,
]
JUNK = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
    max_leaves=15,
)


@pytest.mark.filterwarnings("ignore::governor_core.GovernorWarning")
@given(st.lists(JUNK, max_size=3), st.booleans())
def test_no_json_raises_anything_but_a_trace_error(save, junk, as_ours):
    lines = [
        {**each, "toolgovernor": 1, "kind": "miss"} if as_ours and isinstance(each, dict) else each
        for each in junk
    ]
    try:
        found = simulate(save(*lines), "policy.toml")
    except TraceError as error:
        assert str(error).startswith(("trace, line ", "trace: it holds no tool call"))
    else:
        assert found.calls >= found.hits >= found.stale


def test_blank_lines_are_skipped_many_at_a_time(save):
    with mock.patch.object(values, "_SPACE", wraps=values._SPACE) as space:
        found = simulate(save(b" \r\n" * 500_000, episode()), "policy.toml")
    assert found.stale_hits[0].line == 500_001 and 0 < space.match.call_count < 100


def test_a_line_of_many_objects_is_not_parsed_again_for_each(save):
    with mock.patch.object(values, "_parse_line", wraps=values._parse_line) as parse:
        assert simulate(save(b'{"calls": []}' * 2000, episode())).calls == 5
    assert parse.call_count == 2


@pytest.mark.filterwarnings("ignore::governor_core.GovernorWarning")
@pytest.mark.parametrize("item", [b"[]\n", b"[[],[]]", b'{"to\n'])
def test_a_flood_of_empty_items_is_refused(save, item, monkeypatch):
    monkeypatch.setattr(values, "_MAX_EMPTY", 100)
    with pytest.raises(TraceError, match="more than 100 empty arrays or unfinished lines"):
        simulate(save(item * 101))


def test_very_long_names_are_shortened_and_stay_distinct(save):
    trace = save(*(episode(id="x" * 100_000 + end, world=end) for end in "ab"))
    first, second = (hit.session for hit in simulate(trace, "policy.toml").stale_hits)
    assert first != second and len(first) == 1024
