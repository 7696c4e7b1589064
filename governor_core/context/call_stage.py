"""The stage that holds a tool call to its caps, and scales the images in its result."""

import dataclasses
import functools
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from governor_core._util.runtime import BLOCKING, ThreadJob, in_own_thread, run_sync, unwinding
from governor_core.chain.call import Call, CallNext, refused
from governor_core.chain.conversation import ConversationState
from governor_core.chain.services import Services
from governor_core.context import blocks, sources
from governor_core.context.counts import Counts, Slot
from governor_core.context.fitted import BadImage, region_from
from governor_core.context.images import Images
from governor_core.context.settings import Cap, ContextBudget, ImageTool, image_tool
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.policy.declarations import NOT_DECLARED
from governor_core.policy.effects import Write
from governor_core.stores.client.client import StoreScope
from governor_core.transcript import Attachment, Part

_DELEGATED_LOADS = 3
_TOO_OFTEN = "its image has been loaded too often"
_LOADS_COUNTED_FOR = 86400.0


class _ImagesInside(set[str]):
    """The images that the calls which a tool made have been counted for, so that its own call is not."""


class CapsAndImages:
    def __init__(self, services: Services, settings: ContextBudget) -> None:
        self._settings = settings
        self._client = services.client
        self._clock = services.clock
        self._counts = Counts()
        self._images = Images(settings, services.warnings)

    def counts(self, tool: str) -> bool:
        has_cap = any(fnmatchcase(tool, glob) for glob in self._settings.caps)
        return has_cap or image_tool(self._settings, tool) is not None

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        if call.is_left_alone or not call.tool.exists:
            return await call_next(call)
        conversation = ConversationState(self._client, self._clock, call.scope, call.caller, call.turn)
        tool, caps, loads = image_tool(self._settings, call.tool.name), list[Slot](), list[Slot]()
        try:
            outcome = (
                await self._take_caps(conversation, call, caps)
                or await self._take_load(conversation, call, tool, loads)
                or await call_next(call)
            )
            if outcome.failed or not outcome.has_value:
                await self._give_back(conversation, caps, loads)
            if outcome.has_value:
                outcome = await self._with_images_fitted(conversation, call, tool, outcome, loads)
        except BaseException:
            if caps or loads:
                unwinding(
                    lambda: in_own_thread(
                        lambda: run_sync(self._give_back(_with_new_scope(conversation), caps, loads))
                    )
                )
            raise
        return outcome

    async def _take_caps(
        self, conversation: ConversationState, call: Call, taken: list[Slot]
    ) -> Outcome[Any] | None:
        """Returns the refusal, if a count is at its limit."""
        for glob, cap in self._settings.caps.items():
            if fnmatchcase(call.tool.name, glob) and (slot := _slot_of(call, glob, cap)):
                if not await self._counts.take(conversation, slot):
                    notice = (
                        f"This call was not run: the limit is {cap.limit} such calls for each {cap.per}. "
                        "Use the results that you have, or tell the user what is missing."
                    )
                    return refused(call, f"it is over its cap of {cap.limit} for each {cap.per}", notice)
                taken.append(slot)
        return None

    async def _take_load(
        self, conversation: ConversationState, call: Call, tool: ImageTool | None, taken: list[Slot]
    ) -> Outcome[Any] | None:
        source = call.args.get(tool.source) if tool else None
        if not isinstance(source, str) or (slot := self._load_slot(call, "")) is None:
            return None
        name, _ = await call.runtime.run(functools.partial(sources.source_id, source), ThreadJob())
        if not await self._counts.take(conversation, slot := slot._replace(name=name)):
            return refused(call, _TOO_OFTEN, _too_often(slot))
        taken.append(slot)
        return None

    async def _with_images_fitted(
        self,
        conversation: ConversationState,
        call: Call,
        tool: ImageTool | None,
        outcome: Outcome[Any],
        loads: list[Slot],
    ) -> Outcome[Any]:
        given = _parts_of(outcome, call.request.parts_of)
        if not any(map(_is_image, given)):
            return outcome
        is_named = bool(tool and isinstance(call.args.get(tool.source), str))
        parts: list[Part] = []
        faults, over_limit = [], []
        for part in given:
            if not isinstance(part, Attachment) or not _is_image(part):
                parts.append(part)
                continue
            try:
                name, shown = await self._fitted(call, tool, part)
            except BadImage as why:
                faults.append(f"Error: an image cannot be shown, because {why}.")
                continue
            is_counted = is_named or outcome.failed or name in (call.state(_ImagesInside) or ())
            slot = None if is_counted else self._load_slot(call, name)
            if slot and not await self._counts.take(conversation, slot):
                over_limit.append(_too_often(slot))
                continue
            parts += shown
            loads += filter(None, [slot])
            for ancestor in call.ancestors:
                ancestor.attach(_ImagesInside()).add(name)
        if faults and not any(map(_is_image, parts)):
            await self._give_back(conversation, loads)
        return _with_parts(call, outcome, given, parts, faults, over_limit)

    async def _fitted(self, call: Call, tool: ImageTool | None, image: Attachment) -> tuple[str, list[Part]]:
        """The image's content id, and what stands for it. Raises `BadImage`."""
        assert image.url is not None
        argument = tool.region if tool else None
        asked = call.args.get(argument) if argument else None
        region = region_from(asked) if tool and not tool.crops else None
        name, url, fitted = await self._images.fit(call.runtime, image.url, region, image.is_file)
        # A file goes in as its bytes, or a later change of it would change this message.
        shown = image if url == image.url else dataclasses.replace(image, url=url, is_file=False)
        return name, [shown] if fitted is None else [shown, fitted.note(name, argument)]

    def _load_slot(self, call: Call, name: str) -> Slot | None:
        limit = self._settings.image_loads
        if limit:
            return Slot(call.caller.audiences["session"], name, limit, _LOADS_COUNTED_FOR)
        if limit is None and call.parent is not None:
            return Slot(call.parent.token, name, _DELEGATED_LOADS, _LOADS_COUNTED_FOR, is_local=True)
        return None

    async def _give_back(self, conversation: ConversationState, *taken: list[Slot]) -> None:
        for slots in taken:
            while slots:
                await self._counts.give_back(conversation, slots.pop())


def _slot_of(call: Call, glob: str, cap: Cap) -> Slot | None:
    try:
        value = cap.key(call.args) if callable(cap.key) else call.args.get(cap.key or "")
    except Exception:  # such calls count together
        value = None
    name = digests.digest_of(glob, cap.per, digests.fingerprint(value))[:16]
    if cap.per != "turn":
        return Slot(digests.digest_of(glob, call.caller.audiences[cap.per]), name, cap.limit, cap.window)
    return Slot(call.turn.token, name, cap.limit, cap.window, is_local=True) if call.turn else None


def _with_parts(
    call: Call,
    outcome: Outcome[Any],
    given: list[Part],
    parts: list[Part],
    faults: list[str],
    over_limit: list[str],
) -> Outcome[Any]:
    said = " ".join(dict.fromkeys([*faults, *over_limit]))
    # A declared write that ran keeps its outcome, whatever becomes of its image.
    is_write = isinstance(call.policy, Write) and not (faults and call.route.undeclared == NOT_DECLARED)
    if said and not parts and not is_write:
        if not faults:
            return refused(call, _TOO_OFTEN, said)
        failure: Outcome[Any] = Outcome(outcome.status, "its image cannot be shown", notice=said)
        failure.failed = True
        return failure
    if said:
        ran = "The call itself ran. " if isinstance(call.policy, Write) and not outcome.notice else ""
        outcome.notice = " ".join(filter(None, (outcome.notice, ran + said)))
    if parts != given:
        outcome.parts = parts
    return outcome


def _too_often(slot: Slot) -> str:
    # It must not say that the model can see the image, which may have left its request.
    return (
        f"This image is not shown: it has been loaded {slot.limit} times, which is the limit. "
        "Do not load it or a region of it again. "
        "Go on with what you noted of it, or say what you could not make out."
    )


def holds_image(outcome: Outcome[Any], parts_of: Callable[[Any], list[Any]] | None) -> bool:
    return any(map(_is_image, _parts_of(outcome, parts_of)))


def _parts_of(outcome: Outcome[Any], parts_of: Callable[[Any], list[Any]] | None) -> list[Part]:
    """`parts_of` is the adapter's own way to find them, if it has one."""
    return parts_of(outcome) if parts_of else blocks.parts_of(outcome.value)


def _is_image(part: Part) -> bool:
    return isinstance(part, Attachment) and part.kind == "image" and bool(part.url)


def _with_new_scope(conversation: ConversationState) -> ConversationState:
    """The same conversation for another thread, since its caller was cancelled."""
    return ConversationState(
        conversation.client, conversation.clock, StoreScope(BLOCKING), conversation.caller, None
    )
