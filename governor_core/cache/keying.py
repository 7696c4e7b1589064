"""Works out a read's cache key, its audience and the marks that it watches."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from governor_core._util.runtime import ThreadJob
from governor_core.cache import from_result
from governor_core.cache.state import CacheState
from governor_core.chain.call import Call
from governor_core.chain.route import Route
from governor_core.chain.services import Services
from governor_core.chain.tries import Try
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests, marks
from governor_core.keys.digests import Share
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments, Read
from governor_core.policy.etags import NoEtag
from governor_core.policy.templates import Known
from governor_core.policy.tool import Injected, is_async


class Uncacheable(Exception):
    """Says why a read cannot be keyed."""


class NothingFound(Uncacheable):
    """An etag function found nothing that it could follow."""


class Keying:
    def __init__(self, services: Services) -> None:
        self._warnings = services.warnings
        self._max_bytes = services.config.max_value_bytes

    async def state_of(self, call: Call) -> CacheState | None:
        """What to look for in the cache, or None for a call that bypasses it."""
        assert isinstance(call.policy, Read)
        if call.bypass_reason is not None:
            return None
        try:
            state = self._without_etag(call, call.policy)
            state.etag = await etag_of(call)
        except Uncacheable as why:
            call.bypass(str(why))
            return None
        return state

    def _without_etag(self, call: Call, read: Read) -> CacheState:
        assert call.digest is not None
        watched, (share, varied) = _watched(call, read), self._audience(call, read)
        return CacheState(
            call.tool.name,
            call.scope,
            call.caller,
            identity_of(call.route, call.digest, watched, varied, shadow=call.shadow),
            (*watched, *own_marks(call.route, call.args, call.digest, self._max_bytes)),
            share,
            math.inf if callable(read.ttl) else read.ttl,
            refresh=call.decision.refresh,
            varied=varied,
            function=call.request.function,
            enclosing=[state for each in call.ancestors if (state := each.state(CacheState))],
            is_queued=functools.partial(_is_queued, call.tries),
        )

    def _audience(self, call: Call, read: Read) -> tuple[Share, str | None]:
        """Who may be served the result, and a digest of the injected inputs that it depends on."""
        if not call.tool.injects:
            return read.share, None
        if read.vary is not None:
            return read.share, _varied(read, call.request.injected or Injected())
        if read.share != "session":
            self._warnings.once(
                f"{call.tool.name!r} is declared share={read.share!r}, but takes inputs that the framework "
                "injects, so it is shared within a session only. Say which matter with Read(vary=...)."
            )
        return "session", call.request.run


def own_marks(route: Route, args: Arguments, digest: str, max_bytes: int) -> Marks:
    """The marks by which a read's tool, or this one call of it, is invalidated."""
    if not (defaults := route.tool.defaults):
        return route.tool_mark, marks.of_call(digest)
    ignored = {*route.policy.ignore, *(name for name in defaults if _same(args[name], defaults[name]))}
    return route.tool_mark, marks.of_call_without_defaults(
        digests.call_digest(route.tool.name, args, ignored, max_bytes)
    )


def identity_of(
    route: Route, digest: str, watched: Marks = (), varied: str | None = None, *, shadow: bool = False
) -> str:
    """A read's cache key, less its audience."""
    identity = route.identity + digest
    if shadow:  # what a declaration on trial stored must never be served
        identity = digests.digest_of("shadow", identity)
    # Equal arguments can name two resources, as a relative path does in two folders.
    return identity if route.is_keyed_by_arguments else digests.digest_of(identity, varied, *watched)


def complete(state: CacheState, call: Call, outcome: Outcome[Any]) -> None:
    """Adds to a new result's dependencies what could not be known at the lookup. Raises `Uncacheable`.

    Its stamp stays that of the lookup, so a write to one of these resources since then keeps it unstored.
    """
    read, dependencies = call.policy, state.dependencies
    assert isinstance(read, Read) and dependencies is not None
    if call.route.marking.needs_more:
        watched = _watched(call, read, from_result.known_after(call, outcome))
        dependencies = dependencies._replace(marks=tuple(dict.fromkeys((*dependencies.marks, *watched))))
    if callable(read.ttl):
        try:
            state.ttl = from_result.ttl_of(read.ttl, call, outcome)
        except Exception as error:
            raise Uncacheable(f"its ttl function failed with {type(error).__name__}") from error
        dependencies = dependencies._replace(expires=min(dependencies.expires, state.looked_at + state.ttl))
    state.dependencies = dependencies


def _watched(call: Call, read: Read, known: Known | None = None) -> Marks:
    marking = call.route.marking
    try:
        watched = marking.watched(call.args) if known is None else marking.watched_with(call.args, known)
    except Exception as error:
        raise Uncacheable(f"its resources function failed with {type(error).__name__}") from error
    if read.etag is None:
        return watched
    # The etag may be following a file of the same name in our own folder.
    files = (each for each in read._templates if each.may_be_a_file)
    named = (text for each in files for text in each.fill(call.args, known or Known()))
    return (*watched, *dict.fromkeys(mark for text in named for mark in marks.watched_under_any_root(text)))


def _is_queued(tries: list[Try]) -> bool:
    return bool(tries) and (job := tries[-1].job) is not None and job.is_queued


def _same(given: object, default: object) -> bool:
    return given is default or digests.fingerprint(given) == digests.fingerprint(default)


def _varied(read: Read, injected: Injected) -> str:
    try:
        if callable(read.vary):
            picked = read.vary(injected)
        else:
            picked = [functools.reduce(_member, path.split("."), injected) for path in read.vary or ()]
        return digests.digest(codec.encode(picked, canonical=True))
    except Unrepresentable as why:
        raise Uncacheable(f"what vary= picked cannot be keyed: {why}") from why
    except Exception as error:
        raise Uncacheable(f"vary= raised {type(error).__name__}") from error


def _member(holder: Any, name: str) -> Any:
    return holder[name] if isinstance(holder, Mapping) else getattr(holder, name)


async def etag_of(call: Call) -> str | None:
    """A digest of what the read's etag function gives, if it has one. Raises `Uncacheable`."""
    assert isinstance(call.policy, Read)
    function = call.policy.etag
    if function is None:
        return None
    job = None if is_async(function) else ThreadJob()
    value, error = await call.runtime.run(functools.partial(function, call.args), job)
    if error is not None:
        raise Uncacheable(f"its etag function raised {type(error).__name__}")
    if value is None or isinstance(value, NoEtag):
        raise NothingFound("its etag function returned None" if value is None else value.reason)
    etag = digests.fingerprint(value)
    if etag is None:
        raise Uncacheable("its etag cannot be compared")
    return etag
