"""Decides where a request's cache breakpoints go, and what its cache key is."""

from collections.abc import Mapping, Sequence

from governor_core.keys import digests
from governor_core.prompt_cache import providers
from governor_core.prompt_cache.settings import PromptCache
from governor_core.transcript import Breakpoint, CachePlan, Message, ModelRequest

MAX_BREAKPOINTS = 4
# Anthropic looks back 20 blocks from a breakpoint. The margin is for blocks that a framework adds.
_SAFE_LOOKBACK = 16
_TOOLS = -1


def plan_for(request: ModelRequest, settings: PromptCache, namespace: str, sent: int | None) -> CachePlan:
    """Plans one request, or raises `Unsupported`.

    `sent` is how many of its messages the provider has been sent before, if this process knows.
    """
    if providers.provider_of(request, settings.provider) == "anthropic":
        return _for_anthropic(request, settings.ttl, sent)
    return _for_openai(request, namespace)


def opening_length(messages: Sequence[Message]) -> int:
    """Returns the number of system messages at the start."""
    return next((at for at, each in enumerate(messages) if each.role != "system"), len(messages))


def _for_anthropic(request: ModelRequest, ttl: str, sent: int | None) -> CachePlan:
    messages, client, end = request.messages, request.client, len(request.messages)
    own = own_breakpoints(request)
    automatic = client is not None and client.api == "anthropic" and providers.is_direct(client)
    last = end - 1 if automatic and end else _last_markable(messages, end)
    before = _last_markable(messages, _start_of_last_step(messages) if sent is None else sent)
    is_far = before is not None and sum(map(_blocks, messages[before + 1 :])) > _SAFE_LOOKBACK
    marks_tools = request.tools and (client is None or client.marks_tools)
    # In order of what each saves, since the application's own may leave room for only some.
    wanted = (
        last,
        before if is_far else None,
        _last_markable(messages, opening_length(messages)),
        _TOOLS if marks_tools else None,
    )
    taken = {each.after for each in own}
    free = [at for at in dict.fromkeys(wanted) if at is not None and at not in taken]
    chosen = sorted(free[: max(0, MAX_BREAKPOINTS - len(own))])
    breakpoints = tuple(Breakpoint(at, _allowed_ttl(at, ttl, own)) for at in chosen)
    return CachePlan("anthropic", breakpoints, automatic=automatic)


def _for_openai(request: ModelRequest, namespace: str) -> CachePlan:
    """OpenAI puts a breakpoint at the end by itself, and looks back without limit."""
    messages, options = request.messages, request.setting("prompt_cache_options")
    opening = _last_markable(messages, opening_length(messages))
    own = own_breakpoints(request)
    is_manual = isinstance(options, Mapping) and options.get("mode") == "explicit"
    has_room = len(own) < MAX_BREAKPOINTS - 1 and all(each.after != opening for each in own)
    may_mark = has_room and not is_manual and providers.takes_openai_breakpoints(request.model_name)
    # The same for all users of one agent, so that their requests reach the server that holds its opening.
    agent = [tool.name for tool in request.tools] or [
        each.text for each in messages[:1] if each.role == "system"
    ]
    key = None if request.setting("prompt_cache_key") else digests.digest_of("prompt", namespace, *agent)
    return CachePlan("openai", (Breakpoint(opening),) if may_mark and opening is not None else (), key)


def own_breakpoints(request: ModelRequest) -> list[Breakpoint]:
    """Returns the breakpoints that the application set."""
    own = [Breakpoint(_TOOLS, ttl) for tool in request.tools for ttl in tool.breakpoints]
    own += [Breakpoint(at, ttl) for at, each in enumerate(request.messages) for ttl in each.breakpoints]
    if isinstance(top_level := request.setting("cache_control"), Mapping):
        own.append(Breakpoint(len(request.messages) - 1, str(top_level.get("ttl") or "5m")))
    return own


def _allowed_ttl(at: int, preferred: str, own: Sequence[Breakpoint]) -> str:
    """Anthropic refuses a breakpoint of an hour that comes after a shorter one."""
    if any(each.after > at and each.ttl == "1h" for each in own):
        return "1h"
    return "5m" if any(each.after < at and each.ttl != "1h" for each in own) else preferred


def _last_markable(messages: Sequence[Message], end: int) -> int | None:
    """Returns the index of the last message before `end` that can carry a breakpoint.

    Providers refuse one on empty text and on reasoning, so the model's own messages get none.
    """
    for at in reversed(range(end)):
        last = messages[at].parts[-1] if messages[at].parts else ""
        if messages[at].role != "assistant" and (last.strip() if isinstance(last, str) else last.url):
            return at
    return None


def _start_of_last_step(messages: Sequence[Message]) -> int:
    """Returns the index of the model's last reply, which is where the request before this one ended."""
    return max(
        (
            at
            for at in range(1, len(messages))
            if messages[at].role == "assistant" and messages[at - 1].role != "assistant"
        ),
        default=0,
    )


def _blocks(message: Message) -> int:
    return max(1, len(message.parts) + len(message.calls))
