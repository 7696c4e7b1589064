"""Governs the tool calls of a loop that the application already has."""

from collections.abc import Iterable
from typing import Any

from governor_adapters._modes import ASYNC, SYNC, Mode, run_sync
from governor_adapters._openai_format.endings import asked_in_reply
from governor_adapters._openai_format.transcript import to_item, to_message
from governor_adapters._openai_format.wire import Api, Item, as_item
from governor_adapters.openai.apis import exchange_for
from governor_adapters.openai.toolbox import Toolbox, ToolLike, definition_for
from governor_core import Outcome, Session
from governor_core.adapter import Binding
from governor_core.inbound import Admission
from governor_core.transcript import ModelRequest

_FIX = (
    "Use run_tools. In a loop of your own, pass each message to hook.admit and each request to hook.shaped; "
    "the other capabilities need session.step."
)


class ToolHook:
    """Answers a model's tool calls, for either API. Make one for each conversation.

    Attributes:
        outcomes: The outcome of each call in the latest `run`.
    """

    def __init__(self, session: Session, tools: Iterable[ToolLike]) -> None:
        self._binding = Binding.of_session(session, fix=_FIX)
        self._session = session
        self._toolbox = Toolbox(tools, self._binding.builtin_tools)
        self.outcomes: list[Outcome[Any]] = []
        self._binding.register(self._toolbox.tools)

    def definitions(self, api: Api = "chat") -> list[Item]:
        """Returns the tools, as the `tools=` of a request."""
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
        return run_sync(self._confirmed(SYNC, api))

    async def aconfirmed(self, api: Api = "chat") -> list[Item]:
        """`confirmed` for async code."""
        return await self._confirmed(ASYNC, api)

    def shaped(self, messages: Iterable[Any], api: Api = "chat") -> list[Item]:
        """Returns the messages to send. Keep your own list.

        Repeats and long results are shortened, and confirmed calls take a form that the provider accepts.
        """
        return run_sync(self._shaped(SYNC, messages, api))

    async def ashaped(self, messages: Iterable[Any], api: Api = "chat") -> list[Item]:
        """`shaped` for async code."""
        return await self._shaped(ASYNC, messages, api)

    @property
    def stopped(self) -> bool:
        """Whether the turn was stopped, as a loop or by the user. End it then, with `final_message`."""
        return self.final_message is not None

    @property
    def final_message(self) -> str | None:
        """The text to show the user if the turn was stopped, and otherwise None."""
        return self._binding.current_run().final_message

    def run(self, calls: Any) -> list[Item]:
        """Runs the calls of one model response, and returns their results in order.

        Pass the whole completion, choice or response, so that a call which the provider cut off is refused.
        A message's `tool_calls` or a response's `output` works too, but does not say how the reply ended.
        """
        self._toolbox.refuse_async("arun")
        return run_sync(self._answer(SYNC, calls))

    async def arun(self, calls: Any) -> list[Item]:
        """`run` for async code. Plain functions run in threads."""
        return await self._answer(ASYNC, calls)

    async def _shaped(self, mode: Mode, messages: Iterable[Any], api: Api) -> list[Item]:
        exchange_for(api)  # checks the name
        run = self._binding.current_run()
        request = ModelRequest({}, [to_message(as_item(each)) for each in messages], self._toolbox.offers)
        return [to_item(api, each) for each in (await mode.either(run.shape, run.ashape, request)).messages]

    async def _confirmed(self, mode: Mode, api: Api) -> list[Item]:
        exchange, run = exchange_for(api), self._binding.current_run()
        answer = await mode.either(run.confirmed, run.aconfirmed, [tool.name for tool in self._toolbox.tools])
        if answer is None:
            return []
        reply = exchange.from_answer(answer)
        return [*reply.items, *await self._answer(mode, reply.calls)]

    async def _answer(self, mode: Mode, calls: Any) -> list[Item]:
        asked, run = asked_in_reply(calls), self._binding.current_run()
        results, self.outcomes = await self._toolbox.answer(run, mode, asked)
        if run.final_message is not None:
            await mode.either(run.end_early, run.aend_early)
        return results
