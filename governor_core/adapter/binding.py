"""Connects an adapter to a governor, and finds the user, session and turn of each run."""

import copy
import inspect
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, Self, TypeAlias

from governor_core._util.validate import Name, checked_name
from governor_core.adapter.run import Run
from governor_core.api import session as sessions
from governor_core.api.governor import Governor
from governor_core.api.session import Session
from governor_core.chain.call import running_call
from governor_core.engine.coverage import DEFAULT_FIX, Traffic, checked_traffic
from governor_core.engine.engine import Engine
from governor_core.engine.turn_calls import TurnCalls
from governor_core.execution import hooks
from governor_core.policy.tool import Tool, ToolCall
from governor_core.selection.settings import Selection, selection_from

NamedBy: TypeAlias = Literal["application", "framework", "context", "run"]

_BOUND_USER: Any = object()


class Binding:
    """A governor with the options that an application gave to one adapter. It never changes.

    Args:
        user: The user's id, or a function that finds it in the framework's context. See `find_user`.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
        sees: What the adapter passes through its runs: `"messages"` to `admit`, `"steps"` to `step`, and
            `"calls"` to `call`. The governor warns of a capability that needs what no adapter sees.
        fix: A sentence for that warning, which says what to use instead.
    """

    def __init__(
        self,
        governor: Governor,
        *,
        user: Name | Callable[[Any], Any] | None = None,
        select: Selection | int | None = None,
        sees: Iterable[Traffic] = ("calls",),
        fix: str = DEFAULT_FIX,
    ) -> None:
        if not isinstance(governor, Governor):
            raise TypeError(f"governor must be a Governor; got a {type(governor).__name__}")
        if not callable(user):
            checked_name("user", user)
        self._set_up(governor._engine, governor, user, selection_from(select), fix)
        self._engine.capabilities.coverage.saw(*checked_traffic(sees))

    @classmethod
    def of_session(cls, session: Session, *, fix: str = DEFAULT_FIX) -> Self:
        """Makes a binding whose runs are all in one session, for an application that manages it."""
        if not isinstance(session, Session):
            raise TypeError(f"session must come from governor.session(...); got a {type(session).__name__}")
        binding = cls.__new__(cls)
        binding._set_up(session._engine, session, None, None, fix)
        return binding

    def _set_up(
        self, engine: Engine, source: Governor | Session, user: Any, selection: Selection | None, fix: str
    ) -> None:
        self._fix = fix
        self._engine, self._source, self._user, self._selection = engine, source, user, selection
        self._borrowed_users: list[Any] = []
        self._before_borrowing: Self | None = None
        self._is_for_subagents = False
        engine.adapter_names_users |= user is not None

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def governor(self) -> Governor:
        """The governor. A binding that was made by `of_session` has none, and raises `TypeError`."""
        if not isinstance(self._source, Governor):
            raise TypeError("this binding was made from a session, and does not know its governor")
        return self._source

    @property
    def user(self) -> Any:
        """The user's id, a function that finds it, or None."""
        return self._user

    @property
    def selection(self) -> Selection | None:
        """The `select` option, as a `Selection`."""
        return self._selection

    @property
    def is_active(self) -> bool:
        """Whether the governor may change anything. It may not in shadow mode, or while switched off."""
        return self._engine.acts

    @property
    def replays(self) -> bool:
        """Whether the governor replays a model's answers."""
        return self._engine.capabilities.replay is not None

    @property
    def screens(self) -> bool:
        """Whether the governor has an inbound pipeline, so that `Run.admit` has work to do."""
        return self._engine.capabilities.inbound is not None

    @property
    def limits_spend(self) -> bool:
        """Whether the governor has spend limits."""
        return self._engine.capabilities.limiter is not None

    @property
    def builtin_tools(self) -> list[Callable[..., str]]:
        """The functions that the governor supplies. An adapter adds them to the agent's tools."""
        context = self._engine.capabilities.context
        tools = [context.pager] if context and context.pager else []
        if self._selection and self._selection.fixed is not False and not self._engine.services.config.shadow:
            tools += self._engine.capabilities.selector.searches.tools
        return tools

    def register(self, tools: Iterable[Tool]) -> None:
        """Checks the governor's declarations against an agent's tools, and warns of any that do not fit."""
        self._engine.services.declarations.check_against(tools)

    def warn(self, message: str) -> None:
        """Issues a `GovernorWarning`, once for each message and governor."""
        self._engine.services.warnings.once(message)

    def find_user(self, context: Any) -> Any:
        """Returns the user's id, and calls the `user` option with `context` if that is a function."""
        if self._has_parents_user():
            return None
        return self._user(context) if callable(self._user) else self._user

    async def afind_user(self, context: Any) -> Any:
        """`find_user` for async code. The `user` function may be async."""
        if self._has_parents_user():
            return None
        found = []
        for option in self._borrowed_users or [self._user]:
            user = option(context) if callable(option) else option
            found.append(await user if inspect.isawaitable(user) else user)
        return self._single_user(found) if found[1:] else found[0]

    @property
    def lacks_user(self) -> bool:
        """Whether this binding has no user, although another binding of its governor has one."""
        return self._user is None and self._engine.adapter_names_users

    @property
    def is_borrowed(self) -> bool:
        """Whether this binding's user came from `borrow_user`."""
        return self._before_borrowing is not None

    def borrow_user(self, others: Iterable["Binding"]) -> Self:
        """Returns a binding with the user of an agent's wrapped tools, unless this one was given a user.

        If the tools name different users in a run, that run has no user, and the governor warns.
        """
        own = self._before_borrowing or self
        if not own.lacks_user:
            return own
        given = [each._user for each in others if each._engine is self._engine and not each.is_borrowed]
        distinct = {id(user) if callable(user) else str(user): user for user in given if user is not None}
        users = list(distinct.values())
        if users == self._borrowed_users:
            return self
        if not users:
            return own

        def common_user(context: Any) -> str | None:
            return own._single_user(each(context) if callable(each) else each for each in users)

        borrowed = copy.copy(own)
        borrowed._before_borrowing, borrowed._borrowed_users = own, users
        borrowed._user = common_user if users[1:] else users[0]
        return borrowed

    def for_subagents(self) -> Self:
        """Returns a binding for the agents that a governed tool runs, in that call's session, as its user."""
        joined = copy.copy(self)
        joined._is_for_subagents = True
        return joined

    def run(
        self,
        *,
        conversation: Name | None = None,
        turn: Hashable | None = None,
        user: Name | None = _BOUND_USER,
        resumed: bool = False,
        question: Hashable | None = None,
        named_by: NamedBy = "application",
        invocation: str | None = None,
    ) -> Run:
        """Returns the run of an agent that is answering one message. An enclosing session is preferred.

        Args:
            conversation: The framework's id for the conversation. With none, the session lasts one run.
            turn: A key that is the same in every hook of this run. With none, a new turn starts, and the
                adapter must keep the `Run`.
            user: The result of `find_user`. It may be left out unless the `user` option is a function.
            resumed: Whether the run continues after a pause. It then keeps the loop counts of `question`.
            question: A key that stays the same when the run resumes under another `turn`.
            named_by: Where `conversation` came from: the application, a context object of the framework
                that may outlive the run, or this run alone. `"framework"` is for a new conversation whose id
                may be generated: inside a tool it lasts one run, and otherwise it is the application's.
            invocation: An id shared by all the agents that one request of the application runs.
        """
        session = self._find_session(conversation, user, named_by)
        if turn is None:
            return Run(sessions.new_run(session), self._selection, self._fix)
        question = turn if question is None else question
        return Run(
            sessions.named_run(session, turn, question, resumed, invocation), self._selection, self._fix
        )

    def current_run(
        self,
        *,
        conversation: Name | None = None,
        user: Name | None = _BOUND_USER,
        named_by: NamedBy = "application",
    ) -> Run:
        """Returns a run for a call that belongs to no known run of an agent. It starts no turn.

        Loops are counted only if the application called `Session.new_turn`. The arguments are as for `run`.
        """
        if isinstance(self._source, Session):
            runner = sessions.own_run(self._source)
        elif conversation is None:
            runner = sessions.run_in(sessions.session_of_call(self._engine, self._given_or_bound(user)))
        else:
            runner = sessions.run_in(self._find_session(conversation, user, named_by))
        return Run(runner, self._selection, self._fix)

    def outer_run(self, call: ToolCall) -> Run | None:
        """Returns the run of an outer hook that is already governing this same call, or None."""
        outer = running_call()
        if outer is None or outer.owner is not self._engine.services or not hooks.would_continue(outer, call):
            return None
        return Run(TurnCalls(self._engine, outer.caller, outer.turn), self._selection, self._fix)

    def _parent_session(self) -> Session | None:
        return sessions.session_of_subagent(self._engine) if self._is_for_subagents else None

    def _has_parents_user(self) -> bool:
        """The `user` function was written for the main agent's context, so a subagent does without it."""
        parent = self._parent_session()
        return parent is not None and (parent.user is not None or not self.is_borrowed)

    def _find_session(self, conversation: Name | None, user: Name | None, named_by: NamedBy) -> Session:
        if isinstance(self._source, Session):
            return self._source
        user = self._given_or_bound(user)
        if parent := self._parent_session():
            parent._take_user(checked_name("user", user))
            return parent
        if named_by == "framework":
            named_by = "application" if running_call() is None else "run"
        return sessions.find_session(
            self._engine, conversation, user, named_by == "run", named_by == "application"
        )

    def _given_or_bound(self, user: Name | None) -> Any:
        if user is not _BOUND_USER:
            return user
        if not callable(self._user):
            return self._user
        if sessions.session_of_call(self._engine).user is None:
            raise TypeError(
                "this tool finds its user in an agent's context, and was called without one; "
                "call it inside `with governor.session(user=...)`"
            )
        return None

    def _single_user(self, users: Iterable[Name | None]) -> str | None:
        distinct = {checked_name("user", user) for user in users} - {None}
        if len(distinct) > 1:
            self.warn("The tools of one agent are governed for different users. Give the agent one user=.")
        return distinct.pop() if len(distinct) == 1 else None
