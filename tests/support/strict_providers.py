"""A loopback server that holds requests to the rules of five providers, and answers 400 otherwise.

The first part of a request's path names the provider. Every signature is a digest of all that came
before it, so a request that changes an earlier message is refused.
"""

import hashlib
import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WHERE, CANCEL, YES, THANKS = QUESTIONS = ("Where is order 7?", "Cancel order 7.", "yes", "Thanks.")
MAY_FOLLOW = {
    "system": {"system", "user"},
    "user": {"user", "assistant"},
    "assistant": {"user", "tool"},
    "tool": {"tool", "assistant"},
}
_numbers = itertools.count(1)


class Refused(Exception):
    pass


@dataclass
class Entry:
    role: str
    text: str = ""
    calls: list = field(default_factory=list)
    answers: list = field(default_factory=list)
    signature: str | None = None


def reply_to(entries):
    """Returns the model's text, or its call as a name and arguments."""
    at = max(at for at, each in enumerate(entries) if each.role == "user" and each.text.startswith(QUESTIONS))
    turn = " ".join(each.text for each in entries[at:])
    if turn.startswith(WHERE):
        if place := re.search(r"parcel \w+ is in (\w+)", turn):
            return f"It is in {place[1]}."
        parcel = re.search(r"order 7 is parcel (\w+)", turn)
        return ("get_parcel", {"parcel": parcel[1]}) if parcel else ("get_order", {"order_id": "7"})
    if turn.startswith(CANCEL):
        return "Shall I?" if entries[-1].answers else ("cancel_order", {"order_id": "7"})
    if turn.startswith(YES):
        return "Done." if "cancelled 7" in turn else "Nothing happened."
    return "You are welcome."


def signature_of(body, entries):
    seen = [body.get("system"), body.get("tools"), [vars(each) for each in entries]]
    return hashlib.sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()


def check(provider, body, entries):
    waiting = []
    for at, entry in enumerate(entries):
        if not set(entry.answers) <= set(waiting) or (waiting and not entry.answers):
            raise Refused("calls and results do not match")
        waiting = [each for each in waiting if each not in entry.answers] + entry.calls
        if provider == "mistral":
            if not all(re.fullmatch(r"[a-zA-Z0-9]{9}", each) for each in entry.calls):
                raise Refused("a call id must be nine letters or digits")
            if at and entry.role not in MAY_FOLLOW[entries[at - 1].role]:
                raise Refused(f"unexpected role {entry.role} after {entries[at - 1].role}")
        elif entry.calls and not entry.signature:
            raise Refused("a call came without its reasoning")
        elif entry.signature not in (None, signature_of(body, entries[:at])):
            raise Refused("the reasoning is bound to another prefix")
    if waiting or entries[-1].role == "assistant":
        raise Refused("the last message must be the user's or a tool's")


def text_of(content):
    if isinstance(content, list):
        return "".join(text_of(block.get("text") or block.get("content")) for block in content)
    return content or ""


def read_anthropic(body):
    for message in body["messages"]:
        blocks = message["content"] if isinstance(message["content"], list) else []
        yield Entry(
            message["role"],
            text_of(message["content"]),
            [block["id"] for block in blocks if block["type"] == "tool_use"],
            [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"],
            blocks[0].get("signature") if blocks else None,
        )


def write_anthropic(provider, reply, signature):
    if isinstance(reply, str):
        block = {"type": "text", "text": reply}
    else:
        block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": reply[0], "input": reply[1]}
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Private.", "signature": signature}, block],
        "stop_reason": "end_turn" if isinstance(reply, str) else "tool_use",
        "usage": {"input_tokens": 9, "output_tokens": 3},
    }


def read_chat(body):
    for message in body["messages"]:
        calls = message.get("tool_calls") or []
        signed = calls[0].get("extra_content", {}).get("google", {}) if calls else {}
        yield Entry(
            message["role"],
            text_of(message.get("content")),
            [call["id"] for call in calls],
            [message["tool_call_id"]] if message["role"] == "tool" else [],
            message.get("reasoning_content") or signed.get("thought_signature"),
        )


def write_chat(provider, reply, signature):
    message = {"role": "assistant", "content": reply if isinstance(reply, str) else None}
    if provider == "deepseek":
        message["reasoning_content"] = signature
    if not isinstance(reply, str):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        call = {"id": f"m{next(_numbers):08}", "type": "function", "function": function}
        if provider == "gemini":
            call["extra_content"] = {"google": {"thought_signature": signature}}
        message["tool_calls"] = [call]
    finish = "stop" if isinstance(reply, str) else "tool_calls"
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
    }


def read_responses(body):
    signature = None
    for item in (
        [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    ):
        match item.get("type", "message"):
            case "reasoning":
                signature = item.get("encrypted_content")
                continue
            case "function_call":
                yield Entry("assistant", calls=[item["call_id"]], signature=signature)
            case "function_call_output":
                yield Entry("tool", text_of(item["output"]), answers=[item["call_id"]])
            case _:
                yield Entry(item["role"], text_of(item["content"]), signature=signature)
        signature = None


def write_responses(provider, reply, signature):
    number = next(_numbers)
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply, "annotations": []}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    else:
        item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}", "name": reply[0]}
        item["arguments"] = json.dumps(reply[1])
    reasoning = {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": signature}
    output = [reasoning, {**item, "status": "completed"}]
    return {"object": "response", "created_at": 0, "status": "completed", "output": output}


FORMATS = {"anthropic": (read_anthropic, write_anthropic), "openai": (read_responses, write_responses)}


class StrictProviders(ThreadingHTTPServer):
    """`bodies` lists the requests that were accepted, and `transcripts` the entries of each."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies, self.transcripts = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url_of(self, provider):
        return f"http://127.0.0.1:{self.server_port}/{provider}"


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        provider = self.path.split("/")[1]
        read, write = FORMATS.get(provider, (read_chat, write_chat))
        entries = list(read(body))
        try:
            check(provider, body, entries)
        except Refused as why:
            status, response = 400, {"error": {"message": str(why)}}
        else:
            self.server.bodies.append(body)
            self.server.transcripts.append(entries)
            response = write(provider, reply_to(entries), signature_of(body, entries))
            status, response = 200, {"id": f"resp_{next(_numbers)}", "model": body["model"], **response}
        data = json.dumps(response).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
