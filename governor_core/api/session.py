"""A conversation of one user, and how an adapter finds the one that it is in."""

import os
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextvars import ContextVar, Token
from typing import Any, Self, TypeVar, overload

from governor_core import transcript
from governor_core._util import validate
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, Work, run_sync
from governor_core._util.validate import Name, checked_name
from governor_core.api.conversation import SessionConversation
from governor_core.chain.call import RUNNING, Call, running_call
from governor_core.chain.step import Step
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.engine.turn_calls import TurnCalls
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.tool import is_async
from governor_core.transcript import Answer, ModelRequest

T = TypeVar("T")


class _Entered:
    """One `with session:`. It is `left` if its block ended in another context than it began in."""

    __slots__ = ("left", "outer", "session", "token", "within")
    token: "Token[_Entered | None]"

    def __init__(self, session: "Session", within: Call | None, outer: "_Entered | None") -> None:
        self.session, self.within, self.outer, self.left = session, within, outer, False


_ENTERED: ContextVar[_Entered | None] = ContextVar("toolgovernor_session", default=None)


class Session(SessionConversation):
    """One conversation of one user. `Governor.session` makes it.

    Inside `with session:`, adapters and governed functions use it without being told.
    """

    def __init__(self, engine: Engine, id: Name | None, user: Name | None) -> None:
        self._engine = engine
        self._caller = Caller(
            checked_name("a session's id", id) or os.urandom(16).hex(), checked_name("user", user)
        )
        self._caller.has_id = id is not None
        self._own_turn: Turn | None = None
        self._has_senders = False
        self._taken: dict[str, Caller] = {}
        self._open: list[_Entered] = []
        self._take_user(_user_around(engine) if user is None else None)

    @property
    def id(self) -> str:
        """The conversation's id."""
        return self._caller.session

    @property
    def user(self) -> str | None:
        """The user's id, or None if nobody is signed in."""
        return self._caller.user

    @property
    def stopped(self) -> bool:
        """Whether the turn begun by `new_turn` was stopped, as a loop or by the user."""
        return self._run().final_message is not None

    def new_turn(self) -> None:
        """Says that the user spoke. Loops are counted from here, and not at all before the first turn."""
        key = self._caller.audiences["session"]
        within = running_call()
        if within is None:
            self._own_turn = self._engine.services.turns.start(key)
        else:  # a nested run, which must leave the count of the run around it alone
            within.children.turns[key] = Turn()

    def call(self, name: str, arguments: Mapping[str, Any], function: Callable[..., T]) -> Outcome[T]:
        """Governs one call of the tool `name`, and runs `function(**arguments)` if the tool has to run.

        The outcome has the value, and says whether it came from the cache. If the function raises, its
        exception reaches you unchanged.
        """
        caller, turn = self._caller, self._own_turn
        if turn is None or not turn.current or self._has_senders or RUNNING.get():
            caller, turn = self._current_caller(), self._turn()
        begun = self._engine.call(BLOCKING, caller, turn, (name, arguments, function))
        return begun if isinstance(begun, Outcome) else run_sync(begun).or_raise()

    @overload
    async def acall(
        self, name: str, arguments: Mapping[str, Any], function: Callable[..., Awaitable[T]]
    ) -> Outcome[T]: ...

    @overload
    async def acall(
        self, name: str, arguments: Mapping[str, Any], function: Callable[..., T]
    ) -> Outcome[T]: ...

    async def acall(
        self, name: str, arguments: Mapping[str, Any], function: Callable[..., Any]
    ) -> Outcome[Any]:
        """`call` for async code. A plain function runs in a thread."""
        begun = self._engine.call(ASYNC, self._current_caller(), self._turn(), (name, arguments, function))
        return begun if isinstance(begun, Outcome) else (await begun).or_raise()

    def step(self, request: ModelRequest, ask: Callable[[ModelRequest], Answer | str]) -> Answer:
        """Governs one model call in an agent loop of your own, and returns the answer.

        It calls `ask` with the request, which it may have edited, unless the governor can answer by itself.
        """
        return run_sync(self._step(BLOCKING, request, ask))

    async def astep(
        self, request: ModelRequest, ask: Callable[[ModelRequest], Awaitable[Answer | str] | Answer | str]
    ) -> Answer:
        """`step` for async code. A plain function runs in a thread."""
        return await self._step(ASYNC, request, ask)

    def __enter__(self) -> Self:
        self._take_user(_user_around(self._engine))
        outer = _ENTERED.get()
        while outer is not None and outer.left:
            outer = outer.outer
        entered = _Entered(self, running_call(), outer)
        entered.token = _ENTERED.set(entered)
        self._open.append(entered)
        return self

    def __exit__(self, *exception: object) -> None:
        innermost = entered = _ENTERED.get()
        while entered is not None and entered not in self._open:
            entered = entered.outer
        entered = entered or self._open[0]
        self._open.remove(entered)
        try:
            if entered is not innermost:
                raise ValueError("blocks were left out of order")
            _ENTERED.reset(entered.token)  # tasks begun inside the block keep the session
        except ValueError:  # as from a generator, whose first context would keep the session for good
            entered.left = True

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *exception: object) -> None:
        self.__exit__()

    def __repr__(self) -> str:
        return f"Session({self.id!r}, user={self.user!r})"

    def _take_user(self, user: str | None) -> None:
        if user is not None and user != self.user:
            # One atomic step, or of two users who arrive together one could run as the other.
            taken = self._taken.setdefault("by", self._caller if self.user else self._caller.as_user(user))
            if taken.user != user:
                raise ValueError(
                    f"two different users for one session: {taken.user!r} and {user!r}. Give each user a "
                    "session of their own, and do not open it inside another user's."
                )
            self._caller = self._caller if self.user else taken

    def _run(self) -> TurnCalls:
        return TurnCalls(self._engine, self._current_caller(), self._turn())

    def _step(self, runtime: Runtime, given: object, ask: Callable[[ModelRequest], Any]) -> Work[Answer]:
        request = transcript.check(given)
        validate.function("ask", ask, "a ModelRequest")
        self._engine.capabilities.coverage.saw("steps")
        step = Step(
            runtime,
            self._current_caller(),
            self._turn(),
            lambda: request,
            lambda edited: ask(edited or request),
        )
        step.blocks = not is_async(ask)
        return self._engine.step(step)

    def _turn(self) -> Turn | None:
        within, key = running_call(), self._caller.audiences["session"]
        if within is not None and key in within.children.turns:
            return within.children.turns[key]
        return self._engine.services.turns.get(key) or self._own_turn


def find_session(
    engine: Engine, conversation: Name | None, user: Name | None, made_up: bool = False, has_id: bool = True
) -> Session:
    """The enclosing session, or else the framework's conversation, or else a session of its own.

    Without `has_id`, `conversation` names an object of the framework's, which may outlast the run or not.
    """
    session = _enclosing(engine)
    if session is None:
        session = Session(engine, conversation, None)
        session._caller.lasts_one_run = conversation is None or made_up
        session._caller.has_id = has_id and not session._caller.lasts_one_run
    session._take_user(checked_name("user", user))
    return session


def session_of_call(engine: Engine, user: Name | None = None) -> Session:
    """The session for a call that knows of no conversation: that of the code or the call around it."""
    within = _call_around(engine)
    entered = _entered(engine)
    if within is not None and (entered is None or entered.within is not within):
        session = Session(engine, within.caller.session, within.caller.user)
        session._caller.has_id = within.caller.has_id
        session._caller.is_sessionless = within.caller.is_sessionless
        session._take_user(checked_name("user", user))
        return session
    session = find_session(engine, None, user)
    if entered is None:
        session._caller.is_sessionless = True
    return session


def session_of_subagent(engine: Engine) -> Session | None:
    """The session of the governed call that runs this agent, or None if no such call does."""
    within = _call_around(engine)
    if within is None:
        return None
    if (session := _enclosing(engine)) is None:
        session = session_of_call(engine)
        session._caller.lasts_one_run = within.caller.lasts_one_run
    return session


def run_in(session: Session) -> TurnCalls:
    """The turn that the session's owner began with `new_turn`, if any."""
    return session._run()


def new_run(session: Session) -> TurnCalls:
    """A new turn, for an adapter that keeps hold of it."""
    return TurnCalls(session._engine, session._current_caller(), Turn())


def own_run(session: Session) -> TurnCalls:
    """The turn that this very object began, even if another for the same conversation has begun one since."""
    if session._own_turn is None or running_call() is not None:
        return session._run()
    return TurnCalls(session._engine, session._current_caller(), session._own_turn)


def named_run(
    session: Session, run: Hashable, question: Hashable, resumed: bool, invocation: str | None = None
) -> TurnCalls:
    """A turn that a framework's hooks find again by name. A `resumed` one goes on with `question`."""
    caller = session._current_caller()
    audience = caller.audiences["session"]
    turn = session._engine.services.turns.of_run((audience, hash(run)), (audience, hash(question)), resumed)
    turn.invocation = invocation
    return TurnCalls(session._engine, caller, turn)


def _entered(engine: Engine) -> _Entered | None:
    entered = _ENTERED.get()
    while entered is not None and (entered.left or entered.session._engine is not engine):
        entered = entered.outer
    return entered


def _enclosing(engine: Engine) -> Session | None:
    entered, within = _entered(engine), _call_around(engine)
    if entered is None:
        return None
    if within is not None and entered.within is not within and within.caller.user != entered.session.user:
        return None  # the call around us belongs to a session that was used without `with`
    return entered.session


def _call_around(engine: Engine) -> Call | None:
    call = running_call()
    while call is not None and call.owner is not engine.services:
        call = call.parent
    return call


def _user_around(engine: Engine) -> str | None:
    around = _enclosing(engine) or getattr(_call_around(engine), "caller", None)
    return None if around is None else around.user
