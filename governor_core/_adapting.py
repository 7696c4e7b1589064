"""All that our adapters need from the core. It is no part of the public API, and changes with them."""

from collections.abc import Callable, Iterable
from typing import Any

from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync, value_of
from governor_core._util.validate import Name, checked_name
from governor_core.api import session as sessions
from governor_core.api.governor import Governor
from governor_core.api.session import Session, named_run, new_run, own_run, run_in
from governor_core.chain.call import running_call
from governor_core.chain.cut_off import CUT_OFF
from governor_core.chain.endings import CallAsSent, Ending, cut_off_calls, judge_ending
from governor_core.context.blocks import as_blocks, image_in, parts_in_list
from governor_core.engine.run import Run
from governor_core.execution import hooks
from governor_core.execution.observe import Observation
from governor_core.inbound.classifier import prompt_for, score_in
from governor_core.inbound.message_stage import Screened
from governor_core.keys.codec import is_representable
from governor_core.keys.codec_classes import register_types
from governor_core.keys.digests import digest_of, fingerprint
from governor_core.keys.origin import identity_of, origin_of
from governor_core.outcome import Outcome
from governor_core.policy.tool import (
    PAGER,
    HookLevel,
    Injected,
    Reply,
    Tool,
    ToolCall,
    is_async,
    is_binding_error,
    modules_passed,
    parameters_of,
)
from governor_core.replay.eligibility import validated
from governor_core.selection.offers import as_dict
from governor_core.selection.settings import selection_from
from governor_core.transcript import (
    Answer,
    Attachment,
    Finish,
    Message,
    ModelRequest,
    OutputFormat,
    Part,
    ToolOffer,
    ToolUse,
    new_call_id,
)

__all__ = [
    "ASYNC",
    "BLOCKING",
    "CUT_OFF",
    "PAGER",
    "Answer",
    "Attachment",
    "CallAsSent",
    "Ending",
    "Finish",
    "Gateway",
    "HookLevel",
    "Injected",
    "Message",
    "ModelRequest",
    "Name",
    "Observation",
    "OutputFormat",
    "Part",
    "Reply",
    "Run",
    "Runtime",
    "Screened",
    "Tool",
    "ToolCall",
    "ToolOffer",
    "ToolUse",
    "as_blocks",
    "as_dict",
    "cut_off_calls",
    "digest_of",
    "fingerprint",
    "identity_of",
    "image_in",
    "introduce",
    "is_async",
    "is_binding_error",
    "is_representable",
    "judge_ending",
    "modules_passed",
    "named_run",
    "new_call_id",
    "new_run",
    "notice_text",
    "origin_of",
    "own_run",
    "own_tools",
    "parameters_of",
    "parts_in_list",
    "prompt_for",
    "register_types",
    "run_in",
    "run_sync",
    "score_in",
    "selection_from",
    "validated",
    "value_of",
]


class Gateway:
    """An adapter's hold on a governor.

    Args:
        user: A user, or a function that finds the user in what the framework passes around.
    """

    def __init__(self, governor: Governor, user: Any = None) -> None:
        if not isinstance(governor, Governor):
            raise TypeError(f"governor must be a Governor; got a {type(governor).__name__}")
        if user is not None and not callable(user):
            governor.session(user=user)  # checks it
        self.governor = governor
        self.user = user
        governor._engine.adapter_names_users |= user is not None

    def __deepcopy__(self, memo: object) -> "Gateway":
        return self

    @property
    def acts(self) -> bool:
        """False in shadow mode, and while the governor is switched off."""
        return self.governor._engine.acts

    @property
    def replays(self) -> bool:
        return self.governor._engine.capabilities.replay is not None

    @property
    def screens(self) -> bool:
        return self.governor._engine.capabilities.inbound is not None

    def reads_answers(self, selection: object) -> bool:
        """Whether any stage looks into what a model said. If not, an `Answer` needs only its `native`."""
        return selection is not None or self.governor._engine.step_chain(None).reads_answers

    def warn_of_unseen_change(self, cause: str, fix: str) -> None:
        """Warns once of what is off because code after the governor may change a model's request."""
        context = self.governor._engine.capabilities.context
        budget = context and context.settings
        off = ["no answer is replayed"] if self.replays else []
        off += ["no repeated result becomes a pointer"] if budget is not None and budget.repeats else []
        if off:
            self.warn(f"{cause} and may change what the model is sent, so {' and '.join(off)}. {fix}")

    def warn(self, message: str) -> None:
        """Warns once."""
        self.governor._engine.services.warnings.once(message)

    @property
    def may_borrow_user(self) -> bool:
        """Whether it has no user, though another adapter of its governor has."""
        return self.user is None and self.governor._engine.adapter_names_users

    def users_among(self, inner: Iterable["Gateway"]) -> list[Any]:
        """The distinct `user=` options of inner layers, for an outer layer that has none of its own."""
        given = [each.user for each in inner if each.governor is self.governor and each.user is not None]
        return list({id(user) if callable(user) else str(user): user for user in given}.values())

    def one_user(self, users: Iterable[Name | None]) -> str | None:
        """The user on whom an agent's tools agree. If they name several, the run is nobody's."""
        distinct = {checked_name("user", user) for user in users} - {None}
        if len(distinct) > 1:
            self.warn("The tools of one agent are governed for different users. Give the agent one user=.")
        return distinct.pop() if len(distinct) == 1 else None

    def warn_if_user_is_lost(self, run: Run, adapter: str) -> None:
        engine = self.governor._engine
        if self.user is None and run.caller.user is None and engine.adapter_names_users:
            engine.services.warnings.once(
                f"{adapter} has no user=, though another adapter has, so users can miss their own writes."
            )

    def session(
        self, conversation: Name | None, user: Name | None, *, made_up: bool = False, has_id: bool = True
    ) -> Session:
        """The enclosing session, or else the framework's conversation, or else a session of its own."""
        return sessions.find_session(self.governor._engine, conversation, user, made_up, has_id)

    def run_continued_by(self, request: ToolCall) -> Run | None:
        """The run of an outer layer that governs this very call, so that it need not be found again."""
        outer, engine = running_call(), self.governor._engine
        if outer is None or outer.owner is not engine.services or not hooks.would_continue(outer, request):
            return None
        return Run(engine, outer.caller, outer.turn)

    def session_of_call(self, user: Name | None) -> Session:
        """The session for a tool that was called outside any run of the framework."""
        return sessions.session_of_call(self.governor._engine, user)

    def introduce(self, tools: Iterable[Tool]) -> None:
        """Lets the governor warn of declarations that do not fit an agent's tools."""
        self.governor._engine.services.declarations.check_against(tools)


def own_tools(holder: Governor | Session) -> list[Callable[..., str]]:
    """The functions that the governor supplies, for an adapter to add to an agent's tools."""
    context = holder._engine.capabilities.context
    return [context.pager] if context and context.pager else []


def introduce(session: Session, tools: Iterable[Tool]) -> None:
    """`Gateway.introduce`, for an adapter that is given a session."""
    session._engine.services.declarations.check_against(tools)


def notice_text(outcome: Outcome[Any]) -> str | None:
    """The outcome's notice as the model should read it, set apart from what the tool said."""
    return None if outcome.notice is None else f"[toolgovernor] {outcome.notice}"
