"""A whole tool loop on Chat Completions or Responses."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from openai import AsyncOpenAI, NotGiven, Omit, OpenAI

from governor_adapters.openai.apis import EXCHANGES, Said
from governor_adapters.openai.endings import asked_among
from governor_adapters.openai.model import Model
from governor_adapters.openai.result import RunResult
from governor_adapters.openai.toolbox import Toolbox, ToolLike
from governor_adapters.openai.transcript import to_item, to_message
from governor_adapters.openai.wire import Api, Asked, Item, as_item
from governor_core import Governor, Selection
from governor_core._adapting import (
    ASYNC,
    BLOCKING,
    Answer,
    Gateway,
    ModelRequest,
    Name,
    Run,
    Runtime,
    new_call_id,
    new_run,
    own_tools,
    run_sync,
    selection_from,
)
from governor_core._util import validate


def run_tools(
    client: OpenAI,
    governor: Governor,
    *,
    model: str,
    messages: str | Iterable[Any] | None = None,
    tools: Iterable[ToolLike] = (),
    api: Api = "chat",
    user: Name | None = None,
    max_steps: int = 50,
    select: Selection | int | None = None,
    on_text: Callable[[str], object] | None = None,
    on_event: Callable[[Any], object] | None = None,
    **params: Any,
) -> RunResult:
    """Calls the model and runs its tools until it answers.

    An exception from the client or from parsing carries the run so far as `.run_result`, so that
    writes which have happened need not be lost.

    Args:
        messages: The conversation so far, which is not changed. With Responses, `input=` works too.
        tools: Typed functions, `(schema, function)` pairs, and definitions of tools that the server runs.
        api: `"chat"` or `"responses"`.
        user: Whose run this is, unless an enclosing session says. It is not sent to the server.
        max_steps: The most steps of the model, replayed or not.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
        on_text: Is given the model's text: as it arrives with `stream=True`, and otherwise whole.
        on_event: Is given each event of a stream, as the SDK made it.
        params: Sent with every request. `response_format` may be a pydantic model or a dataclass.
    """
    if isinstance(client, AsyncOpenAI):
        raise TypeError("run_tools needs an OpenAI client; for AsyncOpenAI, use arun_tools")
    loop = _Loop(
        BLOCKING, client, api, _toolbox(tools, governor), {"model": model, **params}, on_text, on_event
    )
    loop.toolbox.refuse_async("arun_tools")
    return run_sync(loop.run(governor, user, messages, max_steps, selection_from(select)))


async def arun_tools(
    client: AsyncOpenAI,
    governor: Governor,
    *,
    model: str,
    messages: str | Iterable[Any] | None = None,
    tools: Iterable[ToolLike] = (),
    api: Api = "chat",
    user: Name | None = None,
    max_steps: int = 50,
    select: Selection | int | None = None,
    on_text: Callable[[str], object] | None = None,
    on_event: Callable[[Any], object] | None = None,
    **params: Any,
) -> RunResult:
    """`run_tools` for async code. Tools and callbacks may be async; plain tools run in threads."""
    if isinstance(client, OpenAI):
        raise TypeError("arun_tools needs an AsyncOpenAI client; for OpenAI, use run_tools")
    loop = _Loop(ASYNC, client, api, _toolbox(tools, governor), {"model": model, **params}, on_text, on_event)
    return await loop.run(governor, user, messages, max_steps, selection_from(select))


class _Loop:
    def __init__(
        self,
        runtime: Runtime,
        client: Any,
        api: Api,
        toolbox: Toolbox,
        params: Item,
        on_text: Callable[[str], object] | None,
        on_event: Callable[[Any], object] | None,
    ) -> None:
        validate.choice("api", api, list(EXCHANGES))
        params = {name: value for name, value in params.items() if not isinstance(value, Omit | NotGiven)}
        if params.get("n") not in (None, 1):
            raise ValueError("n must be 1: a tool loop follows one choice")
        conversation = params.get("conversation")
        self._conversation = conversation.get("id") if isinstance(conversation, Mapping) else conversation
        self._input = params.pop("input", None)
        self._runtime = runtime
        self._api = api
        self.toolbox = toolbox
        self._model = Model(runtime, client, api, params, self.toolbox.offers, on_text, on_event)
        self._result = RunResult()

    async def run(
        self,
        governor: Governor,
        user: Name | None,
        messages: Any,
        max_steps: int,
        selection: Selection | None,
    ) -> RunResult:
        validate.count("max_steps", max_steps)
        self._result.messages = _transcript(messages, self._input)
        gateway = Gateway(governor)
        gateway.introduce(self.toolbox.tools)
        self._reads_answers = gateway.reads_answers(selection)
        run = new_run(gateway.session(self._conversation, user))
        try:
            screened = await run.screen_on(
                self._runtime, lambda: list(map(to_message, self._result.messages))
            )
            self._result.admission = screened.admission
            for index, message in screened.edits.items():
                self._result.messages[index] = to_item(self._api, message)
            if screened.answer is not None:
                self._result.stop_reason = "blocked"
                await self._record(screened.answer)
                return self._result
            await self._until_answered(run, max_steps, selection)
            if self._conversation:
                await self._model.hand_over(self._conversation, self._result.messages)
        except Exception as error:
            with contextlib.suppress(AttributeError):
                error.run_result = self._result  # type: ignore[attr-defined]
            raise
        return self._result

    async def _until_answered(self, run: Run, max_steps: int, selection: Selection | None) -> None:
        result = self._result
        for _ in range(max_steps):
            answer = await run.step_on(
                self._runtime, lambda: self._model.describe(result.messages), self._ask, selection
            )
            said, asked = await self._record(answer)
            if asked:
                results, outcomes = await self.toolbox.answer(run, self._runtime, asked)
                result.messages += results
                result.outcomes += outcomes
            if said.pending or not asked:
                self._finish(answer, said)
                return
        result.stop_reason = "stopped" if run.final_message else "max_steps"
        limit = f"I stopped at the limit of {max_steps} steps. The task may not be finished."
        await self._record(Answer(run.final_message or limit))

    def _finish(self, answer: Answer, said: Said) -> None:
        result = self._result
        result.stop_reason = "complete" if answer.finish == "confirmed" else answer.finish
        if said.pending:
            if any(item.get("status") == "incomplete" for item in said.pending):
                result.stop_reason = "refused" if answer.finish == "refused" else "truncated"
            elif not said.ending.cut_off:
                result.stop_reason, result.pending = "needs_action", said.pending
        elif answer.finish == "complete":
            result.parsed = self._model.parse(result.text)
        elif answer.finish == "truncated" and not said.ending.stated:
            with contextlib.suppress(ValueError):  # some gateways never state an ending
                result.parsed = self._model.parse(result.text)

    def _ask(self, edited: ModelRequest | None) -> Any:
        asking = self._model.ask(self._result.messages, edited, self._reads_answers)
        return asking if self._runtime is ASYNC else run_sync(asking)

    async def _record(self, answer: Answer) -> tuple[Said, list[Asked]]:
        said = await self._model.said(answer)
        result = self._result
        asked = _sendable_calls(said)
        result.messages += said.items
        result.text, result.replayed = said.text, answer.replayed
        result.replayed_steps += answer.replayed
        if said.response is not None:
            result.response = said.response
            result.steps += 1
            result.usage += said.usage
        return said, asked


def _toolbox(tools: Iterable[ToolLike], governor: Governor) -> Toolbox:
    return Toolbox(tools, own_tools(Gateway(governor).governor))


def _sendable_calls(said: Said) -> list[Asked]:
    """Mends what some servers send and then refuse to take back: missing or equal ids, and broken JSON."""
    ids: list[str] = []
    for call in said.calls:
        id_field = "call_id" if call.get("type", "").endswith("_call") else "id"
        if not call.get(id_field) or call[id_field] in ids:
            call[id_field] = new_call_id()
        ids.append(call[id_field])
    asked = asked_among(said.calls, said.ending)
    broken = {each.use.id for each in asked if isinstance(each.use.arguments, str)}
    for call, call_id in zip(said.calls, ids, strict=True):
        if call_id in broken:
            call.get("function", call)["arguments"] = "{}"
    return asked


def _transcript(messages: Any, input: Any) -> list[Item]:
    if (messages is None) == (input is None):
        raise TypeError("pass the conversation once, as messages= or input=")
    given = input if messages is None else messages
    if isinstance(given, Mapping):
        raise TypeError("messages must be a list of messages, or the user's text")
    return (
        [{"role": "user", "content": given}] if isinstance(given, str) else [as_item(each) for each in given]
    )
