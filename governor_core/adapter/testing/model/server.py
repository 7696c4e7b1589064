"""The HTTP server that answers model requests from scripts."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import cast

from governor_core._util.placeholders import PLACEHOLDER
from governor_core.adapter.testing.model import replies, requests
from governor_core.adapter.testing.model.script import Json, Reply, Say, Script, View, steps


@dataclass(frozen=True)
class Endpoint:
    """What an OpenAI-compatible client needs to reach a model."""

    base_url: str
    model: str
    api_key: str = "none"


class ScriptedServer(ThreadingHTTPServer):
    """Serves Chat Completions and Responses on a free loopback port, until `shutdown` is called.

    Each reply comes from the script for the request's last user message. Like a provider, the server
    refuses a transcript in which a tool call is not answered exactly once. `views` lists the requests.
    """

    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoint = Endpoint(f"http://127.0.0.1:{self.server_port}/v1", "scripted")
        self.scripts: dict[str, Script] = {}
        self.views: list[View] = []
        self.added_to_conversation: list[Json] | None = None  # the items last posted to a conversation
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def on(self, question: str, *script: Reply | Script) -> str:
        """Sets the answer to a question, and returns the question.

        Give one function of a `View`, or the replies in order. After the last reply, the model answers
        with the turn's tool results as a JSON list. Write a placeholder without its number: `[secret]`.
        """
        if len(script) == 1 and callable(script[0]):
            self.scripts[question] = script[0]
        elif any(map(callable, script)):
            raise TypeError("give either one function or a series of replies, not both")
        else:
            self.scripts[question] = steps(*cast(tuple[Reply, ...], script))
        return question

    def reset(self) -> None:
        """Forgets all scripts and requests."""
        self.scripts.clear()
        self.views.clear()
        self.added_to_conversation = None

    def _reply_to(self, body: Json) -> Say:
        view, is_react = requests.read(body)
        self.views.append(view)
        try:
            said = view.question.partition("\n\n[toolgovernor] ")[0]  # without a note of the governor's
            said = PLACEHOLDER.sub(lambda found: f"{found[0].partition('-')[0]}]", said)
            script = self.scripts.get(view.question) or self.scripts[said]
        except KeyError:
            expected = list(self.scripts)
            raise LookupError(f"the model was asked {view.question!r}, not one of {expected}") from None
        return replies.as_say(script(view), is_react)


class _Handler(BaseHTTPRequestHandler):
    # The default of HTTP/1.0 closes each connection, so no client keeps one from another test's event loop.
    disable_nagle_algorithm = True
    server: ScriptedServer

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.endswith("/items"):
                self.server.added_to_conversation = body["items"]
                self._send(200, '{"object": "list", "data": []}')
                return
            say = self.server._reply_to(body)
        except Exception as error:  # the client raises it in the test, with this message
            self._send(400, json.dumps({"error": {"message": repr(error)}}))
            return
        whole, events = replies.chat_completion(say) if "messages" in body else replies.response(say)
        if body.get("stream"):
            sent = events[:1] if say.cut_off else events
            self._send(200, "".join(f"data: {json.dumps(each)}\n\n" for each in sent), "text/event-stream")
        else:
            self._send(200, json.dumps(whole))

    def _send(self, status: int, text: str, content_type: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
