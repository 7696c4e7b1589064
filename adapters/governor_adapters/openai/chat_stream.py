"""Adds up the chunks of a Chat Completions stream, in the forms that compatible servers send too.

The SDK's own accumulator needs an index on every call and a delta in every chunk, and joins any field that
comes twice, such as an id or a thought signature.
"""

import json
from typing import Any

from openai.types.chat import ChatCompletion

from governor_adapters._openai_format.wire import Item, as_item
from governor_core.adapter import Ending

# Inside an object, only these fields arrive in pieces.
_IN_PIECES = frozenset({"arguments", "input", "text", "summary", "thinking", "transcript", "data"})


class ChatStream:
    def __init__(self) -> None:
        self._head: Item = {}
        self._choice: Item = {"index": 0}
        self._message: Item = {}
        self._calls: list[Item] = []
        # Whether the latest piece only repeated a name, as both a new call and a last piece may.
        self._renamed = False

    @property
    def finished(self) -> bool:
        return "finish_reason" in self._choice

    def add(self, event: Any) -> str:
        """Takes one chunk, and returns the text in it."""
        chunk = as_item(event)
        choice = next(iter(chunk.pop("choices", None) or ()), None) or {}
        # Azure's filter chunks have an empty id and model.
        self._head |= {name: value for name, value in chunk.items() if value}
        if choice.get("usage"):
            self._head["usage"] = choice["usage"]
        if choice.get("finish_reason") and not Ending(self._choice.get("finish_reason")).cut_off:
            self._choice["finish_reason"] = choice["finish_reason"]
        if choice.get("logprobs"):
            _merge(self._choice, {"logprobs": choice["logprobs"]})
        delta = _without_nulls(choice.get("delta") or {})
        for piece in delta.pop("tool_calls", ()):
            self._add_to_call(_without_nulls(piece))
        delta.pop("role", None)
        _merge(self._message, delta, joins_all=True)
        return text_of(delta.get("content"))

    def completion(self) -> ChatCompletion:
        calls = [{"type": "custom" if "custom" in call else "function", **call} for call in self._calls]
        message = {**self._message, "role": "assistant", **({"tool_calls": calls} if calls else {})}
        whole = {**self._head, "object": "chat.completion", "choices": [{**self._choice, "message": message}]}
        return ChatCompletion.construct(**whole)

    def _add_to_call(self, piece: Item) -> None:
        kind = "custom" if "custom" in piece else "function"
        body = _without_nulls(piece.pop(kind, {}))
        if not isinstance(body.get("arguments", ""), str):
            body["arguments"] = json.dumps(body["arguments"], ensure_ascii=False)
        name, call_id = body.pop("name", ""), piece.pop("id", "")
        arguments = body.get("arguments", "").strip()
        call = self._continued(piece.get("index"), call_id, name)
        known = call.get(kind, {}) if call else {}
        so_far = known.get("arguments", "")
        if call and name and so_far and name != known.get("name"):
            call = None
        elif call and arguments.startswith("{") and _is_whole(so_far):
            if call_id and call_id == call.get("id") and arguments == so_far.strip():
                del body["arguments"]  # the finished call, sent once more
            elif name or self._renamed:
                call, name = None, name or known.get("name", "")
            elif so_far.strip() == "{}":  # it stood in for arguments that were still to come
                known["arguments"] = ""
        self._renamed = bool(call and name and so_far and not arguments)
        if call is None:
            if not (name or call_id or arguments):
                return
            self._calls.append(call := {})
        if call_id:
            call.setdefault("id", call_id)
        if "index" in call:
            piece.pop("index", None)
        _merge(call, {field: value for field, value in piece.items() if value != ""} | {kind: body})
        if name != call[kind].setdefault("name", ""):
            call[kind]["name"] += name

    def _continued(self, index: int | None, call_id: str, name: str) -> Item | None:
        """Returns the call that a piece belongs to by its index and id, or None if it opens one."""
        placed = [call for call in self._calls if index is None or call.get("index", index) == index]
        if same := [call for call in placed if call_id and call.get("id") == call_id]:
            return same[-1]
        if placed:
            # Some servers give every piece an id of its own, but only a call's first piece a name.
            return None if call_id and name and placed[-1].get("id") else placed[-1]
        is_opening = name or (call_id and all(call.get("id") != call_id for call in self._calls))
        return None if is_opening or not self._calls else self._calls[-1]


def text_of(content: str | list[Item] | None) -> str:
    """Returns the text of a message's content. Mistral sends a list, with the model's thinking in it."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content or ""


def _merge(whole: Item, piece: Item, joins_all: bool = False) -> None:
    for name, value in _without_nulls(piece).items():
        known = whole.get(name)
        if isinstance(value, dict):
            _merge(known if isinstance(known, dict) else whole.setdefault(name, {}), value)
        elif isinstance(value, list) or isinstance(known, list):
            whole[name] = known = _as_list(known)
            for each in _as_list(value):
                if known and _continues(known[-1], each):
                    _merge(known[-1], each)
                else:
                    known.append(each)
        elif isinstance(known, str) and isinstance(value, str) and (joins_all or name in _IN_PIECES):
            whole[name] = known + value
        elif value or not known:
            whole[name] = value


def _continues(last: Any, piece: Any) -> bool:
    """Whether an element of a list is more of the one before it, as in OpenRouter's `reasoning_details`."""
    if not (isinstance(last, dict) and isinstance(piece, dict)):
        return False
    if any(last.get(name) != piece.get(name) for name in ("type", "index")):
        return False
    is_other = piece.get("id") and last.get("id") not in (None, piece["id"])
    is_text = any(name in piece for name in ("text", "summary", "thinking", "signature"))
    return is_text and not is_other and not last.get("signature")


def _as_list(content: Any) -> list[Any]:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def _without_nulls(fields: Item) -> Item:
    return {name: value for name, value in fields.items() if value is not None}


def _is_whole(arguments: str) -> bool:
    try:
        return arguments.rstrip().endswith("}") and json.loads(arguments, strict=False) is not None
    except (ValueError, RecursionError):
        return False
