"""Writes a script's reply in the wire formats of Chat Completions and Responses."""

import itertools

from governor_core.adapter.testing.model.script import FRESH, NO_ENDING, Call, Json, Reply, Say

TOKENS_PER_REPLY = 13

_ids = itertools.count()


def as_say(reply: Reply, is_react: bool) -> Say:
    """Returns a script's reply in full. For a ReAct agent, its call is written as text."""
    if isinstance(reply, str):
        reply = Say(reply)
    elif not isinstance(reply, Say):
        reply = Say(calls=reply if isinstance(reply, list) else [reply])
    if not is_react:
        return reply
    if not reply.calls:
        return Say(f"Thought: I know.\nAnswer: {reply.text}", finish=reply.finish)
    if len(reply.calls) > 1:
        raise ValueError("a ReAct reply holds only one call; set runs_parallel_calls = False")
    only = reply.calls[0]
    action = f"Action: {only.name}\nAction Input: {only.text}"
    return Say(f"Thought: {reply.text or 'A tool.'}\n{action}", finish=reply.finish)


def _call_id(each: Call) -> object:
    return f"call_{next(_ids)}" if each.id is FRESH else each.id


def _halves(text: str) -> list[str]:
    """Splits a text in two, so that a streaming client has pieces to join."""
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part]


def chat_completion(say: Say) -> tuple[Json, list[Json]]:
    """Returns a reply as a Chat Completions body, and as the events of a stream."""
    calls: list[Json] = [
        {"id": _call_id(each), "type": "function", "function": {"name": each.name, "arguments": each.text}}
        for each in say.calls
    ]
    finish = None if say.finish == NO_ENDING else say.finish or ("tool_calls" if calls else "stop")
    head = {"id": f"chatcmpl-{next(_ids)}", "created": 0, "model": "scripted"}
    usage: Json = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": TOKENS_PER_REPLY}
    usage["prompt_tokens_details"] = {"cached_tokens": 4}
    message = {"role": "assistant", "content": say.text or None, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "message": message | say.fields, "finish_reason": finish}
    deltas: list[Json] = [
        {"role": "assistant", **say.fields},
        *({"content": part} for part in _halves(say.text)),
    ]
    for index, each in enumerate(calls):
        opening = {**each, "index": index, "function": {"name": each["function"]["name"], "arguments": ""}}
        pieces = [
            {"index": index, "function": {"arguments": p}} for p in _halves(each["function"]["arguments"])
        ]
        deltas += [{"tool_calls": [piece]} for piece in (opening, *pieces)]
    chunk = {**head, "object": "chat.completion.chunk"}
    events: list[Json] = [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas
    ]
    events.append({**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    events.append({**chunk, "choices": [], "usage": usage})
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events


def response(say: Say) -> tuple[Json, list[Json]]:
    """Returns a reply as a Responses body, and as the events of a stream."""
    output: list[Json] = []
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
    usage: Json = {"input_tokens": 10, "output_tokens": 3, "total_tokens": TOKENS_PER_REPLY}
    usage |= {"input_tokens_details": {"cached_tokens": 4}, "output_tokens_details": {"reasoning_tokens": 0}}
    status = "incomplete" if say.finish not in (None, NO_ENDING) else "completed"
    whole: Json = {"id": f"resp_{next(_ids)}", "object": "response", "created_at": 0, "model": "scripted"}
    whole |= {
        "status": None if say.finish == NO_ENDING else status,
        "incomplete_details": {"reason": say.finish} if say.finish == "content_filter" else None,
        "output": [{"status": "completed", **item} for item in output],
        "usage": usage,
    }
    events: list[Json] = [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}}
    ]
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
