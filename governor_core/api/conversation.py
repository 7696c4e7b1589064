"""The methods of `Session` that deal with what its user says: messages, confirmations and questions."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from governor_core._util import imports, validate
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync
from governor_core._util.validate import Duration, Name
from governor_core.chain.call import running_call
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.keys.digests import Caller
from governor_core.keys.origin import identity_of

if TYPE_CHECKING:
    from governor_core.chain.conversation import ConversationState
    from governor_core.inbound.message import Admission
    from governor_core.inbound.parked import Parked

# Who last spoke in this thread or task, by session object. Others may be speaking through the same one.
_SPEAKING: ContextVar[Mapping[str | None, Caller]] = ContextVar("toolgovernor_speaking")
_MAX_SPEAKING = 16


class SessionConversation:
    _engine: Engine
    _caller: Caller
    _has_senders: bool

    def admit(
        self, text: str, *, platform: str | None = None, sender: Name | None = None, is_bot: bool = False
    ) -> Admission:
        """Takes a user's message through the inbound pipeline. With no pipeline it passes.

        `platform`, `sender` and `is_bot` are as for `Governor.session`, and hold for this thread or task.
        """
        return run_sync(self._admit(BLOCKING, text, platform, sender, is_bot))

    async def aadmit(
        self, text: str, *, platform: str | None = None, sender: Name | None = None, is_bot: bool = False
    ) -> Admission:
        """`admit` for async code. A plain function of a step runs in a thread."""
        return await self._admit(ASYNC, text, platform, sender, is_bot)

    def parked(self) -> list[Parked]:
        """The sender's writes that wait for their yes, or have it and have not run. Raises `StoreError`."""
        return run_sync(self._parked(BLOCKING))

    async def aparked(self) -> list[Parked]:
        """`parked` for async code."""
        return await self._parked(ASYNC)

    def confirm(self, ids: str | Iterable[str] | None = None) -> list[Parked]:
        """Confirms the sender's parked writes, for a button. They run in the agent's next turn.

        With `ids`, from `Parked.id`, it confirms exactly those calls, and otherwise it does what a plain yes
        does. Returns the calls that it confirmed, so a second click returns none. Raises `StoreError`.
        """
        return run_sync(self._press(BLOCKING, ids, confirms=True))

    async def aconfirm(self, ids: str | Iterable[str] | None = None) -> list[Parked]:
        """`confirm` for async code."""
        return await self._press(ASYNC, ids, confirms=True)

    def decline(self, ids: str | Iterable[str] | None = None) -> list[Parked]:
        """Drops the sender's parked writes, or those with these `ids`, and has the model told of it.

        Returns the calls that it dropped. Raises `StoreError`.
        """
        return run_sync(self._press(BLOCKING, ids, confirms=False))

    async def adecline(self, ids: str | Iterable[str] | None = None) -> list[Parked]:
        """`decline` for async code."""
        return await self._press(ASYNC, ids, confirms=False)

    def put_question(self, question: str, *, expires: Duration = 600) -> str:
        """Says that the application has asked the sender for a yes or no, which `human_gate` will take.

        It replaces their earlier question. Returns its id. Raises `StoreError`.
        """
        return run_sync(self._put_question(BLOCKING, question, expires))

    async def aput_question(self, question: str, *, expires: Duration = 600) -> str:
        """`put_question` for async code."""
        return await self._put_question(ASYNC, question, expires)

    def answer_to(self, question_id: str) -> bool | None:
        """Whether they said yes, or None while it is pending. Raises `LookupError` once it has expired."""
        return run_sync(self._answer_to(BLOCKING, question_id))

    async def aanswer_to(self, question_id: str) -> bool | None:
        """`answer_to` for async code."""
        return await self._answer_to(ASYNC, question_id)

    def _turn(self) -> Turn | None:
        raise NotImplementedError

    def _conversation(self, runtime: Runtime) -> ConversationState:
        return self._engine.conversation(runtime, self._current_caller(), self._turn())

    def _current_caller(self) -> Caller:
        caller = _SPEAKING.get({}).get(identity_of(self)) if self._has_senders else None
        if caller is None:
            return self._caller
        user = self._caller.user
        return caller if user is None or caller.user == user else caller.as_user(user)

    def _as_sender(self, platform: str | None, sender: Name | None, is_bot: bool) -> Caller:
        caller = copy.copy(self._current_caller())
        caller.platform = caller.platform if platform is None else validate.text("platform", platform)
        if validate.flag("is_bot", is_bot) or sender is not None:
            caller.sender, caller.is_bot = validate.checked_name("sender", sender) or caller.sender, is_bot
        return caller

    async def _parked(self, runtime: Runtime) -> list[Parked]:
        return list(await _inbound("parked").parked_calls(self._conversation(runtime)))

    async def _press(
        self, runtime: Runtime, given: str | Iterable[str] | None, confirms: bool
    ) -> list[Parked]:
        ids = None if given is None else frozenset(validate.texts("ids", given))
        if confirms and running_call() is not None:
            raise RuntimeError(
                "confirm() was called inside a tool, where a model could confirm its own write"
            )
        conversation, inbound = self._conversation(runtime), self._engine.capabilities.inbound
        confirming = inbound and inbound.calls.confirmations
        if not confirming:
            return []
        return await (confirming.confirm if confirms else confirming.decline)(conversation, ids)

    async def _answer_to(self, runtime: Runtime, question_id: str) -> bool | None:
        answer: bool | None = await _inbound("human").answer_to(self._conversation(runtime), question_id)
        return answer

    async def _put_question(self, runtime: Runtime, question: str, expires: Duration) -> str:
        seconds = validate.seconds("expires", expires, zero=False)
        return str(
            await _inbound("human").put_question(
                self._conversation(runtime), validate.text("question", question), seconds
            )
        )

    async def _admit(
        self, runtime: Runtime, text: str, platform: str | None, sender: Name | None, is_bot: bool
    ) -> Admission:
        if not isinstance(text, str):
            raise TypeError(f"admit takes a message's text; got a {type(text).__name__}")
        self._engine.capabilities.coverage.saw("messages")
        caller = self._current_caller()
        if platform is not None or sender is not None or is_bot is not False:
            caller, self._has_senders = self._as_sender(platform, sender, is_bot), True
            others = list(_SPEAKING.get({}).items())[-_MAX_SPEAKING:]
            _SPEAKING.set({**dict(others), identity_of(self): caller})
        conversation = self._engine.conversation(runtime, caller, self._turn())
        inbound = self._engine.capabilities.inbound
        admission: Admission
        if inbound is None or not self._engine.acts:
            admission = _inbound("message").Admission(text=text)
        else:
            admission = await inbound.messages.admit(conversation, text)
            caller.admitted = (text, admission)
        return admission


def _inbound(module: str) -> Any:
    return imports.load(f"governor_core.inbound.{module}")
