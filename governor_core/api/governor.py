"""`Governor`, the object that an application makes and shares."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, overload

from governor_core._util import imports, validate
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, ThreadJob, Work, run_sync
from governor_core._util.validate import Duration, Name
from governor_core.api import decorator, invalidation, settling
from governor_core.api.session import Session
from governor_core.chain.services import Config, Services
from governor_core.engine.capabilities import Options
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError
from governor_core.keys import codec
from governor_core.once.attempts import Attempt
from governor_core.outcome import NOTHING
from governor_core.policy.effects import Declaration, Effect, Poll, Read, Write
from governor_core.policy.loop_settings import Loops, checked_loops
from governor_core.quality.ranking import Scores
from governor_core.spend.prices import Price, Prices
from governor_core.spend.settings import SpendLimit, checked_limits
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import Store
from governor_core.stores.urls import store_from
from governor_core.telemetry.events import Listener
from governor_core.telemetry.recording.settings import Recording

if TYPE_CHECKING:
    from governor_core.api.answers import Answers
    from governor_core.api.read_ahead import ReadAheadRules
    from governor_core.api.statistics import Stats
    from governor_core.context.settings import ContextBudget
    from governor_core.health import Health
    from governor_core.inbound.pipeline import Pipeline
    from governor_core.prompt_cache.settings import PromptCache
    from governor_core.read_ahead.settings import ReadAhead
    from governor_core.replay.settings import Replay
    from governor_core.selection.catalogue import Catalogue

F = TypeVar("F", bound=Callable[..., Any])


class Governor:
    """Sits between agents and their tools. Make one, and share it between threads, tasks and agents.

    Args:
        tools: A declaration for each tool's name or glob. An exact name wins, and then the first glob.
            A tool that none matches always runs, and counts as a write.
        store: `"memory://"`, `"sqlite:///governor.db"`, `"redis://host:6379/0"`, a redis-py client, or a
            store object.
        namespace: Keeps this application's data apart from others in the same store.
        replay: Switches on the replay of answers.
        read_ahead: Learns which reads follow which results, and makes them without asking the model.
        inbound: Steps that screen each of a user's messages, such as `Pipeline.default()`.
        context: Budgets what tools put into the context: repeats, images and long results.
        limits: End a run once a turn, a session, a user or everyone has spent too much on model calls.
        prices: A `Price` for each model's name or glob. They come before those of the `prices` extra.
        own_steps: How a model is shown the calls that the governor made in its place: as `"calls"`, or as
            `"results"` attached to the message before. `"auto"` uses results for a model that reasons.
        prompt_cache: Uses the provider's own prompt cache, and reports what breaks it.
        recording: Appends every event, with its values, to a JSON Lines file: a path, or a `Recording`.
        shadow: Runs every call as if there were no governor, and only reports what it would have done.
            Names or globs of tools put only those tools' declarations on trial.
        verify: The share of hits to run again in the background and compare, from 0 to 1.
        loops: Whether to warn of loops and stop them, or a `Loops` that says when.
        clock: Gives epoch seconds, for expiry and timings. The order of calls does not depend on it.
        grace: How long the resources of a write that raised or was cancelled stay uncached.
        join_timeout: How long a read waits for an equal one in flight before it runs by itself.
        max_value_bytes: Arguments or results that are larger bypass the cache.
        trust_read_only_hint: Treats an undeclared MCP tool that says it is read-only as a read: a `Read`
            for each server's name, or names alone for `Read()`. True trusts every server, and warns.
        enabled: With False nothing is served, merged or stopped, as inside `disabled()`.
    """

    def __init__(
        self,
        tools: Mapping[str, Declaration] | None = None,
        *,
        store: str | Store | Any = "memory://",
        namespace: str = "default",
        replay: Replay | None = None,
        read_ahead: ReadAhead | None = None,
        inbound: Pipeline | None = None,
        context: ContextBudget | None = None,
        limits: Iterable[SpendLimit] | SpendLimit | None = None,
        prices: Mapping[str, Price] | None = None,
        own_steps: Literal["auto", "calls", "results"] = "auto",
        prompt_cache: PromptCache | None = None,
        recording: Recording | str | os.PathLike[str] | None = None,
        shadow: bool | str | Iterable[str] = False,
        verify: float = 0,
        loops: bool | Loops = True,
        clock: Callable[[], float] | None = None,
        grace: Duration = 60,
        join_timeout: Duration = 120,
        max_value_bytes: int = codec.MAX_BYTES,
        trust_read_only_hint: bool | str | Iterable[str] | Mapping[str, Read] = False,
        enabled: bool = True,
    ) -> None:
        if clock is not None:
            validate.function("clock", clock, "no arguments that gives epoch seconds, such as time.time")
            if isinstance(now := clock(), bool) or not isinstance(now, int | float):
                raise TypeError(f"clock must give epoch seconds, as time.time does; it gave {now!r}")
        options = Options(
            replay,
            inbound,
            context,
            prices=Prices(prices),
            limits=checked_limits(limits),
            prompt_cache=prompt_cache,
            read_ahead=read_ahead,
        )
        options.check()
        if isinstance(recording, str | os.PathLike):
            recording = Recording(recording)
        validate.instance("recording", recording, Recording, "Recording('trace.jsonl')")
        validate.choice("own_steps", own_steps, ("auto", "calls", "results"))
        config = Config(
            namespace=validate.text("namespace", namespace),
            clock=clock,
            shadow=shadow is True,
            shadow_tools=() if isinstance(shadow, bool) else _shadow_tools(shadow),
            verify=validate.fraction("verify", verify),
            loops=checked_loops(loops),
            grace=validate.seconds("grace", grace),
            join_timeout=validate.seconds("join_timeout", join_timeout, zero=False),
            max_value_bytes=validate.count("max_value_bytes", max_value_bytes),
            trust_read_only_hint=trust_read_only_hint,
            own_steps=own_steps,
        )
        validate.flag("enabled", enabled)
        self._engine = Engine(Services({} if tools is None else tools, store_from(store), config), options)
        if not enabled:
            self._engine.switch((), off=True)
        self._recorder = None
        if recording is not None:
            self._recorder = imports.load("governor_core.telemetry.recording.recorder").Recorder(recording)
            self.subscribe(self._recorder, values=True, spend=True)

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], tools: Mapping[str, Declaration] | None = None, **overrides: Any
    ) -> Self:
        """Makes a governor from a TOML policy file. `tools` and other options override the file's.

        Raises `PolicyError` for a mistake in the file.
        """
        found = imports.load("governor_core.api.policy_file").read(path, Governor, overrides)
        declared = {name: each for name, each in found.pop("tools", {}).items() if each is not None}
        # Python's come first, as the first glob that matches wins.
        return cls({**(tools or {}), **declared, **(tools or {})}, **{**found, **overrides})

    @functools.cached_property
    def answers(self) -> Answers:
        """Preloads, exports, forgets and regenerates replayed answers."""
        answers: Answers = imports.load("governor_core.api.answers").Answers(self._engine)
        return answers

    @functools.cached_property
    def health(self) -> Health:
        """Each tool's record of successes, failures and latency."""
        health: Health = imports.load("governor_core.health").Health(self._engine)
        return health

    @functools.cached_property
    def read_ahead(self) -> ReadAheadRules:
        """Lists, switches, learns and exports the rules of read-ahead."""
        rules: ReadAheadRules = imports.load("governor_core.api.read_ahead").ReadAheadRules(self._engine)
        return rules

    @property
    def inbound(self) -> Pipeline | None:
        """The pipeline that screens users' messages, or None. You may change its steps at any time."""
        return self._engine.capabilities.options.inbound

    def session(
        self,
        id: Name | None = None,
        *,
        user: Name | None = None,
        platform: str | None = None,
        sender: Name | None = None,
        is_bot: bool = False,
    ) -> Session:
        """Returns a session, which is one conversation of one user.

        Args:
            id: The conversation's id. Sessions with the same id and user are the same conversation. With
                none, it is a new one.
            user: The user's id, or None if nobody is signed in. A session that is opened inside another
                inherits its user.
            platform: Where its messages come from, for the inbound pipeline.
            sender: Who is speaking, where several share the conversation. Only they can confirm their calls.
            is_bot: Whether the sender is a bot.
        """
        session = Session(self._engine, id, user)
        if platform is not None or sender is not None or is_bot is not False:
            session._caller = session._as_sender(platform, sender, is_bot)
        return session

    @overload
    def govern(
        self, target: Read | Poll | Write | None = None, /, *, name: str | None = None
    ) -> Callable[[F], F]: ...

    @overload
    def govern(self, target: F, /, *, name: str | None = None) -> F: ...

    def govern(self, target: Any = None, /, *, name: str | None = None) -> Any:
        """Decorates a function: `@gov.govern(Read(ttl=60))`, or `@gov.govern` if it is declared already.

        A call belongs to the enclosing session, and outside any is a session of its own. It returns the
        tool's value, and raises `NoResult` where the governor did not run it.
        """
        if isinstance(target, type) and issubclass(target, Effect):
            raise TypeError(f"govern was given the class itself; write {target.__name__}()")
        if target is None or isinstance(target, Read | Poll | Write):
            return lambda function: decorator.govern(self._engine, function, target, name)
        return decorator.govern(self._engine, target, None, name)

    def invalidate(
        self,
        *resources: str | Iterable[str],
        tool: str | None = None,
        arguments: Mapping[str, Any] | None = None,
    ) -> None:
        """Says that something changed outside the agent, for every user.

        Name resources (`"order:7"`), every call of a `tool`, or its one call with `arguments`.
        """
        run_sync(self._invalidate(BLOCKING, resources, tool, arguments))

    async def ainvalidate(
        self,
        *resources: str | Iterable[str],
        tool: str | None = None,
        arguments: Mapping[str, Any] | None = None,
    ) -> None:
        """`invalidate` for async code."""
        await self._invalidate(ASYNC, resources, tool, arguments)

    def clear(self) -> None:
        """Drops every cached result and answer in this namespace. Reads now in flight will not be stored."""
        run_sync(invalidation.clear(self._engine, BLOCKING))

    async def aclear(self) -> None:
        """`clear` for async code."""
        await invalidation.clear(self._engine, ASYNC)

    def unsettled(self) -> list[Attempt]:
        """Lists the once-only attempts that are running, paused or of unknown outcome, oldest first."""
        return run_sync(settling.unsettled(self._engine, BLOCKING))

    async def aunsettled(self) -> list[Attempt]:
        """`unsettled` for async code."""
        return await settling.unsettled(self._engine, ASYNC)

    def settle(self, attempt_id: str, *, applied: bool, result: Any = NOTHING) -> None:
        """Says what became of a once-only attempt whose outcome is unknown, or that is paused.

        If it was applied, repeats are `already_done`, with `result` if given. If not, the next one runs.
        Raises `LookupError` if there is no such attempt, and `StoreError` if the store cannot be reached.
        """
        run_sync(settling.settle(self._engine, BLOCKING, attempt_id, applied, result))

    async def asettle(self, attempt_id: str, *, applied: bool, result: Any = NOTHING) -> None:
        """`settle` for async code."""
        await settling.settle(self._engine, ASYNC, attempt_id, applied, result)

    def release(self, attempt_id: str) -> None:
        """Lets a once-only write that took effect be made again, as after it was reversed outside the agent.

        Raises `ValueError` for an attempt that is not known to have taken effect, and otherwise as `settle`.
        """
        run_sync(settling.release(self._engine, BLOCKING, attempt_id))

    async def arelease(self, attempt_id: str) -> None:
        """`release` for async code."""
        await settling.release(self._engine, ASYNC, attempt_id)

    def accept_lost_attempts(self) -> None:
        """Lets once-only writes run again at once, after a damaged store was set aside with its records."""
        run_sync(settling.accept_loss(self._engine, BLOCKING))

    async def aaccept_lost_attempts(self) -> None:
        """`accept_lost_attempts` for async code."""
        await settling.accept_loss(self._engine, ASYNC)

    def rank(self, scores: Scores) -> list[tuple[str, float]]:
        """Re-scores (tool, relevance) pairs by each tool's health, and sorts them, best first."""
        return run_sync(self._engine.services.ranking.rank(BLOCKING, scores))

    async def arank(self, scores: Scores) -> list[tuple[str, float]]:
        """`rank` for async code."""
        return await self._engine.services.ranking.rank(ASYNC, scores)

    def select(self, request: str, catalogue: Catalogue, k: int = 5) -> list[str]:
        """Returns the names of the `k` tools that best fit a request. Health decides close contests."""
        return run_sync(self._select(BLOCKING, request, catalogue, k))

    async def aselect(self, request: str, catalogue: Catalogue, k: int = 5) -> list[str]:
        """`select` for async code."""
        return await self._select(ASYNC, request, catalogue, k)

    def stats(self) -> Stats:
        """Returns the statistics of what this governor has done. `.tools` has them for each tool."""
        return run_sync(self._stats(BLOCKING))

    async def astats(self) -> Stats:
        """`stats` for async code."""
        return await self._stats(ASYNC)

    def subscribe(
        self, listener: Listener, *, values: bool = False, spend: bool = False
    ) -> Callable[[], None]:
        """Calls `listener` with each `Event`, and returns a function that ends the subscription.

        It runs in the caller's thread, so keep it quick. With `values`, events carry arguments and results.
        With `spend`, it also gets a `spend` event for each model call, and a `saving` event for each saving.
        """
        return self._engine.services.events.subscribe(listener, values, spend)

    @contextlib.contextmanager
    def disabled(self, *tools: str) -> Iterator[None]:
        """Switches the governor off for the named tools, or for all, in every thread. Made for tests.

        Every call then runs. Writes still invalidate, so nothing is stale afterwards.
        """
        names = validate.texts("the tools to switch off", tools)
        self._engine.switch(names, off=True)
        try:
            yield
        finally:
            self._engine.switch(names, off=False)

    def close(self) -> None:
        """Sends what is still waiting for the store, and closes the governor. Later calls raise."""
        run_sync(self._close(BLOCKING))

    async def aclose(self) -> None:
        """`close` for async code."""
        await self._close(ASYNC)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def __deepcopy__(self, memo: object) -> Self:
        # Frameworks copy tools and agents. A copy with its own store would miss the other's writes.
        return self

    def __repr__(self) -> str:
        return f"Governor(namespace={self._engine.services.config.namespace!r})"

    async def _close(self, runtime: Runtime) -> None:
        await self._engine.close(runtime)
        if self._recorder is not None:
            await runtime.run(self._recorder.flush, ThreadJob())

    async def _stats(self, runtime: Runtime) -> Stats:
        services = self._engine.services
        try:
            sizes = await services.client.request(StoreScope(runtime), services.client.store.sizes)
        except StoreError:
            sizes = {}
        stats: Stats = imports.load("governor_core.api.statistics").stats_of(
            services.events.counters.snapshot(), sizes, services.events.counters.by_model.snapshot()
        )
        return stats

    async def _select(self, runtime: Runtime, request: object, catalogue: object, k: int) -> list[str]:
        kind = imports.load("governor_core.selection.catalogue").Catalogue
        choose = imports.load("governor_core.selection.choosing").choose
        if not isinstance(request, str) or not isinstance(catalogue, kind):
            raise TypeError("select takes a request's text and a catalogue: select(text, Catalogue(tools))")
        chosen = await choose(
            runtime, self._engine.services.ranking, catalogue, request, validate.count("k", k)
        )
        return [name for name, _ in chosen]

    def _invalidate(
        self, runtime: Runtime, given: Iterable[object], tool: str | None, arguments: Mapping[str, Any] | None
    ) -> Work[None]:
        if tool is not None:
            tool = validate.text("tool", tool)
        elif arguments is not None or not given:
            raise TypeError(
                "invalidate needs resources, such as 'order:7', or tool=; clear() drops everything"
            )
        if arguments is not None and not isinstance(arguments, Mapping):
            raise TypeError(
                f"arguments must be a dict of the call's arguments; got a {type(arguments).__name__}"
            )
        resources = [resource for each in given for resource in validate.texts("a resource", each)]
        return invalidation.invalidate(self._engine, runtime, resources, tool, arguments)


def _shadow_tools(given: object) -> tuple[str, ...]:
    try:
        return validate.texts("shadow", given)
    except TypeError:
        raise TypeError(f"shadow must be True, False, or names or globs of tools; got {given!r}") from None
