"""Bills model requests by the documented rules of Anthropic's and OpenAI's prompt caches.

Prices are multiples of the price of an uncached input token. By default, a token is four characters.
"""

import hashlib
import itertools
import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]
Tokens = Callable[[str], float]

READ, WRITE, WRITE_FOR_AN_HOUR, OUTPUT = 0.1, 1.25, 2.0, 5.0
MAX_BREAKPOINTS, LOOKBACK, MIN_TOKENS = 4, 20, 1024
_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600}
_MARKS = ("cache_control", "prompt_cache_breakpoint")


def by_length(text: str) -> float:
    return len(text) / 4


class Refused(Exception):
    """The provider would answer 400."""


@dataclass
class Bill:
    """The tokens of one request. `written` includes `written_for_an_hour`."""

    uncached: int = 0
    read: int = 0
    written: int = 0
    written_for_an_hour: int = 0
    output: int = 0

    @property
    def input(self) -> int:
        return self.uncached + self.read + self.written

    @property
    def input_cost(self) -> float:
        extra = self.written_for_an_hour * (WRITE_FOR_AN_HOUR - WRITE)
        return self.uncached + self.read * READ + self.written * WRITE + extra

    @property
    def cost(self) -> float:
        return self.input_cost + self.output * OUTPUT


class Block(NamedTuple):
    """What the model sees of one block, and the lifetime of the breakpoint on it, if it has one."""

    text: str
    ttl: str | None = None


def blocks_of(body: Json) -> list[Block]:
    """Returns a request's blocks in the order of the prefix: tools, system prompt, messages."""
    blocks = [_block("tool", tool) for tool in body.get("tools") or ()]
    blocks += [_block("system", each) for each in _listed(body.get("system") or body.get("instructions"))]
    items = body.get("messages", body.get("input"))
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        field = "output" if "output" in item else "content"
        blocks += [_block(item.get("role", "tool"), each) for each in _listed(item.get(field))]
        if rest := {name: value for name, value in item.items() if name not in (field, "role", "type")}:
            blocks.append(_block("fields", rest))
    return blocks


class PromptCaches:
    """What the providers have cached, which each request reads from and adds to."""

    def __init__(self, clock: Callable[[], float] = time.monotonic, tokens: Tokens = by_length) -> None:
        self._clock, self._tokens = clock, tokens
        self._entries: dict[bytes, tuple[float, str]] = {}

    def anthropic(self, body: Json) -> Bill:
        blocks = blocks_of(body)
        _check_anthropic(body, blocks)
        if top_level := body.get("cache_control"):
            blocks[-1] = blocks[-1]._replace(ttl=top_level.get("ttl", "5m"))
        marked = [at for at, block in enumerate(blocks) if block.ttl]
        reachable = {at - back for at in marked for back in range(min(LOOKBACK, at + 1))}
        return self._bill(body["model"], blocks, reachable)

    def openai(self, body: Json) -> Bill:
        blocks, version = blocks_of(body), re.match(r"gpt-(\d)(?:\.(\d+))?", body["model"])
        scope, everywhere = f"{body['model']} {body.get('prompt_cache_key')}", set(range(len(blocks)))
        if "cache_control" in set(_field_names(body)):
            raise Refused("Unknown parameter: cache_control")
        if not version or (int(version[1]), int(version[2] or 0)) < (5, 6):
            if "prompt_cache_options" in body or any(block.ttl for block in blocks):
                raise Refused("prompt_cache_breakpoint is not supported on this model")
            bill = self._bill(scope, [block._replace(ttl="5m") for block in blocks], everywhere)
            return Bill(bill.uncached + bill.written, bill.read)  # these models write for nothing
        marked = [at for at, block in enumerate(blocks) if block.ttl]
        is_implicit = (body.get("prompt_cache_options") or {}).get("mode") != "explicit"
        written = [*marked, *[len(blocks) - 1] * is_implicit][-MAX_BREAKPOINTS:]
        blocks = [Block(block.text, "30m" if at in written else None) for at, block in enumerate(blocks)]
        return self._bill(scope, blocks, everywhere if written else set())

    def _bill(self, scope: str, blocks: list[Block], reachable: set[int]) -> Bill:
        now, running, keys = self._clock(), hashlib.blake2b(scope.encode()), []
        for block in blocks:
            running.update(block.text.encode(errors="replace"))
            keys.append(running.digest())
        ends = [int(total) for total in itertools.accumulate(self._tokens(block.text) for block in blocks)]
        hits = [at for at in reachable if self._entries.get(keys[at], (now, ""))[0] > now]
        marked = {at: block.ttl for at, block in enumerate(blocks) if block.ttl and ends[at] >= MIN_TOKENS}
        for at, ttl in {**{at: self._entries[keys[at]][1] for at in hits}, **marked}.items():
            self._entries[keys[at]] = (now + _SECONDS[ttl], ttl)
        read = max((ends[at] for at in hits), default=0)
        cached = max([read, *(ends[at] for at in marked)])
        for_an_hour = max([read, *(ends[at] for at in marked if marked[at] == "1h")])
        return Bill(ends[-1] - cached, read, cached - read, for_an_hour - read)


def _check_anthropic(body: Json, blocks: list[Block]) -> None:
    if unknown := {"prompt_cache_key", "prompt_cache_breakpoint"}.intersection(_field_names(body)):
        raise Refused(f"{min(unknown)}: Extra inputs are not permitted")
    ttls = [block.ttl for block in blocks if block.ttl]
    if top_level := body.get("cache_control"):
        if blocks[-1].ttl not in (None, top_level.get("ttl", "5m")):
            raise Refused("cache_control: its ttl differs from that of the last block")
        ttls += [] if blocks[-1].ttl else [top_level.get("ttl", "5m")]
    if len(ttls) > MAX_BREAKPOINTS:
        raise Refused(f"A maximum of 4 blocks with cache_control may be provided. Found {len(ttls)}.")
    if ttls != sorted(ttls) or not {"1h", "5m"}.issuperset(ttls):  # "1h" sorts first
        raise Refused("a ttl='1h' cache_control block must not come after a ttl='5m' one")
    waiting: set[str] = set()
    for message in [{"role": "system", "content": body.get("system")}, *body["messages"]]:
        content = _listed(message["content"])
        if waiting != {block["tool_use_id"] for block in content if block["type"] == "tool_result"}:
            raise Refused("each tool_use must have a tool_result in the next message")
        waiting = {block["id"] for block in content if block["type"] == "tool_use"}
        for block in content:
            is_empty = block["type"] == "text" and not block["text"].strip()
            if "cache_control" in block and (is_empty or "thinking" in block["type"]):
                raise Refused("cache_control cannot be set for empty text blocks or thinking blocks")
            if block["type"] == "tool_result" and "cache_control" in set(_field_names(block.get("content"))):
                raise Refused("cache_control may not be specified within tool_result.content")


def _listed(content: Any) -> list[Json]:
    """A text is shorthand for a list of one text block."""
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else content or []


def _block(role: str, block: Json) -> Block:
    mark = next(filter(None, map(block.get, _MARKS)), None)
    seen = {name: value for name, value in block.items() if name not in _MARKS}
    result = ""
    if seen.get("type") == "tool_result":  # kept out of the JSON, whose escapes the model does not see
        result = "".join(each.get("text") or str(each) for each in _listed(seen.pop("content", None)))
    is_text = seen.get("type") in ("text", "input_text", "output_text")
    text = seen["text"] if is_text else json.dumps(seen, ensure_ascii=False, sort_keys=True)
    return Block(f"{role}: {text}{result}\n", mark.get("ttl", "5m") if mark else None)


def _field_names(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _field_names(each)
