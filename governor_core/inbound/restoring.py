"""Gives a tool the real values of the placeholders in its arguments, and masks them again in its result."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from governor_core._util.placeholders import LOOSE, PLACEHOLDER
from governor_core.chain.call import NOT_RUN, Call, CallNext, outermost_caller, refused
from governor_core.chain.conversation import ConversationState
from governor_core.chain.masks import Masks, with_texts
from governor_core.chain.services import Services
from governor_core.errors import StoreError
from governor_core.inbound import history, masked_values
from governor_core.inbound.guardrail import Guardrail
from governor_core.inbound.pipeline import Pipeline
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.effects import Write
from governor_core.policy.tool import BUILTIN, ToolCall

# An adapter may set these after it has built a call.
_KEPT = ("id", "run", "injected", "parts_of", "ask_user", "is_approved")
_ADVICE = (
    "A placeholder stands for a value that the user gave. It works only if it is copied exactly, brackets "
    "included, and only for a time. Correct it, or ask the user for the value again."
)


class Restoring:
    def __init__(self, services: Services, pipeline: Pipeline) -> None:
        self._services = services
        self._pipeline = pipeline

    def is_needed(self, request: ToolCall) -> bool:
        guardrail = self._pipeline._builtin(Guardrail)
        if guardrail is None or not guardrail.masks or request.cut_off:
            return False
        return request.tool.exists and request.tool.name not in BUILTIN and bool(_find(request.args))

    async def restore(self, conversation: ConversationState, request: ToolCall) -> tuple[ToolCall, Masks]:
        """Returns the call with the real values, or the call as it is and why they cannot be had.

        This comes before the call is keyed, so that the cache, resources and once-only claims go by the
        real values, as they do in a session that masked nothing.
        """
        try:
            known = await self._load(conversation)
        except StoreError:
            return request, Masks({}, "the store is failing")
        used: dict[str, str] = {}

        def value_of(found: re.Match[str]) -> str:
            return used.setdefault(found[0], known[found[0]]) if found[0] in known else found[0]

        args = with_texts(dict(request.args), lambda text: PLACEHOLDER.sub(value_of, text))
        for found in _find(args):
            if await _was_a_placeholder(conversation, found, known):
                self._warn_if_unnamed(conversation.caller)
                return request, Masks({}, "it is altered, expired or from another session")
        if not used:
            return request, Masks({})
        if request.with_args is None:
            self._services.warnings.once(
                f"{request.tool.name!r} cannot be given masked values, as its adapter sets no "
                'ToolCall.with_args. Set that, or use io_guardrail(secrets="pass").'
            )
            return request, Masks({}, "its adapter cannot change arguments")
        try:
            restored = request.with_args(args)
        except ValueError:  # a validation error, whose text would quote the value
            return request, Masks({}, "the real value does not fit the tool's parameter")
        kept = {name: getattr(request, name) for name in _KEPT}
        return dataclasses.replace(restored, **kept), Masks(used)

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        """The stage that holds back a write with a placeholder left in it, and masks what a tool echoes."""
        if (masks := call.state(Masks)) is None:
            return await call_next(call)
        if masks.problem is None:
            return _masked(await call_next(call), masks)
        reason = f"a placeholder in its arguments cannot be restored: {masks.problem}"
        if isinstance(call.policy, Write):
            return refused(call, reason, f"{NOT_RUN} {reason.capitalize()}. {_ADVICE}")
        call.decision.refresh = reason
        call.bypass(reason)
        outcome = await call_next(call)
        outcome.notice = outcome.notice or f"The tool got a placeholder instead of the real value. {_ADVICE}"
        return outcome

    async def _load(self, conversation: ConversationState) -> dict[str, str]:
        """Includes the values of the conversation around a subagent, and those from before a sign-in."""
        caller, known = conversation.caller, {}
        callers = [caller, outermost_caller(self._services, caller)]
        callers += [Caller(each.session, None) for each in callers if each.was_anonymous]
        for each in {each.audiences["session"]: each for each in callers}.values():
            known.update(await masked_values.load(conversation, each))
        return known

    def _warn_if_unnamed(self, caller: Caller) -> None:
        if caller.lasts_one_run:
            self._services.warnings.once(
                "A masked value of an earlier turn cannot be restored, as this run has no conversation id. "
                "Run each turn inside `with governor.session(id, user=...)`."
            )


def _find(args: Mapping[str, Any]) -> list[re.Match[str]]:
    """Returns all that looks like a placeholder."""
    found: list[re.Match[str]] = []

    def search(text: str) -> str:
        found.extend(each for each in LOOSE.finditer(text) if each["number"] or _stands_alone(each))
        return text

    with_texts(dict(args), search)
    return found


def _stands_alone(found: re.Match[str]) -> bool:
    """Tells `[email]` from the index in `users[email]`."""
    before = found.string[max(found.start() - 1, 0) : found.start()]
    return bool(found["bracket"]) and not re.match(r"[\w\])]", before, re.ASCII)


async def _was_a_placeholder(
    conversation: ConversationState, found: re.Match[str], known: Mapping[str, str]
) -> bool:
    """`[email]` and `secret-1a2b3c4d` may be ordinary text, so they count only if this session had them."""
    if found["number"]:
        is_ours = bool(found["bracket"] and found["hyphen"])
        return is_ours or f"[{found['kind']}-{found['number']}]".lower() in known
    if any(name.startswith(f"[{found['kind'].lower()}-") for name in known):
        return True
    # Release 0.1.0 wrote placeholders with no number, and kept no values.
    rewrites = await history.load_rewrites(conversation)
    return any(found[0] in each.text for each in rewrites.values())


def _masked(outcome: Outcome[Any], masks: Masks) -> Outcome[Any]:
    if not masks.values:
        return outcome
    if outcome.error is not None:  # an HTTP client's error quotes its URL
        masks.in_error(outcome.error)
    notice = outcome.notice and masks.in_text(outcome.notice)
    # Text or blocks that an adapter made of the value, which are what it sends.
    is_rendered = isinstance(outcome.native, str) or (
        isinstance(outcome.native, list) and all(isinstance(each, dict) for each in outcome.native)
    )
    rendered = outcome.native if is_rendered else None
    given = (outcome.value, outcome.extra, rendered) if outcome.has_value else ()
    if (shown := masks.in_data(given)) is given:
        outcome.notice = notice
        return outcome
    # A new one, as calls that joined this one may be reading the first.
    masked: Outcome[Any] = Outcome(outcome.status, outcome.reason, shown[0], notice)
    masked.extra, masked.failed, masked.attempt_id = shown[1], outcome.failed, outcome.attempt_id
    # A framework's own object that cannot be rebuilt, such as a command to a graph, has to stay.
    if outcome.extra is None:
        masked.native = shown[2] if is_rendered else outcome.native
    return masked
