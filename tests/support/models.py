"""A model and a loop of a user's own, for the framework-neutral door."""

import threading

from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse

TOOLS = [ToolOffer("get_order"), ToolOffer("cancel_order")]


class Model:
    """Gives the answers that it was made with in turn, the last for ever, or else numbers its answers."""

    def __init__(self, *answers):
        self.answers, self.calls, self._lock = answers, 0, threading.Lock()

    def __call__(self, request):
        with self._lock:
            self.calls += 1
            if not self.answers:
                return Answer(f"answer {self.calls}", input_tokens=10, output_tokens=3)
            answer = self.answers[min(self.calls, len(self.answers)) - 1]
        return answer(request) if callable(answer) else answer


def request(*messages, **fields):
    """Texts stand for the user's messages."""
    messages = [Message("user", each) if isinstance(each, str) else each for each in messages]
    return ModelRequest(**{"model": {"model": "m"}, "messages": messages, "tools": TOOLS, **fields})


def ask(gov, model, /, *messages, user="alice", **fields):
    return gov.session(user=user).step(request(*messages, **fields), model)


def use(name="get_order", id="1", **arguments):
    return ToolUse(name, arguments, id)


def calls(*uses, **fields):
    return Message("assistant", calls=uses, **fields)


def result(text, id="1"):
    return Message("tool", text, call_id=id)
