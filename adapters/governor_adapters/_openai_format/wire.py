"""Reads tool calls and writes their results, in the formats of both APIs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pydantic_core import to_json

from governor_core import Outcome
from governor_core.adapter import Rendered, Reply, render
from governor_core.transcript import Part, ToolUse

Api: TypeAlias = Literal["chat", "responses"]
Item: TypeAlias = dict[str, Any]
Output: TypeAlias = str | list[Item]

CALL_ITEMS = ("function_call", "custom_tool_call")
_PARTS = ("input_text", "input_image", "input_file", "input_audio")


@dataclass(frozen=True)
class Asked:
    """A call that a model asked for. A tool in a namespace is named `namespace.name`."""

    api: Api
    use: ToolUse
    custom: bool
    caller: Any = None
    cut_off: bool = False

    def answer(self, outcome: Outcome[Any]) -> Item:
        output = to_output(outcome)
        if self.api == "chat":
            return {"role": "tool", "tool_call_id": self.use.id, "content": _as_text(output)}
        kind = "custom_tool_call_output" if self.custom else "function_call_output"
        caller = {"caller": self.caller} if self.caller else {}
        return {"type": kind, "call_id": self.use.id, "output": output, **caller}


def as_item(given: Any) -> Item:
    """Converts an SDK object to the dict that is sent. `model_dump` would add nulls and rename `async`."""
    if isinstance(given, Mapping):
        return dict(given)
    if not hasattr(given, "to_dict"):
        raise TypeError(f"expected a dict or an object of the OpenAI SDK; got a {type(given).__name__}")
    item: Item = given.to_dict(exclude_none=True, warnings=False)
    return item


def is_call(item: Item) -> bool:
    return item.get("type") in CALL_ITEMS or "function" in item or "custom" in item


def asked_in(item: Item) -> Asked | None:
    """Reads one of a chat message's `tool_calls`, or an output item. Returns None if it is not a call."""
    if not is_call(item):
        return None
    if item.get("type") in CALL_ITEMS:
        api: Api = "responses"
        call, call_id, custom = item, item.get("call_id"), item["type"] == "custom_tool_call"
    else:
        api, custom = "chat", "function" not in item
        call, call_id = item["custom" if custom else "function"], item.get("id")
    name = ".".join(filter(None, (call.get("namespace"), call.get("name"))))
    arguments = {"input": call.get("input", "")} if custom else call.get("arguments")
    return Asked(api, ToolUse.parsed(name, arguments, call_id or ""), custom, item.get("caller"))


def to_reply(value: object) -> Reply:
    output = _serialised(value)
    return Reply(value=value, shown=output, native=output)


def parts_of(outcome: Outcome[Any]) -> list[Part]:
    """Only a list of the API's own parts is sent as parts."""
    return Rendered.parts_in_list(outcome) if _is_parts(outcome.value) else []


def error_reply(text: str, *, missing: bool = False) -> Reply:
    return Reply(value=f"Error: {text}", failed=True, ran=False, missing=missing)


def to_output(outcome: Outcome[Any]) -> Output:
    shown = render(outcome)
    if shown.source == "error":
        result: Output = f"Error: {type(outcome.error).__name__}: {outcome.error}"
    elif shown.source == "native":
        result = outcome.native
    else:
        result = _serialised(outcome.value) if shown.source == "value" else ""
    output: Output = shown.content(result, "input_text")
    return output


def _is_parts(value: object) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(p, dict) and p.get("type") in _PARTS for p in value)
    )


def _serialised(value: object) -> Output:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and _is_parts(value):
        return value
    try:
        return to_json(value, fallback=Rendered.plain_data, bytes_mode="base64").decode()
    except Exception:  # pydantic cannot write some values, such as pandas' `NaT`
        pass
    try:
        return Rendered.text_of(value)
    except Exception:  # cyclic or too deep. The tool has run, so the model must be told so.
        try:
            return repr(value)
        except Exception:
            return f"The tool returned a {type(value).__name__} that cannot be shown."


def _as_text(output: Output) -> str:
    if isinstance(output, str):
        return output
    left_out = "[{type} left out: Chat Completions takes only text from a tool]"
    return "\n\n".join(
        part["text"] if part["type"] == "input_text" else left_out.format(**part) for part in output
    )
