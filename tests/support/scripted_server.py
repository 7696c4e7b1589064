"""A scripted stand-in for a model, on loopback, that speaks Chat Completions and Responses.

It is no model: each step's reply comes from the test's script. Like a provider, it refuses a
transcript in which a tool call is not answered exactly once.
"""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from examples.recording import Endpoint

_ids = itertools.count()
FRESH = object()
NO_ENDING = "no ending"


@dataclass
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)
    id: object = FRESH
    extra: dict = field(default_factory=dict)

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Say:
    """A reply in full. A script may also give just a text, a call or a list of calls."""

    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    cut_off: bool = False  # the stream ends early
    items: list = field(default_factory=list)  # further output items, on Responses
    fields: dict = field(default_factory=dict)  # further fields of the message, on Chat Completions


@dataclass
class View:
    """What a script is told: the last question, and the steps and tool results since."""

    question: str
    step: int
    results: list
    body: dict

    @property
    def offered(self):
        """The names of the request's tools, which ReAct has in its prompt."""
        if "tools" in self.body:
            return [tool.get("function", tool).get("name", tool["type"]) for tool in self.body["tools"]]
        return re.findall(r"> Tool Name: (\w+)", self.body["messages"][0]["content"])


def call(name, /, **arguments):
    return Call(name, arguments)


def steps(*replies):
    """A script that gives these replies in order, and then answers with the results as JSON."""
    return lambda view: replies[view.step] if view.step < len(replies) else json.dumps(view.results)


def forever(*replies):
    return lambda view: replies[view.step % len(replies)]


class ScriptedServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoint = Endpoint(f"http://127.0.0.1:{self.server_port}/v1", "scripted")
        self.scripts, self.views = {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def on(self, question, *replies):
        """Scripts the replies to a question, and returns the question."""
        self.scripts[question] = replies[0] if len(replies) == 1 and callable(replies[0]) else steps(*replies)
        return question


class _Handler(BaseHTTPRequestHandler):
    # HTTP/1.0 closes each connection, so a client's pool holds none from another test's event loop.
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/items"):
            self.server.added_to_conversation = body["items"]
            self._send(200, "application/json", '{"object": "list", "data": []}')
            return
        try:
            is_chat = "messages" in body
            messages = body["messages"] if is_chat else _as_chat(body["input"])
            if "conversation" not in body:
                _check_transcript(messages)
            is_react = "Action Input" in _text(messages[0].get("content"))
            view = _view(messages, body, is_react)
            self.server.views.append(view)
            say = _as_say(self.server.scripts[view.question](view), is_react)
        except Exception as error:
            self._send(400, "application/json", json.dumps({"error": {"message": repr(error)}}))
            return
        whole, events = _chat(say) if is_chat else _response(say)
        if body.get("stream"):
            sent = events[:1] if say.cut_off else events
            self._send(200, "text/event-stream", "".join(f"data: {json.dumps(each)}\n\n" for each in sent))
        else:
            self._send(200, "application/json", json.dumps(whole))

    def _send(self, status, content_type, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", f"<{part['type']}>") for part in content)
    return content or ""


def _as_chat(items):
    messages = []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        kind = item.get("type", "message")
        if kind.endswith("_call"):
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"]})
        elif kind.endswith("_call_output"):
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif kind == "message":
            messages.append(dict(item))
    return messages


def _check_transcript(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] in waiting, f"a result answers no open call: {message}"
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting, f"calls were left unanswered: {waiting}"
            waiting = [each["id"] for each in message.get("tool_calls") or []]
            assert all(waiting) and len(set(waiting)) == len(waiting), f"bad call ids: {waiting}"
    assert not waiting, f"calls were left unanswered: {waiting}"


def _view(messages, body, is_react):
    view = View("", 0, [], body)
    for message in messages:
        text = _text(message.get("content"))
        if message["role"] == "tool" or (is_react and text.startswith("Observation: ")):
            view.results.append(text.removeprefix("Observation: "))
        elif message["role"] == "user":
            view = View(text, 0, [], body)
        elif message["role"] == "assistant":
            view.step += 1
    return view


def _as_say(reply, is_react):
    if isinstance(reply, str):
        reply = Say(reply)
    elif not isinstance(reply, Say):
        reply = Say(calls=reply if isinstance(reply, list) else [reply])
    if not is_react:
        return reply
    if not reply.calls:
        return Say(f"Thought: I know.\nAnswer: {reply.text}", finish=reply.finish)
    (only,) = reply.calls
    action = f"Action: {only.name}\nAction Input: {only.text}"
    return Say(f"Thought: {reply.text or 'A tool.'}\n{action}", finish=reply.finish)


def _call_id(each):
    return f"call_{next(_ids)}" if each.id is FRESH else each.id


def _halves(text):
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part]


def _chat(say):
    calls = [
        {"id": _call_id(each), "type": "function", "function": {"name": each.name, "arguments": each.text}}
        for each in say.calls
    ]
    finish = None if say.finish == NO_ENDING else say.finish or ("tool_calls" if calls else "stop")
    head = {"id": f"chatcmpl-{next(_ids)}", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
    usage["prompt_tokens_details"] = {"cached_tokens": 4}
    message = {"role": "assistant", "content": say.text or None, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "message": message | say.fields, "finish_reason": finish}
    deltas = [{"role": "assistant", **say.fields}, *({"content": part} for part in _halves(say.text))]
    for index, each in enumerate(calls):
        opening = {**each, "index": index, "function": {"name": each["function"]["name"], "arguments": ""}}
        pieces = [
            {"index": index, "function": {"arguments": p}} for p in _halves(each["function"]["arguments"])
        ]
        deltas += [{"tool_calls": [piece]} for piece in (opening, *pieces)]
    chunk = {**head, "object": "chat.completion.chunk"}
    events = [{**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append({**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    events.append({**chunk, "choices": [], "usage": usage})
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events


def _response(say):
    output = []
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "content": content})
    for each in say.calls:
        item = {
            "type": "function_call",
            "id": f"fc_{next(_ids)}",
            "call_id": _call_id(each),
            "name": each.name,
        }
        item |= each.extra
        output.append({**item, "input" if item["type"] == "custom_tool_call" else "arguments": each.text})
    output += say.items
    usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
    usage |= {"input_tokens_details": {"cached_tokens": 4}, "output_tokens_details": {"reasoning_tokens": 0}}
    status = "incomplete" if say.finish not in (None, NO_ENDING) else "completed"
    whole = {"id": f"resp_{next(_ids)}", "object": "response", "created_at": 0, "model": "scripted"}
    whole |= {
        "status": None if say.finish == NO_ENDING else status,
        "incomplete_details": {"reason": say.finish} if say.finish == "content_filter" else None,
        "output": [{"status": "completed", **item} for item in output],
        "usage": usage,
    }
    events = [{"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}}]
    events += [
        {"type": "response.output_item.added", "output_index": index, "item": item}
        for index, item in enumerate(output)
    ]
    events += [
        {"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "delta": part}
        for part in _halves(say.text)
    ]
    events += [
        {"type": "response.output_item.done", "output_index": index, "item": item}
        for index, item in enumerate(whole["output"])
    ]
    return whole, [*events, {"type": f"response.{status}", "response": whole}]
