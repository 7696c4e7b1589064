"""A tool, a call to it and its result, as an adapter describes them to the core."""

import dataclasses
import functools
import inspect
import re
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, Self, TypeAlias

from governor_core._util import runtime
from governor_core.keys import codec, codec_classes
from governor_core.keys.digests import digest_of, fingerprint
from governor_core.keys.origin import origin_of
from governor_core.policy.effects import Declaration

# The name of the built-in tool that reads the rest of a truncated result.
PAGER = "read_cut_result"
# The built-in tools with which a model finds and calls the tools that a fixed selection left out.
SEARCH, CALL_FOUND = "search_more_tools", "call_found_tool"
BUILTIN = (PAGER, SEARCH, CALL_FOUND)

# With "asked", the question is on its way to the user, and the call will be made again with the answer.
Consent: TypeAlias = Literal["yes", "no", "asked", "cannot ask"]

_BINDING_ERROR = re.compile(
    r"\(\) (missing \d+ required|got an unexpected keyword|got multiple values|takes )"
)


class HookLevel(IntEnum):
    """The kind of hook that governs a tool, innermost first. A call through several is governed once."""

    DECORATOR = 0
    SESSION = 1
    WRAPPER = 2
    MIDDLEWARE = 3  # other middleware may change or answer the call before it reaches the tool


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's description. Make one with `Tool.describe` and keep it, as the core caches work for each.

    Attributes:
        level: The kind of hook that governs it.
        schema: A digest of its parameters' schema.
        origin: A digest of its code and of the objects that the code holds.
        parameters: The names of its arguments, or None if it takes any.
        defaults: Values for arguments that a call leaves out.
        injects: Whether the framework passes it inputs that the model does not see.
        server: The name of the MCP server that it comes from.
        read_only_hint: Whether that server claims that it changes nothing.
        pauses: Exceptions that suspend the run, as for a person's approval. They do not count as failures.
        exists: False for a name that the model made up.
        pinned: Whether it belongs to the framework, and so must always be offered.
        declaration: A declaration that comes with the tool, and overrides the governor's.
        json_schema: The JSON Schema of its parameters.
        presets: The names in `defaults` that the application bound. They distinguish it from other tools.
    """

    name: str
    level: HookLevel = HookLevel.WRAPPER
    schema: str | None = None
    origin: str | None = None
    parameters: frozenset[str] | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    injects: bool = False
    server: str | None = None
    read_only_hint: bool = False
    pauses: tuple[type[BaseException], ...] = ()
    exists: bool = True
    pinned: bool = False
    declaration: Declaration | None = None
    json_schema: Mapping[str, Any] = field(default_factory=dict, compare=False)
    presets: frozenset[str] = frozenset()
    _preset_origins: dict[str, tuple[object, str]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def describe(
        cls,
        name: str,
        schema: Mapping[str, Any],
        *,
        function: object,
        format: str | tuple[str, ...] = (),
        hidden: Iterable[str] = (),
        **fields: Any,
    ) -> Self:
        """Describes a tool, and works out its digests and the names of its parameters.

        Args:
            schema: The JSON Schema of its parameters.
            function: The function or object that does its work, or a list of them. Tools with one name
                share results only if these are the same.
            format: A label for the form in which the adapter stores results, such as the adapter's name.
                Results are shared only under the same label.
            hidden: The names of parameters that the schema leaves out.
            fields: Other attributes of the tool.
        """
        if not isinstance(schema, Mapping):
            raise TypeError(f"the schema of {name!r} must be a dict; got a {type(schema).__name__}")
        if "properties" in schema:
            fields.setdefault("parameters", frozenset({*schema["properties"], *hidden}))
        return cls(
            name,
            schema=digest_of(*([format] if isinstance(format, str) else format), fingerprint(schema)),
            origin=origin_of(*function) if type(function) is list else origin_of(function),
            json_schema=schema,
            **fields,
        )

    def with_presets(self, presets: Mapping[str, Any]) -> Self:
        """Returns this tool with arguments that the application bound to it, which become part of its key."""
        if not presets:
            return self
        plain = {name: value for name, value in presets.items() if codec.is_representable(value)}
        others = [self._origin_of(name, presets[name]) for name in sorted(presets.keys() - plain.keys())]
        return dataclasses.replace(
            self, defaults=plain, presets=frozenset(plain), origin=origin_of(self.origin, *others)
        )

    def _origin_of(self, name: str, preset: object) -> str:
        # Remembered, because a value with no weak reference gets a new origin each time.
        known = self._preset_origins.get(name)
        if known is None or known[0] is not preset:
            known = self._preset_origins[name] = (preset, origin_of(name, preset))
        return known[1]

    @property
    def is_always_allowed(self) -> bool:
        """Whether the tool stays available whatever a selection or a profile says."""
        return self.pinned or self.name in BUILTIN


@dataclass(frozen=True, slots=True)
class Injected:
    """The inputs that a framework passes to a tool unseen by the model. `Read(vary=)` picks from them.

    Attributes:
        state: The agent's state.
        context: LangChain's runtime context, or LlamaIndex's `Context`.
        config: LangChain's `RunnableConfig`.
        arguments: Injected arguments by name, where the adapter sees them.
    """

    state: Any = None
    context: Any = None
    config: Any = None
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)  # not frozen, which would make it five times as slow to build
class ToolCall:
    """One call to be governed.

    Attributes:
        invoke: Runs the tool, and returns its value or a `Reply`.
        blocking: For an async caller, that `invoke` is a plain function and needs a thread.
        injected: The inputs that the framework passes to the tool unseen by the model.
        never_ran: Says whether an exception was raised before the tool's body began, as for bad arguments.
        id: The call's id, which stays the same when the call resumes after a pause.
        function: The user's function behind the tool. Its return annotation is read.
        run: The run's id, to limit reuse to this run where a session may hold different injected inputs.
        with_function: Does what `invoke` does, but calls the given function instead of the tool's own.
            Batching needs it. That function takes keywords, and is async for an async caller.
        with_args: Builds this call anew with other `args`, which is how a tool gets a masked value back.
        parts_of: Returns the parts of an outcome that a model would be shown. By default they are the
            content blocks in its value.
        converted: Returns the arguments as the tool's own validation converts them, or raises.
        cut_off: Whether the provider cut off the reply before this call was complete. The call is refused.
        ask_user: For an async caller that can reach the user itself, asks them about a `Write(confirm=True)`.
            It returns `"yes"`, `"no"`, `"cannot ask"`, or `"asked"` if the call will come again.
        is_approved: Says whether a person has approved this very call in the framework, so that a
            `Write(confirm=True)` need not ask them again.
    """

    tool: Tool
    args: Mapping[str, Any]
    invoke: Callable[[], Any]
    blocking: bool = False
    injected: Injected | None = None
    never_ran: Callable[[Exception], bool] | None = None
    id: str | None = None
    function: object = None
    run: str | None = None
    with_function: Callable[[Callable[..., Any]], Any] | None = None
    with_args: Callable[[dict[str, Any]], "ToolCall"] | None = None
    parts_of: Callable[[Any], list[Any]] | None = None
    converted: Callable[[], Mapping[str, Any]] | None = None
    cut_off: bool = False
    ask_user: Callable[[], Awaitable[Consent]] | None = None
    is_approved: Callable[[], bool] | None = None

    @staticmethod
    def can_key(value: object) -> bool:
        """Says whether a value can be part of a cache key, as plain data can and a connection cannot."""
        return codec.is_representable(value)

    @staticmethod
    def binding_errors_in(module: str) -> Callable[[Exception], bool]:
        """Makes a `never_ran` that recognises Python rejecting the arguments of a call in that module."""
        return functools.partial(is_binding_error, called_from=module)


@dataclass(slots=True, kw_only=True)
class Reply:
    """A tool's result, with what the framework added to it.

    Attributes:
        value: The result. It is tested for errors, and stored.
        extra: Anything else that is needed to rebuild the result, such as an artifact. It is stored too.
        shown: What the model reads, without random ids, if that is not `value`. Loop detection compares it.
        data: Where `{$result}` and a `ttl` function look, if not in `value`. It is never stored.
        native: The framework's own object, for the caller that ran the tool. It is never stored.
        rendered: Whether the framework may have turned the tool's value into text.
        failed: The framework's error flag, which stands for an exception that it caught.
        ran: False where the call failed before the tool's body began, as on bad arguments.
        missing: Whether the tool turned out not to exist.
        unstorable: Why this result must not be reused.
    """

    value: Any
    extra: Any = None
    shown: Any = None
    data: Any = None
    native: Any = None
    rendered: bool = False
    failed: bool = False
    ran: bool = True
    missing: bool = False
    unstorable: str | None = None

    @staticmethod
    def register_types(annotation: object) -> None:
        """Registers the classes in an annotation, so that results stored by another process can be read."""
        codec_classes.register_types(annotation)


def parameters_of(function: Callable[..., Any]) -> frozenset[str] | None:
    """The names of a function's parameters, or None if it takes any or has no signature."""
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return None
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return None if takes_any else frozenset(parameters)


def defaults_in(signature: inspect.Signature) -> dict[str, Any]:
    parameters = signature.parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def is_async(function: object) -> bool:
    """Whether calling `function` is known to give a coroutine."""
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def modules_passed(error: BaseException) -> list[tuple[str, str]]:
    """The module and function of each frame that an exception has passed, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame.f_globals.get("__name__", ""), frame.f_code.co_name) for frame, _ in frames]


def is_binding_error(error: Exception, called_from: str = runtime.__name__) -> bool:
    """Whether Python refused the arguments of a call made in that module, before any of the body ran."""
    if type(error) is not TypeError or not _BINDING_ERROR.search(str(error)):
        return False
    return modules_passed(error)[-1][0] == called_from
