"""Governs a plain function in place, keeping its signature."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

from governor_core._util import validate
from governor_core.api.session import run_in, session_of_call
from governor_core.chain.call import running_call
from governor_core.engine.coverage import DEFAULT_FIX
from governor_core.engine.engine import Engine
from governor_core.engine.turn_calls import TurnCalls
from governor_core.keys.origin import origin_of
from governor_core.policy import frameworks
from governor_core.policy.effects import Declaration
from governor_core.policy.tool import HookLevel, Tool, ToolCall, defaults_in, is_async, parameters_of

_RECEIVERS = {"self", "cls"}


def govern(
    engine: Engine, function: Callable[..., Any], declaration: Declaration | None, name: str | None
) -> Callable[..., Any]:
    if not callable(function):
        raise TypeError(
            f"govern decorates a function, as @gov.govern or @gov.govern(Read()); got {function!r}"
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(
            f"{function.__name__} is a generator, whose work is done after the call; return a list"
        )
    name = validate.text("govern(name=)", name or getattr(function, "__name__", None))
    if declaration is not None:
        engine.declare(name, declaration, f"{function.__module__}.{getattr(function, '__qualname__', name)}")
    engine.services.declarations.check_call(name, lambda: parameters_of(function))
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    defaults = defaults_in(signature)
    rest = next((each.name for each in parameters if each.kind is each.VAR_KEYWORD), None)
    receiver = next(
        (each.name for each in list(parameters)[:1] if each.name in _RECEIVERS - defaults.keys()), None
    )

    # Not at decoration, when the names that the function and its annotations use may not be bound yet.
    annotated = functools.cache(lambda: frameworks.annotated_roles(function))

    @functools.cache
    def described(*injected: str) -> Tool:
        return Tool(
            name,
            HookLevel.DECORATOR,
            origin=origin_of(function),
            defaults={each: value for each, value in defaults.items() if each not in injected},
            injects=bool(injected),
            declaration=declaration,
            presets=frozenset(getattr(function, "keywords", ())),
        )

    def request(positional: tuple[Any, ...], named: dict[str, Any]) -> ToolCall:
        args = dict(signature.bind(*positional, **named).arguments)
        if rest in args and args[rest].keys().isdisjoint(args):
            args.update(args.pop(rest))
        roles = frameworks.roles_in(args, annotated())
        injected = frameworks.as_injected(args, roles) if roles else None
        tool, args = described(*roles), {each: value for each, value in args.items() if each not in roles}
        if receiver:
            tool = dataclasses.replace(tool, origin=origin_of(tool.origin, args.pop(receiver)))
        invoke = functools.partial(function, *positional, **named)
        return ToolCall(
            tool=tool,
            args=args,
            invoke=invoke,
            injected=injected,
            function=function,
            with_function=lambda other: other(**{**tool.defaults, **args}),
            with_args=functools.partial(with_args, positional, named),
        )

    def with_args(positional: tuple[Any, ...], named: dict[str, Any], args: dict[str, Any]) -> ToolCall:
        bound = signature.bind(*positional, **named)
        for each, value in args.items():
            (bound.arguments if each in bound.arguments else bound.arguments[rest or ""])[each] = value
        return request(bound.args, bound.kwargs)

    def governed(*positional: Any, **named: Any) -> Any:
        return _run(engine).call(request(positional, named)).or_raise().value

    async def agoverned(*positional: Any, **named: Any) -> Any:
        return (await _run(engine).acall(request(positional, named))).or_raise().value

    wrapper = functools.wraps(function)(agoverned if is_async(function) else governed)
    vars(wrapper)["__governed__"] = (wrapper, function)
    return wrapper


def _run(engine: Engine) -> TurnCalls:
    run, coverage = run_in(session_of_call(engine)), engine.capabilities.coverage
    if coverage.missing and running_call() is None and engine.is_on(None):  # an outer call has checked
        coverage.check(DEFAULT_FIX)
    return run
