"""Streams in the forms that Gemini, Azure, Mistral, DeepSeek and gateways send."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governor_adapters.openai import run_tools
from governor_adapters.openai.chat_stream import ChatStream
from governor_core import Governor


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(
            "".join(f"data: {json.dumps(each)}\n\n" for each in self.server.streams.pop(0)).encode()
        )


@pytest.fixture(scope="module")
def play():
    """Plays a stream and then an answer. Returns the calls that ran, the message sent back and the result."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{server.server_port}", api_key="none", max_retries=0)

    def play(*chunks):
        ran = []

        def pay(to: str = "nobody") -> str:
            return ran.append(to) or "paid"

        def ping() -> str:
            return ran.append("ping") or "pong"

        server.bodies, server.streams = [], [chunks, [chunk({"content": "Done."}, "stop")]]
        result = run_tools(client, Governor(), model="m", messages="Go", tools=[pay, ping], stream=True)
        return ran, result.messages[1], result

    yield play
    server.shutdown()


def chunk(delta, finish=None, **fields):
    return {
        "id": "c",
        "model": "m",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        **fields,
    }


def piece(arguments=None, name=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def calls(*pieces):
    return [chunk({"role": "assistant", "tool_calls": [each]}) for each in pieces]


END = chunk({}, "tool_calls")
ANN, BOB = '{"to": "ann"}', '{"to": "bob"}'


def in_pieces(first, second, rest=None):
    rest = rest or {}
    return [
        each
        for opening, text in ((first, ANN), (second, BOB))
        for each in (piece("", "pay", **opening), piece(text[:6], **rest), piece(text[6:], **rest))
    ]


FORMS = {
    "no index": [piece(ANN, "pay", id="a"), piece(BOB, "pay", id="b")],
    "no index, empty ids": [piece(ANN, "pay", id=""), piece(BOB, "pay", id="")],
    "no index, equal ids": [piece(ANN, "pay", id="0"), piece(BOB, "pay", id="0")],
    "no index, in pieces": in_pieces({"id": "a"}, {"id": "b"}),
    "no index or id, in pieces": in_pieces({}, {}),
    "all at 0": in_pieces({"index": 0, "id": "a"}, {"index": 0, "id": "b"}, {"index": 0, "id": ""}),
    "all at 0, no ids": in_pieces({"index": 0}, {"index": 0}, {"index": 0}),
    "counted from 1": [piece(ANN, "pay", id="a", index=1), piece(BOB, "pay", id="b", index=2)],
    "one id, two indexes": [piece(ANN, "pay", id="a", index=0), piece(BOB, "pay", id="a", index=1)],
    "interleaved by id, with names repeated": [
        piece(text, "pay", id=name, index=0, type="function")
        for name, text in (("a", ANN[:6]), ("b", BOB[:6]), ("a", ANN[6:]), ("b", BOB[6:]), ("b", ""))
    ],
    "an id for each piece": [
        *(piece(ANN[:6], "pay", id="1", index=0), piece(ANN[6:], id="2", index=0)),
        *(piece(BOB[:6], "pay", id="3", index=1), piece(BOB[6:], id="4", index=1)),
    ],
    "an index for each piece": [
        *(piece(ANN[:6], "pay", id="a", index=0), piece(ANN[6:], index=1)),
        *(piece(BOB[:6], "pay", id="b", index=2), piece(BOB[6:], index=3)),
    ],
    "a name in pieces": [piece(None, "p", id="a"), piece(ANN, "ay"), piece(BOB, "pay", id="b")],
    "an empty object first": [piece("{}", "pay", id="a"), piece(ANN), piece(BOB, "pay", id="b")],
    "sent again when whole": [
        piece(ANN, "pay", id="a"),
        piece(ANN, "pay", id="a"),
        piece(BOB, "pay", id="b"),
    ],
    "arguments as an object": [piece({"to": "ann"}, "pay", id="a"), piece({"to": "bob"}, "pay", id="b")],
    "empty pieces": [
        piece(ANN, "pay", id="a", index=0),
        {"index": 0},
        piece(BOB, "pay", index=1),
        {"index": 2},
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_call_runs_once_with_its_own_arguments(play, form):
    ran, sent, result = play(*calls(*FORMS[form]), END)
    assert (ran, result.text, sent["role"]) == (["ann", "bob"], "Done.", "assistant")
    assert [(each["type"], each["function"]["name"]) for each in sent["tool_calls"]] == [
        ("function", "pay")
    ] * 2
    assert len({each["id"] for each in sent["tool_calls"]}) == 2 and "index" not in sent["tool_calls"][0]


def test_gemini_gets_its_signature_back_on_the_call_that_had_it(play):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    pieces = [piece("{}", "ping", id="", **signed), piece(ANN, "pay", id="")]
    ran, sent, _ = play(chunk({"tool_calls": pieces, **signed}), chunk(signed, "stop"))
    assert ran == ["ping", "ann"] and sent["extra_content"] == signed["extra_content"]
    assert [each.get("extra_content") for each in sent["tool_calls"]] == [signed["extra_content"], None]


def test_azures_filter_chunks_are_passed_over(play):
    blank = {"id": "", "model": "", "object": "", "created": 0}
    filtered = {**blank, "choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]}
    usage = {**blank, "choices": None, "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
    opening = {**blank, "choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
    ran, _, result = play(
        opening, filtered, *calls(piece(ANN, "pay", id="a")), chunk(None, "tool_calls"), filtered, usage
    )
    assert ran == ["ann"] and result.usage.input_tokens == 7


@pytest.mark.parametrize("endings", [("length", "stop"), ("tool_calls", "content_filter")])
def test_a_call_is_held_if_any_ending_says_that_it_was_cut(play, endings):
    ran, _, result = play(*calls(piece(ANN, "pay", id="a")), *(chunk(None, each) for each in endings))
    assert not ran and "cut off" in result.messages[2]["content"]


def test_reasoning_goes_back_whole(play):
    def detail(**fields):
        return {"type": "reasoning.text", "index": 0, "format": "v1", **fields}

    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "xyz"}
    deltas = [
        {"reasoning_content": "Pay ", "reasoning_details": [detail(text="Pay ")]},
        {"reasoning_content": "Ann.", "reasoning_details": [detail(text="Ann.")]},
        {"reasoning_content": None, "reasoning_details": [detail(signature="sig"), sealed]},
    ]
    _, sent, _ = play(*map(chunk, deltas), *calls(piece(ANN, "pay", id="a")), END)
    assert sent["reasoning_content"] == "Pay Ann."
    assert sent["reasoning_details"] == [detail(text="Pay Ann.", signature="sig"), sealed]


def test_content_may_be_a_list_with_thinking(play):
    thoughts = [[{"type": "thinking", "thinking": [{"type": "text", "text": each}]}] for each in ("H", "m")]
    _, sent, result = play(
        *(chunk({"content": each}) for each in ("", *thoughts, "Hel", "lo")), chunk({}, "stop")
    )
    assert result.text == "Hello" and sent["content"][0]["thinking"] == [{"type": "text", "text": "Hm"}]


@settings(max_examples=60)
@given(
    st.lists(
        st.dictionaries(st.text("a{}", max_size=2), st.sampled_from(["}{", {}, {"a": {}}])),
        min_size=1,
        max_size=3,
    ),
    st.integers(1, 9),
    st.sampled_from([lambda at: {}, lambda at: {"index": 0}, lambda at: {"index": at}]),
    st.booleans(),
)
def test_any_arguments_survive_any_split(arguments, size, place, has_ids):
    stream, texts = ChatStream(), list(map(json.dumps, arguments))
    for at, text in enumerate(texts):
        rest = [piece(text[start : start + size], **place(at)) for start in range(0, len(text), size)]
        for each in calls(piece("", "pay", id=f"c{at}" * has_ids, **place(at)), *rest):
            stream.add(each)
    assert [each.function.arguments for each in stream.completion().choices[0].message.tool_calls] == texts
