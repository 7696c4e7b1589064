"""A loopback server that speaks Anthropic's Messages API and both of OpenAI's, and bills each request."""

import hashlib
import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.billing import Bill, Json, PromptCaches, Refused, Tokens, blocks_of, by_length
from governor_core.adapter.testing.model import replies
from governor_core.adapter.testing.model.script import Reply, Say


class BillingServer(ThreadingHTTPServer):
    """Answers with `model(body)`, and lists the requests that it accepted in `bodies` and `bills`.

    With `thinking` in the request, each reply starts with a thinking block. As on Anthropic's newer models,
    a request is refused if anything before such a block has changed.
    """

    daemon_threads = True

    def __init__(
        self,
        model: Callable[[Json], Reply],
        clock: Callable[[], float] = time.monotonic,
        tokens: Tokens = by_length,
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model, self._clock, self._tokens, self._lock = model, clock, tokens, threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self) -> None:
        """Empties the caches and forgets the requests."""
        self.caches = PromptCaches(self._clock, self._tokens)
        self.bodies: list[Json] = []
        self.bills: list[Bill] = []

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, path: str, body: Json) -> tuple[Json, list[Json]]:
        """Returns the whole response, and the events that stream it."""
        is_anthropic = path.partition("?")[0].endswith("/messages")
        with self._lock:
            if is_anthropic:
                _check_thinking(body)
            bill = self.caches.anthropic(body) if is_anthropic else self.caches.openai(body)
            self.bodies.append(body)
            self.bills.append(bill)
        say = replies.as_say(self.model(body), False)
        bill.output = int(self._tokens(say.text + "".join(call.name + call.text for call in say.calls)))
        return (_anthropic if is_anthropic else _openai)(body, say, bill)


def _signature(body: Json, end: int) -> str:
    blocks = blocks_of({**body, "messages": body["messages"][:end]})
    return hashlib.sha256(ascii([block.text for block in blocks]).encode()).hexdigest()


def _check_thinking(body: Json) -> None:
    for at, message in enumerate(body["messages"]):
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "thinking" and block["signature"] != _signature(body, at):
                raise Refused(f"messages.{at}: the thinking block is bound to a different conversation")


def _anthropic(body: Json, say: Say, bill: Bill) -> tuple[Json, list[Json]]:
    content: list[Json] = []
    if body.get("thinking", {"type": "disabled"})["type"] != "disabled":
        signature = _signature(body, len(body["messages"]))
        content.append({"type": "thinking", "thinking": "Let me see.", "signature": signature})
    content += [{"type": "text", "text": say.text}] if say.text else []
    content += [
        {
            "type": "tool_use",
            "id": f"toolu_{uuid.uuid4().hex[:24]}",
            "name": call.name,
            "input": call.arguments,
        }
        for call in say.calls
    ]
    usage = {
        "input_tokens": bill.uncached,
        "cache_read_input_tokens": bill.read,
        "cache_creation_input_tokens": bill.written,
        "cache_creation": {
            "ephemeral_5m_input_tokens": bill.written - bill.written_for_an_hour,
            "ephemeral_1h_input_tokens": bill.written_for_an_hour,
        },
        "output_tokens": bill.output,
    }
    ending = {"stop_reason": say.finish or ("tool_use" if say.calls else "end_turn"), "stop_sequence": None}
    start = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": body["model"]}
    totals = {name: count for name, count in usage.items() if name != "cache_creation"}
    events = [
        {"type": "message_start", "message": {**start, "content": [], "usage": usage}},
        *(event for index, block in enumerate(content) for event in _block_events(index, block)),
        {"type": "message_delta", "delta": ending, "usage": totals},
        {"type": "message_stop"},
    ]
    return {**start, **ending, "content": content, "usage": usage}, events


def _block_events(index: int, block: Json) -> Iterator[Json]:
    if block["type"] == "tool_use":
        empty: Json = {"input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    else:
        empty = {name: "" for name in block if name != "type"}
        deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
    yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def _openai(body: Json, say: Say, bill: Bill) -> tuple[Json, list[Json]]:
    is_chat = "messages" in body
    whole, events = replies.chat_completion(say) if is_chat else replies.response(say)
    sent, received = ("prompt", "completion") if is_chat else ("input", "output")
    usage = {
        f"{sent}_tokens": bill.input,
        f"{sent}_tokens_details": {"cached_tokens": bill.read, "cache_write_tokens": bill.written},
        f"{received}_tokens": bill.output,
        f"{received}_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": bill.input + bill.output,
    }
    for each in (whole, *(event.get("response", event) for event in events)):
        each.update({"model": body["model"]} if "model" in each else {})
        each.update({"usage": usage} if each.get("usage") else {})
    return whole, events


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True
    server: BillingServer

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            whole, events = self.server.answer(self.path, body)
        except Exception as error:  # the client raises it, with this message
            problem = {"type": "invalid_request_error", "message": repr(error)}
            self._send(400, json.dumps({"type": "error", "error": problem}))
            return
        if body.get("stream"):
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
            lines = [
                f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)
            ]
            self._send(200, "".join(lines), "text/event-stream")
        else:
            self._send(200, json.dumps(whole))

    def _send(self, status: int, text: str, content_type: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
