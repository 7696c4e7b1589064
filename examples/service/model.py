"""A stand-in for a model, so that the service runs with no API key. It streams Chat Completions."""

import json
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply_to(messages):
    """Returns a text, or a list of calls. It knows order numbers and the word "refund"."""
    if messages[-1]["role"] == "tool":
        step = max(at for at, each in enumerate(messages) if each["role"] == "assistant")
        return " ".join(dict.fromkeys(_in_words(each["content"]) for each in messages[step + 1 :]))
    said = messages[-1]["content"].partition("[toolgovernor]")[0]
    tool = "refund_order" if "refund" in said.lower() else "get_order"
    return [(tool, {"order_id": each}) for each in re.findall(r"\b\d{4}\b", said)] or [("list_orders", {})]


def _in_words(result):
    if orders := re.findall(r'"id": ?"(\d+)", ?"item": ?"(.*?)", ?"status": ?"(.*?)"', result):
        return " ".join(f"Order {number}, the {item}, is {status}." for number, item, status in orders)
    return "Please confirm the refund." if "confirm" in result else "I could not do that for this order."


class ScriptedModel(ThreadingHTTPServer):
    """Serves on a free loopback port, in a background thread."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def after_word(self):
        time.sleep(0.05)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if isinstance(reply, str):
            for word in re.findall(r"\S+ ?", reply):
                self._send({"content": word})
                self.server.after_word()
            self._send({}, "stop")
            return
        for index, (name, arguments) in enumerate(reply):
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": index, "id": uuid.uuid4().hex, "type": "function", "function": function}
            self._send({"tool_calls": [call]})
        self._send({}, "tool_calls")

    def _send(self, delta, finish=None):
        chunk = {"model": "scripted", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *details):
        pass
