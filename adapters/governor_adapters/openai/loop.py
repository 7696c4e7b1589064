"""Runs a whole tool loop on Chat Completions or Responses."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from openai import AsyncOpenAI, NotGiven, Omit, OpenAI

from governor_adapters._modes import ASYNC, SYNC, Mode, run_sync
from governor_adapters._openai_format.endings import asked_among
from governor_adapters._openai_format.transcript import to_item, to_message
from governor_adapters._openai_format.wire import Api, Asked, Item, as_item
from governor_adapters._shared import Name
from governor_adapters.openai.apis import ModelReply, exchange_for
from governor_adapters.openai.model import Model
from governor_adapters.openai.result import RunResult
from governor_adapters.openai.toolbox import Toolbox, ToolLike
from governor_core import Governor, Selection
from governor_core.adapter import Binding, Run
from governor_core.transcript import Answer, new_call_id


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
        user: The user's id, unless an enclosing session says. It is not sent to the server.
        max_steps: The most steps of the model, replayed or not.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
        on_text: Is given the model's text: as it arrives with `stream=True`, and otherwise whole.
        on_event: Is given each event of a stream, as the SDK made it.
        params: Sent with every request. `response_format` may be a pydantic model or a dataclass.
    """
    if isinstance(client, AsyncOpenAI):
        raise TypeError("run_tools needs an OpenAI client; for AsyncOpenAI, use arun_tools")
    binding = Binding(governor, select=select)
    loop = _Loop(SYNC, client, binding, api, tools, {"model": model, **params}, on_text, on_event)
    loop.toolbox.refuse_async("arun_tools")
    return run_sync(loop.run(user, messages, max_steps))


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
    binding = Binding(governor, select=select)
    loop = _Loop(ASYNC, client, binding, api, tools, {"model": model, **params}, on_text, on_event)
    return await loop.run(user, messages, max_steps)


class _Loop:
    def __init__(
        self,
        mode: Mode,
        client: Any,
        binding: Binding,
        api: Api,
        tools: Iterable[ToolLike],
        params: Item,
        on_text: Callable[[str], object] | None,
        on_event: Callable[[Any], object] | None,
    ) -> None:
        exchange_for(api)  # checks the name
        params = {name: value for name, value in params.items() if not isinstance(value, Omit | NotGiven)}
        if params.get("n") not in (None, 1):
            raise ValueError("n must be 1: a tool loop follows one choice")
        conversation = params.get("conversation")
        self._conversation = conversation.get("id") if isinstance(conversation, Mapping) else conversation
        self._input = params.pop("input", None)
        self._mode, self._binding, self._api = mode, binding, api
        self.toolbox = Toolbox(tools, binding.builtin_tools)
        self._model = Model(mode, client, api, params, self.toolbox.offers, on_text, on_event)
        self._result = RunResult()

    async def run(self, user: Name | None, messages: Any, max_steps: int) -> RunResult:
        if isinstance(max_steps, bool) or not isinstance(max_steps, int):
            raise TypeError(f"max_steps must be a whole number of 1 or more; got {max_steps!r}")
        if max_steps < 1:
            raise ValueError(f"max_steps must be 1 or more; got {max_steps!r}")
        result = self._result
        result.messages = _transcript(messages, self._input)
        self._binding.register(self.toolbox.tools)
        run = self._binding.run(conversation=self._conversation, user=user)
        try:
            admitted = await self._mode.either(run.admit, run.aadmit, map(to_message, result.messages))
            result.admission = admitted.admission
            for index, message in admitted.edits.items():
                result.messages[index] = to_item(self._api, message)
            if admitted.answer is not None:
                result.stop_reason = "blocked"
                await self._record(self._model.from_answer(None, admitted.answer))
                return result
            await self._until_answered(run, max_steps)
            if self._conversation:
                await self._model.send_unsent(self._conversation, result.messages)
        except Exception as error:
            with contextlib.suppress(AttributeError):
                error.run_result = result  # type: ignore[attr-defined]
            raise
        return result

    async def _until_answered(self, run: Run, max_steps: int) -> None:
        result, model = self._result, self._model
        for _ in range(max_steps):
            request = model.request(result.messages)
            if self._mode.is_async:
                reply = await run.astep(model, request, model.send)
            else:
                reply = run.step(model, request, lambda edited: run_sync(model.send(edited)))
            if asked := await self._record(reply):
                results, outcomes = await self.toolbox.answer(run, self._mode, asked)
                result.messages += results
                result.outcomes += outcomes
            if reply.pending or not asked:
                self._finish(reply)
                return
        await self._mode.either(run.end_early, run.aend_early)
        result.stop_reason = "stopped" if run.final_message else "max_steps"
        limit = f"I stopped at the limit of {max_steps} steps. The task may not be finished."
        await self._record(model.from_answer(None, Answer(run.final_message or limit)))

    def _finish(self, reply: ModelReply) -> None:
        result = self._result
        result.stop_reason = "complete" if reply.finish in ("confirmed", "read_ahead") else reply.finish
        if reply.over_limit:
            result.stop_reason = "spend_limit"
        elif reply.pending:
            if any(item.get("status") == "incomplete" for item in reply.pending):
                result.stop_reason = "refused" if reply.finish == "refused" else "truncated"
            elif not reply.ending.cut_off:
                result.stop_reason, result.pending = "needs_action", reply.pending
        elif reply.finish == "complete":
            result.parsed = self._model.parse(result.text)
        elif reply.finish == "truncated" and not reply.ending.stated:
            with contextlib.suppress(ValueError):  # some gateways never state an ending
                result.parsed = self._model.parse(result.text)

    async def _record(self, reply: ModelReply) -> list[Asked]:
        """Adds a reply to the result, and returns its tool calls."""
        result = self._result
        if reply.response is None:
            await self._model.show_text(reply.text)
        else:
            result.response = reply.response
            result.steps += 1
            result.usage += reply.usage
        asked = _sendable_calls(reply)
        result.messages += reply.items
        result.text, result.replayed = reply.text, reply.replayed
        result.replayed_steps += reply.replayed
        return asked


def _sendable_calls(reply: ModelReply) -> list[Asked]:
    """Repairs what some servers send but will not accept back: missing or equal ids, and broken JSON."""
    ids: list[str] = []
    for call in reply.calls:
        id_field = "call_id" if call.get("type", "").endswith("_call") else "id"
        if not call.get(id_field) or call[id_field] in ids:
            call[id_field] = new_call_id()
        ids.append(call[id_field])
    asked = asked_among(reply.calls, reply.ending)
    broken = {each.use.id for each in asked if isinstance(each.use.arguments, str)}
    for call, call_id in zip(reply.calls, ids, strict=True):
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
