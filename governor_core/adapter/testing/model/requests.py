"""Reads a Chat Completions or Responses request, and checks its transcript as a provider would."""

from governor_core.adapter.testing.model.script import Json, View


def read(body: Json) -> tuple[View, bool]:
    """Returns the script's view of a request, and whether its prompt asks for ReAct text."""
    messages = body["messages"] if "messages" in body else _as_chat(body["input"])
    if "conversation" not in body:  # otherwise the provider holds the earlier part of the transcript
        _check_transcript(messages)
    is_react = "Action Input" in _text(messages[0])
    view = View("", 0, [], body)
    for message in messages:
        text = _text(message)
        if message["role"] == "tool" or (is_react and text.startswith("Observation: ")):
            view.results.append(text.removeprefix("Observation: "))
        elif message["role"] == "user":
            view = View(text, 0, [], body)
        elif message["role"] == "assistant":
            view.step += 1
    return view, is_react


def _text(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part.get("text", f"<{part['type']}>") for part in content)
    return content or ""


def _as_chat(items: str | list[Json]) -> list[Json]:
    if isinstance(items, str):
        return [{"role": "user", "content": items}]
    messages: list[Json] = []
    for item in items:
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


def _check_transcript(messages: list[Json]) -> None:
    """Raises ValueError unless each tool call is answered exactly once, before the next message."""
    waiting: list[str] = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                raise ValueError(f"a result answers no open call: {message}")
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        else:
            waiting = [each["id"] for each in message.get("tool_calls") or []]
            if not all(waiting) or len(set(waiting)) != len(waiting):
                raise ValueError(f"call ids are missing or repeated: {waiting}")
    if waiting:
        raise ValueError(f"calls were left unanswered: {waiting}")
