"""The stages of a tool call, in order."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from governor_core.cache.stage import ReadStage
from governor_core.cache.writes import hold_marks
from governor_core.chain.call import Call, CallNext, Stage, chained
from governor_core.chain.cleanup import clean_up_on_error
from governor_core.chain.cut_off import refuse_cut_off
from governor_core.chain.report import report, traced
from governor_core.chain.shadow import shadow, trial
from governor_core.engine.capabilities import Capabilities
from governor_core.execution.blame import count_try
from governor_core.execution.execute import execute
from governor_core.execution.hooks import detect_interception
from governor_core.execution.retry import retry
from governor_core.policy.effects import Poll, Read, Write
from governor_core.policy.tool import HookLevel

EffectName: TypeAlias = Literal["read", "poll", "write", "missing"]


class CallKind(NamedTuple):
    """Everything about a call that decides which stages it passes. Calls of one kind share a chain."""

    effect: EffectName
    once_only: bool
    needs_confirmation: bool
    has_retry: bool
    has_breaker: bool
    in_middleware: bool
    nested: bool
    cut_off: bool
    on_trial: bool = False


def kind_of(call: Call) -> CallKind:
    policy = call.policy
    write = policy if isinstance(policy, Write) and call.tool.exists else None
    effect: EffectName = (
        "poll" if isinstance(policy, Poll) else "read" if isinstance(policy, Read) else "write"
    )
    return CallKind(
        effect=effect if call.tool.exists else "missing",
        once_only=bool(write and write.once_within) and not call.observed,
        needs_confirmation=bool(write and write.confirm),
        has_retry=policy.retry is not None,
        has_breaker=policy.breaker is not None,
        in_middleware=call.tool.level is HookLevel.MIDDLEWARE,
        nested=call.parent is not None,
        cut_off=call.request.cut_off,
        on_trial=call.route.on_trial,
    )


class CallStage(NamedTuple):
    """One row of the table. `build` gives None where the governor does not have that capability."""

    name: str
    applies: Callable[[CallKind], bool]
    build: Callable[[Capabilities], Stage | None]


def always(kind: CallKind) -> bool:
    return True


CALL_STAGES = (
    CallStage(
        "trace", always, lambda c: partial(traced, c.services.events) if c.services.events.tracer else None
    ),
    CallStage("report", always, lambda c: partial(report, c.services.events)),
    CallStage("nesting", lambda kind: kind.nested, lambda c: c.nesting),
    CallStage("shadow", always, lambda c: shadow if c.services.config.shadow else None),
    CallStage("user's stop", always, lambda c: c.inbound and c.inbound.calls.refuse_if_stopped),
    CallStage("loops", always, lambda c: c.loops),
    CallStage("profile", always, lambda c: c.inbound and c.inbound.calls.check_profile),
    CallStage("cut off", lambda kind: kind.cut_off, lambda c: refuse_cut_off),
    CallStage("write-back", always, lambda c: c.context and c.context.write_back),
    CallStage("caps and images", always, lambda c: c.context and c.context.calls),
    CallStage("masked values", always, lambda c: c.inbound and c.inbound.restoring),
    CallStage("trial", lambda kind: kind.on_trial, lambda c: trial),
    CallStage("verify", lambda kind: kind.effect == "read", lambda c: _verifying(c)),
    CallStage("cache", lambda kind: kind.effect == "read", lambda c: ReadStage(c.services, c.cache)),
    CallStage("confirm", lambda kind: kind.needs_confirmation, lambda c: c.inbound_or_empty().calls.confirm),
    CallStage("once", lambda kind: kind.once_only, lambda c: c.once),
    CallStage("breaker", lambda kind: kind.has_breaker, lambda c: c.breakers),
    CallStage("undo", lambda kind: kind.effect == "write", lambda c: c.once.undo),
    CallStage("invalidate", lambda kind: kind.effect == "write", lambda c: partial(hold_marks, c.services)),
    CallStage("poll", lambda kind: kind.effect == "poll", lambda c: c.polls),
    CallStage("retry", lambda kind: kind.has_retry, lambda c: partial(retry, c.services.clock)),
    CallStage("health", always, lambda c: partial(count_try, c.services.tracker)),
    CallStage(
        "interception",
        lambda kind: kind.in_middleware,
        lambda c: partial(detect_interception, c.services.client),
    ),
)


def build_chain(table: Sequence[CallStage], capabilities: Capabilities, kind: CallKind) -> CallNext:
    """The stages that apply to one kind of call, and then the tool itself."""
    stages = [stage for row in table if row.applies(kind) and (stage := row.build(capabilities))]
    return chained([clean_up_on_error, *stages], _executing(capabilities))


def _executing(capabilities: Capabilities) -> CallNext:
    return partial(execute, capabilities.services.clock, capabilities.batches)


def _verifying(capabilities: Capabilities) -> Stage | None:
    past_the_cache = partial(count_try, capabilities.services.tracker, _executing(capabilities))
    return partial(capabilities.verifier, past_the_cache) if capabilities.verifier else None
