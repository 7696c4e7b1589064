"""The declarations `Read`, `Poll` and `Write`, which say what effect a tool has."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.keys.digests import SHARES, Share, narrowest
from governor_core.policy.resilience import Batch, Breaker, Retry
from governor_core.policy.templates import MAX_RESOURCES, NOTHING_KNOWN, Known, Template, template

Arguments: TypeAlias = Mapping[str, Any]
ResourceFunction: TypeAlias = Callable[[Arguments], str | Iterable[str] | None]
Resources: TypeAlias = str | ResourceFunction | Iterable[str | ResourceFunction] | None
ErrorTest: TypeAlias = Callable[[Any], object]
Sign: TypeAlias = type[Exception] | str | re.Pattern[str]
OnceScope: TypeAlias = Literal["user", "everyone"]

_INJECTED_INPUTS = ("state", "context", "config", "arguments")


class Running(TypedDict, total=False):
    """The options for how a tool is run and how its health is counted. Every declaration takes them.

    Attributes:
        timeout: How long one try may take.
        retry: Tries again after a transient failure.
        breaker: Refuses calls while the tool is down.
        is_mistake: A function of the exception or the result, in place of the built-in test for whether the
            model was at fault and not the tool.
        backend: The first part of the tool's health key. It defaults to `"mcp"` or `"python"`.
        server: The second part of that key. It defaults to the MCP server's name, or else `"default"`.
    """

    timeout: Duration | None
    retry: Retry | None
    breaker: Breaker | None
    is_mistake: ErrorTest | None
    backend: str | None
    server: str | None


@dataclass(frozen=True, init=False)
class Effect:
    """The base class of `Read`, `Poll` and `Write`, which holds their common options."""

    resources: tuple[str | ResourceFunction, ...] | None
    ignore: frozenset[str]
    is_error: ErrorTest | None
    is_mistake: ErrorTest | None
    timeout: float | None
    retry: Retry | None
    breaker: Breaker | None
    backend: str | None
    server: str | None

    def __init__(
        self, resources: Resources, ignore: str | Iterable[str], is_error: ErrorTest | None, running: Running
    ) -> None:
        for name in running.keys() - Running.__annotations__:
            known = [*Running.__annotations__, *inspect.signature(type(self)).parameters]
            raise TypeError(f"{type(self).__name__} takes no {name!r}.{validate.suggestion(name, known)}")
        validate.instance(self._option("retry"), running.get("retry"), Retry, "Retry(attempts=3)")
        validate.instance(self._option("breaker"), running.get("breaker"), Breaker, "Breaker(failures=5)")
        timeout = running.get("timeout")
        self._set(
            resources=_checked_resources(self._option("resources"), resources),
            ignore=frozenset(validate.texts(self._option("ignore"), ignore)),
            is_error=self._plain_function("is_error", is_error, "the result"),
            is_mistake=self._plain_function(
                "is_mistake", running.get("is_mistake"), "the exception or result"
            ),
            timeout=None
            if timeout is None
            else validate.seconds(self._option("timeout"), timeout, zero=False),
            retry=running.get("retry"),
            breaker=running.get("breaker"),
            backend=self._health_key_part("backend", running.get("backend")),
            server=self._health_key_part("server", running.get("server")),
        )

    @property
    def _templates(self) -> list[Template]:
        return [template(each) for each in self.resources or () if isinstance(each, str)]

    def _named_resources(self, args: Arguments, known: Known = NOTHING_KNOWN) -> list[str] | None:
        """Returns one call's resources, or None if they are unknown. A user's function may raise."""
        if self.resources is None:
            return None
        named: list[str] = []
        for each in self.resources:
            found = template(each).fill(args, known) if isinstance(each, str) else each(args)
            if found is None:
                raise TypeError("a resources function returned None")
            named += validate.texts("what a resources function returns", found)
        return named if len(named) <= 2 * MAX_RESOURCES else ["*"]

    def _set(self, **fields: object) -> None:
        vars(self).update(fields)

    def _option(self, name: str) -> str:
        return f"{type(self).__name__}({name}=)"

    def _health_key_part(self, name: str, given: object) -> str | None:
        if given is not None and ":" in validate.text(self._option(name), given):
            raise ValueError(f"{self._option(name)} must have no colon; got {given!r}")
        return None if given is None else validate.text(name, given)

    def _plain_function(self, name: str, function: object, of: str) -> object:
        if function is not None:
            validate.plain_function(self._option(name), function, of)
        return function


@dataclass(frozen=True, init=False)
class Read(Effect):
    """A tool that changes nothing, so that its results may be reused.

    Args:
        ttl: How long a result is served. With 0 none is stored, but equal concurrent calls still merge.
            It may be a function of the result, which returns None for one that must not be stored.
        resources: What it reads: templates such as `"order:{order_id}"`, or functions of the arguments.
            A template may also hold `{$result.path}`, and `{$user}`, which limits `share` to the user.
            Left out, they are unknown, and any write by the same user invalidates the result.
        share: Who may be served a result: the same `"session"`, the same `"user"`, or `"everyone"`.
        ignore: Arguments that do not affect the result.
        version: Change it to stop serving results that were stored before.
        origin: A name for the backend behind the tool, in place of the one worked out from its function.
        vary: Which of the inputs that a framework injects affect the result: paths such as
            `"context.tenant"`, or a function of an `Injected`. `[]` means that none does.
        etag: A function of the arguments whose value changes whenever the result would. With None,
            the result is not stored.
        batch: Combines concurrent calls into one bulk call.
        is_error: A function of the result, in place of the built-in test for returned errors.
        running: `timeout`, `retry`, `breaker` and the rest of `Running`.
    """

    ttl: float | Callable[[Any], Duration | None]
    share: Share
    version: str | None
    origin: str | None
    vary: tuple[str, ...] | Callable[[Any], object] | None
    etag: Callable[[Arguments], object] | None
    batch: Batch | None

    def __init__(
        self,
        *,
        ttl: Duration | Callable[[Any], Duration | None] = 300,
        resources: Resources = None,
        share: Share = "session",
        ignore: str | Iterable[str] = (),
        version: str | int | None = None,
        origin: str | None = None,
        vary: str | Iterable[str] | Callable[[Any], object] | None = None,
        etag: Callable[[Arguments], object] | None = None,
        batch: Batch | None = None,
        is_error: ErrorTest | None = None,
        **running: Unpack[Running],
    ) -> None:
        super().__init__(resources, ignore, is_error, running)
        validate.choice("Read(share=)", share, SHARES)
        validate.instance("Read(batch=)", batch, Batch, "Batch(get_orders)")
        if etag is not None:
            validate.function("Read(etag=)", etag, "the arguments, such as file_etag('path')")
        if type(version) is int:
            version = str(version)
        if any(each.needs_user for each in self._templates):  # so the result depends on who asks
            share = narrowest(share, "user")
        self._set(
            ttl=self._plain_function("ttl", ttl, "the result")
            if callable(ttl)
            else validate.seconds("Read(ttl=)", ttl),
            share=share,
            version=None if version is None else validate.text("Read(version=)", version),
            origin=None if origin is None else validate.text("Read(origin=)", origin),
            vary=self._checked_vary(vary),
            etag=etag,
            batch=batch,
        )

    def _checked_vary(self, vary: object) -> object:
        if vary is None or callable(vary):
            return self._plain_function("vary", vary, "the injected inputs")
        paths = validate.texts("Read(vary=)", vary)
        for path in paths:
            validate.choice(f"the start of Read(vary={path!r})", path.partition(".")[0], _INJECTED_INPUTS)
        return paths


@dataclass(frozen=True, init=False)
class Poll(Effect):
    """A read whose answer changes by itself. It always runs, and a changed answer invalidates.

    Args:
        deadline: How long its answer may stay the same within one turn before the turn is stopped.
        resources: The resources to invalidate when its answer changes. Left out, they are unknown.
        ignore: Arguments that are left out when two calls are compared.
        is_error: A function of the result, in place of the built-in test for returned errors.
        running: `timeout`, `retry`, `breaker` and the rest of `Running`.
    """

    deadline: float

    def __init__(
        self,
        *,
        deadline: Duration = 600,
        resources: Resources = None,
        ignore: str | Iterable[str] = (),
        is_error: ErrorTest | None = None,
        **running: Unpack[Running],
    ) -> None:
        super().__init__(resources, ignore, is_error, running)
        self._set(deadline=validate.seconds("Poll(deadline=)", deadline, zero=False))


@dataclass(frozen=True, init=False)
class Write(Effect):
    """A tool that changes something. It invalidates the reads that it overlaps.

    Args:
        resources: What it changes. `[]` means nothing that is cached. Left out, they are unknown, and
            every read of the same user is invalidated. A template may hold `{$user}` and `{$result.path}`.
            Until the write has succeeded, the second stands for every value.
        once_within: Equal arguments from one user take effect at most once, until this long after the
            attempt ends. A repeat gets the first result, or is refused if the outcome is unknown.
        once_key: The only arguments that tell two once-only writes apart. By default all do.
        once_scope: Whether it takes effect once for each `"user"`, or once for `"everyone"` together.
        undone_by: Names or globs of the tools that reverse it. After one has succeeded on an overlapping
            resource, the write may be made again.
        confirm: Holds each call until the user confirms it. It needs the inbound step `two_phase_confirm`.
        idempotent: Whether doing it twice is the same as doing it once. Only then may it have a `retry`.
        not_applied: Failures besides `NotApplied` that prove it changed nothing: exception classes, regular
            expressions to search an error's text for, or a function of the exception or the error result.
        ignore: Arguments that are left out when two calls are compared.
        is_error: A function of the result, in place of the built-in test for returned errors.
        running: `timeout`, `retry`, `breaker` and the rest of `Running`.
    """

    once_within: float | None
    once_key: tuple[str, ...] | None
    once_scope: OnceScope
    undone_by: tuple[str, ...]
    confirm: bool
    idempotent: bool
    not_applied: tuple[type[Exception] | re.Pattern[str], ...] | ErrorTest

    def __init__(
        self,
        *,
        resources: Resources = None,
        once_within: Duration | None = None,
        once_key: str | Iterable[str] | None = None,
        once_scope: OnceScope = "user",
        undone_by: str | Iterable[str] = (),
        confirm: bool = False,
        idempotent: bool = False,
        not_applied: Sign | Iterable[Sign] | ErrorTest = (),
        ignore: str | Iterable[str] = (),
        is_error: ErrorTest | None = None,
        **running: Unpack[Running],
    ) -> None:
        super().__init__(resources, ignore, is_error, running)
        if once_within is not None:
            once_within = validate.seconds("Write(once_within=)", once_within, zero=False)
        once_key = None if once_key is None else validate.texts("Write(once_key=)", once_key)
        undone_by = validate.texts("Write(undone_by=)", undone_by)
        validate.choice("Write(once_scope=)", once_scope, ("user", "everyone"))
        given = {"once_key": once_key is not None, "once_scope": once_scope != "user", "undone_by": undone_by}
        for name in filter(given.get, given) if once_within is None else ():
            raise ValueError(f"Write({name}=) needs once_within, such as once_within=600")
        for name in self.ignore.intersection(once_key or ()):
            raise ValueError(f"Write(once_key=) names {name!r}, which ignore= leaves out")
        if not validate.flag("Write(idempotent=)", idempotent) and self.retry is not None:
            raise ValueError(
                "a write that failed may have taken effect, so it is retried only with idempotent=True"
            )
        self._set(
            once_within=once_within,
            once_key=once_key,
            once_scope=once_scope,
            undone_by=undone_by,
            confirm=validate.flag("Write(confirm=)", confirm),
            idempotent=idempotent,
            not_applied=self._checked_not_applied(not_applied),
        )

    def _checked_not_applied(self, given: object) -> object:
        if callable(given) and not isinstance(given, type):
            return self._plain_function("not_applied", given, "the exception or the result")
        signs = given if isinstance(given, tuple | list) else () if given is None else [given]
        return tuple(map(_checked_error_pattern, signs))


def _checked_error_pattern(sign: object) -> object:
    if isinstance(sign, type) and issubclass(sign, Exception):
        return sign
    if not isinstance(sign, str | re.Pattern) or isinstance(getattr(sign, "pattern", ""), bytes):
        raise TypeError(
            f"Write(not_applied=) must be exception classes, regular expressions or a function; got {sign!r}"
        )
    try:
        pattern = re.compile(sign)
    except re.error as error:
        raise ValueError(f"Write(not_applied=): {sign!r} is not a regular expression: {error}") from None
    if pattern.search(""):
        raise ValueError(f"Write(not_applied=): {sign!r} matches empty text, so it would match every error")
    return pattern


Declaration: TypeAlias = Read | Poll | Write | Callable[[Arguments], Read | Poll | Write]


def _checked_resources(option: str, resources: object) -> tuple[object, ...] | None:
    if resources is None:
        return None
    if isinstance(resources, str) or callable(resources):
        resources = [resources]
    if not isinstance(resources, Iterable) or isinstance(resources, bytes | Mapping):
        raise TypeError(
            f"{option} must be a template such as 'order:{{order_id}}', a function of the arguments, "
            f"or a list of those; got {resources!r}"
        )
    checked = tuple(resources)
    for each in checked:
        if inspect.iscoroutinefunction(each):
            raise TypeError(f"{option} takes plain functions of the arguments, not async ones")
        if not callable(each):
            template(validate.text(f"each item of {option}", each))
    return checked
