"""Works out a read's cache key, its audience and the marks that it watches."""

import functools
from collections.abc import Mapping
from typing import Any

from governor_core._util.runtime import ThreadJob
from governor_core.chain.call import Call, CallNext
from governor_core.errors import Unrepresentable, Warnings
from governor_core.keys import codec, digests, marks
from governor_core.outcome import Outcome
from governor_core.policy.effects import Read
from governor_core.policy.etags import NoEtag
from governor_core.policy.tool import Injected, is_async


class Uncacheable(Exception):
    """Why a read cannot be keyed."""


class NothingFound(Uncacheable):
    """An etag function found nothing that it could follow."""


class Keying:
    def __init__(self, warnings: Warnings, max_bytes: int) -> None:
        self._warnings = warnings
        self._max_bytes = max_bytes

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        if call.bypass_reason is None:
            assert isinstance(call.policy, Read)
            try:
                self._key(call, call.policy)
                if call.policy.etag is not None:
                    call.etag = await etag_of(call)
            except Uncacheable as bypass_reason:
                call.bypass_reason = str(bypass_reason)
        return await call_next(call)

    def _key(self, call: Call, read: Read) -> None:
        tool, route = call.tool, call.route
        assert call.digest is not None
        try:
            watched = route.marking.watched(call.args)
        except Exception as error:
            raise Uncacheable(f"its resources function failed with {type(error).__name__}") from error
        if read.etag is not None:  # it may be following a file of the same name in our own folder
            named = (text for each in read._templates if each.may_be_a_file for text in each.fill(call.args))
            watched = (
                *watched,
                *dict.fromkeys(m for text in named for m in marks.watched_under_any_root(text)),
            )
        own = self._shortest_mark(call, read) if tool.defaults else marks.of_call(call.digest)
        call.marks = (*watched, route.tool_mark, own)
        call.share, varied = read.share, None
        if tool.injects and read.vary is not None:
            varied = _varied(read, call.request.injected or Injected())
        elif tool.injects:
            call.share, varied = "session", call.request.run
            if read.share != "session":
                self._warnings.once(
                    f"{tool.name!r} is declared share={read.share!r}, but takes inputs that the framework "
                    "injects, so it is shared within a session only. Say which matter with Read(vary=...)."
                )
        call.varied = varied
        call.identity = route.identity + call.digest
        if call.shadow:  # what a declaration on trial stored must never be served
            call.identity = digests.digest_of("shadow", call.identity)
        if not route.is_keyed_by_arguments:  # a relative path, say, can name two files
            call.identity = digests.digest_of(call.identity, varied, *watched)

    def _shortest_mark(self, call: Call, read: Read) -> str:
        defaults = call.tool.defaults
        implied = [name for name in defaults if _same(call.args[name], defaults[name])]
        return marks.of_call_without_defaults(
            digests.call_digest(call.tool.name, call.args, {*read.ignore, *implied}, self._max_bytes)
        )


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
    """Raises `Doubt`."""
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
