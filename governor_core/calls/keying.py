"""Works out a read's cache key, its audience and the marks that it watches."""

import functools
from collections.abc import Mapping
from typing import Any

from governor_core import codec, keys, marks
from governor_core.calls.call import Call, Proceed
from governor_core.errors import Unrepresentable, Warnings
from governor_core.outcome import Outcome
from governor_core.policy import Read
from governor_core.runtime import ThreadJob
from governor_core.tools import Injected, is_async

_KEY_FORMAT = "1"


class _Doubt(Exception):
    """Why a read cannot be keyed."""


class Keying:
    def __init__(self, warnings: Warnings, max_bytes: int) -> None:
        self._warnings = warnings
        self._max_bytes = max_bytes

    async def __call__(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        if call.doubt is None:
            assert isinstance(call.policy, Read)
            try:
                self._key(call, call.policy)
                if call.policy.etag is not None:
                    call.etag = await _etag(call, call.policy)
            except _Doubt as doubt:
                call.doubt = str(doubt)
        return await proceed(call)

    def _key(self, call: Call, read: Read) -> None:
        tool = call.tool
        try:
            named = read.named_resources(call.args)
        except Exception as error:
            raise _Doubt(f"its resources function failed with {type(error).__name__}") from error
        call.marks = (*marks.watched_by_read(named), marks.of_tool(tool.name), *self._own_marks(call, read))
        call.share, varied = read.share, None
        if tool.injects and read.vary is not None:
            varied = _varied(read, call.request.injected or Injected())
        elif tool.injects and read.share != "session":
            call.share = "session"
            self._warnings.once(
                f"{tool.name!r} is declared share={read.share!r}, but takes inputs that the framework "
                "injects, so it is shared within a session only. Say which matter with Read(vary=...)."
            )
        # The marks are in the key because one path can name two files, and a declaration can change.
        origin = read.origin or tool.origin
        call.identity = keys.digest_of(_KEY_FORMAT, tool.schema, origin, read.version, varied, *call.marks)

    def _own_marks(self, call: Call, read: Read) -> list[str]:
        """The application may name a call with its defaults, or without them."""
        assert call.digest is not None
        digests = [call.digest]
        if defaults := call.tool.defaults:
            implied = [name for name in defaults if _same(call.args[name], defaults[name])]
            if implied:
                digests.append(
                    keys.call_digest(call.tool.name, call.args, {*read.ignore, *implied}, self._max_bytes)
                )
        return [marks.of_call(digest) for digest in digests]


def _same(given: object, default: object) -> bool:
    return given is default or (
        type(given) in (str, int, float) and type(given) is type(default) and given == default
    )


def _varied(read: Read, injected: Injected) -> str:
    try:
        if callable(read.vary):
            picked = read.vary(injected)
        else:
            picked = [functools.reduce(_member, path.split("."), injected) for path in read.vary or ()]
        return keys.digest(codec.encode(picked, canonical=True))
    except Unrepresentable as why:
        raise _Doubt(f"what vary= picked cannot be keyed: {why}") from why
    except Exception as error:
        raise _Doubt(f"vary= raised {type(error).__name__}") from error


def _member(holder: Any, name: str) -> Any:
    return holder[name] if isinstance(holder, Mapping) else getattr(holder, name)


async def _etag(call: Call, read: Read) -> str:
    assert read.etag is not None
    job = None if is_async(read.etag) else ThreadJob()
    value, error = await call.runtime.run(functools.partial(read.etag, call.args), job)
    if error is not None:
        raise _Doubt(f"its etag function raised {type(error).__name__}")
    etag = keys.fingerprint(value)
    if etag is None:
        raise _Doubt("its etag cannot be compared")
    return etag
