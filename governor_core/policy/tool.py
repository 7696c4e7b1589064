"""A tool, a call to it and its result, as an adapter describes them to the core."""

import inspect
import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from governor_core._util import runtime
from governor_core.policy.effects import Declaration

# The tool that the governor supplies, to read on in a result that was cut.
PAGER = "read_cut_result"
# The built-in tools with which a model finds and calls the tools that a fixed selection left out.
SEARCH, CALL_FOUND = "search_more_tools", "call_found_tool"
BUILTIN = (PAGER, SEARCH, CALL_FOUND)

_BINDING_ERROR = re.compile(
    r"\(\) (missing \d+ required|got an unexpected keyword|got multiple values|takes )"
)


class HookLevel(IntEnum):
    """Where a tool is governed, innermost first. A call that passes several layers is governed once."""

    DECORATOR = 0
    SESSION = 1
    WRAPPER = 2
    MIDDLEWARE = 3  # others may change or answer the call before it reaches the tool's wrapper


@dataclass(frozen=True, slots=True)
class Tool:
    """What is known of a tool.

    Attributes:
        schema: A digest of its parameters' schema.
        origin: A digest of its code and backend, from `origin_of`.
        parameters: The names of its arguments, or None if it takes any.
        defaults: Values for arguments that a call leaves out.
        injects: Whether the framework passes it inputs that the model does not see.
        server: The name of the MCP server that it comes from.
        read_only_hint: Whether that server claims that it changes nothing.
        pauses: Exceptions that suspend the run, as for a person's approval, and are no failure.
        pinned: Whether it is the framework's own, and needed whatever else is offered.
        exists: False for a name that the model made up.
        declaration: One that comes with the tool, in place of the governor's.
        json_schema: That of its parameters.
        presets: Those of `defaults` that the application bound to this tool, and which tell it from others.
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

    @property
    def is_always_allowed(self) -> bool:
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


@dataclass(slots=True)  # not frozen, which would make it five times as slow to build
class ToolCall:
    """One call to be governed.

    Attributes:
        invoke: Runs the tool, and returns its value or a `Reply`.
        blocking: For an async caller, that `invoke` is a plain function and needs a thread.
        never_ran: Tells of an exception that it came before the tool's body, as from bad arguments.
        id: Names the call, and stays the same when it resumes after a pause.
        function: The user's function behind the tool, for its return annotation.
        run: Names the run, where a session is no sure bound for what is injected.
        with_function: Does what `invoke` does, with the function that it is given in place of the tool's own.
            That function takes keywords, and is async for an async caller.
        parts_of: Gives the parts of an outcome that a model would be shown, where those are not the content
            blocks in its value.
        converted: Gives the arguments as the tool's own validation converts them, or raises.
        cut_off: Whether the provider cut off the reply before this call was known to be whole. It is refused.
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
    parts_of: Callable[[Any], list[Any]] | None = None
    converted: Callable[[], Mapping[str, Any]] | None = None
    cut_off: bool = False


@dataclass(slots=True)
class Reply:
    """What a framework made of a tool's result.

    Attributes:
        value: The result. It is tested for errors, and stored.
        extra: Anything else that a hit needs to equal the miss, such as an artifact. It is stored too.
        shown: What the model reads, less random ids, where that is not `value`. Loops compare it.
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
    native: Any = None
    rendered: bool = False
    failed: bool = False
    ran: bool = True
    missing: bool = False
    unstorable: str | None = None


def parameters_of(function: Callable[..., Any]) -> frozenset[str] | None:
    """The names of a function's parameters, or None if it takes any or does not say."""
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
