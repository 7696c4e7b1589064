"""Governs the tool calls of a loop that the application already has."""

from collections.abc import Iterable
from typing import Any

from governor_adapters.openai.apis import EXCHANGES
from governor_adapters.openai.endings import asked_in_reply
from governor_adapters.openai.toolbox import Toolbox, ToolLike, definition_for
from governor_adapters.openai.transcript import to_item, to_message
from governor_adapters.openai.wire import Api, Item, as_item
from governor_core import Outcome, Session
from governor_core._adapting import (
    ASYNC,
    BLOCKING,
    ModelRequest,
    Runtime,
    introduce,
    own_run,
    own_tools,
    run_sync,
)
from governor_core._util import validate
from governor_core.inbound import Admission


class ToolHook:
    """Answers a model's tool calls, for either API. Make one for each conversation.

    Attributes:
        outcomes: What became of each call in the latest `run`.
    """

    def __init__(self, session: Session, tools: Iterable[ToolLike]) -> None:
        if not isinstance(session, Session):
            raise TypeError(f"session must come from governor.session(...); got a {type(session).__name__}")
        self._session = session
        self._toolbox = Toolbox(tools, own_tools(session))
        self.outcomes: list[Outcome[Any]] = []
        introduce(session, self._toolbox.tools)

    def definitions(self, api: Api = "chat") -> list[Item]:
        """The tools, as the `tools=` of a request."""
        return [definition_for(api, offer) for offer in self._toolbox.offers]

    def new_turn(self) -> None:
        """Says that the user spoke. Loops are counted from here."""
        self._session.new_turn()

    def admit(self, text: str) -> Admission:
        """Begins a turn, and takes the user's message through the inbound pipeline."""
        self.new_turn()
        return self._session.admit(text)

    async def aadmit(self, text: str) -> Admission:
        """`admit` for async code."""
        self.new_turn()
        return await self._session.aadmit(text)

    def confirmed(self, api: Api = "chat") -> list[Item]:
        """Runs the calls that the user has just confirmed. Returns them and their results, as messages."""
        self._toolbox.refuse_async("aconfirmed")
        return run_sync(self._confirmed(BLOCKING, api))

    async def aconfirmed(self, api: Api = "chat") -> list[Item]:
        """`confirmed` for async code."""
        return await self._confirmed(ASYNC, api)

    def shaped(self, messages: Iterable[Any], api: Api = "chat") -> list[Item]:
        """The messages to send, with repeats and long results shortened. Keep your own list as it is."""
        return run_sync(self._shaped(BLOCKING, messages, api))

    async def ashaped(self, messages: Iterable[Any], api: Api = "chat") -> list[Item]:
        """`shaped` for async code."""
        return await self._shaped(ASYNC, messages, api)

    @property
    def stopped(self) -> bool:
        """Whether the turn was stopped, as a loop or by the user. End it then, with `final_message`."""
        return self.final_message is not None

    @property
    def final_message(self) -> str | None:
        """What to tell the user of a stopped turn, and otherwise None."""
        return own_run(self._session).final_message

    def run(self, calls: Any) -> list[Item]:
        """The results of one step's calls, in order.

        Pass the whole completion, choice or response, so that a call which the provider cut off is refused.
        A message's `tool_calls` or a response's `output` works too, but does not say how the reply ended.
        """
        self._toolbox.refuse_async("arun")
        return run_sync(self._answer(BLOCKING, calls))

    async def arun(self, calls: Any) -> list[Item]:
        """`run` for async code. Plain functions run in threads."""
        return await self._answer(ASYNC, calls)

    async def _shaped(self, runtime: Runtime, messages: Iterable[Any], api: Api) -> list[Item]:
        validate.choice("api", api, list(EXCHANGES))
        request = ModelRequest({}, [to_message(as_item(each)) for each in messages], self._toolbox.offers)
        return [
            to_item(api, each) for each in (await own_run(self._session).shape_on(runtime, request)).messages
        ]

    async def _confirmed(self, runtime: Runtime, api: Api) -> list[Item]:
        validate.choice("api", api, list(EXCHANGES))
        answer = await own_run(self._session).confirmed_on(
            runtime, [tool.name for tool in self._toolbox.tools]
        )
        if answer is None:
            return []
        said = EXCHANGES[api]().in_place_of_model(answer)
        return [*said.items, *await self._answer(runtime, said.calls)]

    async def _answer(self, runtime: Runtime, calls: Any) -> list[Item]:
        asked = asked_in_reply(calls)
        results, self.outcomes = await self._toolbox.answer(own_run(self._session), runtime, asked)
        return results
