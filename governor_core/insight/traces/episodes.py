"""Reads the episode format, which has one object for each conversation, with its `calls` in order."""

from collections.abc import Iterator
from typing import Any

from governor_core.insight.traces.call import TracedCall, arguments_in, member, name_in
from governor_core.outcome import NOTHING


def calls_in(episode: dict[str, Any], number: int) -> Iterator[TracedCall]:
    # An episode's `user` is the first message, not a user id. Later user messages are not recorded.
    session, conversation = name_in(episode, "id") or f"episode {number}", f"episode {number}"
    world = name_in(episode, "world")
    for index, call in enumerate(member(episode, "calls", list, "an episode")):
        if type(call) is not dict or type(tool := call.get("tool")) is not str:
            tool = member(call, "tool", str, f"calls[{index}]")
        args = call.get("args")
        yield TracedCall(
            tool,
            args if type(args) is dict else arguments_in(args),
            call.get("result", NOTHING),
            session,
            conversation,
            f"calls[{index}]",
            "",
            call.get("turn"),
            bool(call.get("error_flag")),
            world,
        )
