"""One run of an agent, through which an adapter sends messages, model steps and tool calls."""

import dataclasses
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync
from governor_core.adapter.codec import ModelCodec
from governor_core.api import outside
from governor_core.chain.step import ModelName, Step
from governor_core.engine.turn_calls import TurnCalls
from governor_core.execution.observe import Observation
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import Reply, Tool, ToolCall
from governor_core.selection.exchanges import exchanges_in
from governor_core.selection.settings import Selection
from governor_core.stores.client.client import StoreScope
from governor_core.telemetry.events import logger
from governor_core.transcript import (
    Answer,
    Client,
    Message,
    ModelRequest,
    ToolOffer,
    Usage,
    new_call_id,
    own_call_id,
)

Request = TypeVar("Request")
Response = TypeVar("Response")


class Admitted(NamedTuple):
    """What the inbound pipeline decided about the new messages at the end of a transcript.

    Attributes:
        edits: The messages that must replace those at these indexes in the stored history.
        answer: The run's final answer, if a message was blocked.
        admission: The pipeline's `Admission` for the last message that it saw.
    """

    edits: dict[int, Message]
    answer: Answer | None = None
    admission: Any = None


class Run:
    """One turn of an agent in one session. `Binding.run` makes it.

    A tool's exception is not raised here. It comes back as `Outcome.error`, so that an adapter can
    give it to its framework together with the notice.
    """

    __slots__ = ("_blocked", "_engine", "_fix", "_inner", "_selection")

    def __init__(self, inner: TurnCalls, selection: Selection | None, fix: str) -> None:
        self._inner, self._engine, self._selection, self._fix = inner, inner._engine, selection, fix
        self._blocked: Answer | None = None

    @property
    def user(self) -> str | None:
        """The id of the run's user, or None."""
        return self._inner.caller.user

    @property
    def conversation(self) -> str:
        """The id of the run's session."""
        return self._inner.caller.session

    @property
    def final_message(self) -> str | None:
        """The text to show the user if the turn was stopped, and otherwise None."""
        return self._inner.final_message

    def admit(self, messages: Iterable[Message]) -> Admitted:
        """Sends the user's unanswered messages through the inbound pipeline.

        Pass the whole transcript. It is read only if there is a pipeline, so a lazy iterable costs nothing.
        If a message is blocked, `step` on this object gives the pipeline's answer and calls no model.
        """
        return run_sync(self._admit(BLOCKING, messages))

    async def aadmit(self, messages: Iterable[Message]) -> Admitted:
        """`admit` for async code."""
        return await self._admit(ASYNC, messages)

    def step(
        self,
        codec: ModelCodec[Request, Response],
        request: Request,
        send: Callable[[Request], Response],
        *,
        select: bool = True,
    ) -> Response:
        """Governs one model call. Returns `send(request)`, or a response that the governor gives instead.

        With `select=False`, the binding's selection does not apply to this call.
        """
        return run_sync(self._step(BLOCKING, codec, request, send, select))

    async def astep(
        self,
        codec: ModelCodec[Request, Response],
        request: Request,
        send: Callable[[Request], Awaitable[Response]],
        *,
        select: bool = True,
    ) -> Response:
        """`step` for async code."""
        return await self._step(ASYNC, codec, request, send, select)

    def call(self, call: ToolCall, step: object = None) -> Outcome[Any]:
        """Governs one tool call. Give the same `step` to all the calls of one model response."""
        self._check_coverage()
        return self._inner.call(call, step)

    async def acall(self, call: ToolCall, step: object = None) -> Outcome[Any]:
        """`call` for async code."""
        self._check_coverage()
        return await self._inner.acall(call, step)

    def call_many(self, calls: Sequence[ToolCall]) -> list[Outcome[Any]]:
        """Governs all the calls of one model response. Reads run together, and each write runs alone."""
        self._check_coverage()
        return run_sync(self._engine.call_many(BLOCKING, self._inner.caller, self._inner.turn, calls))

    async def acall_many(self, calls: Sequence[ToolCall]) -> list[Outcome[Any]]:
        """`call_many` for async code."""
        self._check_coverage()
        return await self._engine.call_many(ASYNC, self._inner.caller, self._inner.turn, calls)

    def observe(self, tool: Tool, args: Arguments) -> Observation | None:
        """Records a call that the framework runs itself. Returns None if another hook governs it.

        End the observation with `returned(result)`, `raised(error)` or `lost()`.
        """
        self._check_coverage()
        return self._engine.observe(self._inner.caller, tool, args)

    async def arecord(
        self, tool: Tool, args: Arguments, reply: Reply, *, paused_as: str | None = None
    ) -> None:
        """Records a call that the application answered itself, or with `Reply(ran=False)` denied.

        A write invalidates, and a once-only write that paused under the `ToolCall.id` `paused_as` is settled.
        """
        request = ToolCall(tool=tool, args=args, invoke=lambda: reply, id=paused_as)
        await outside.record(self._engine, ASYNC, self._inner.caller, request, reply)

    def count(self, model: ModelName, usage: Usage | None, seconds: float) -> None:
        """Counts a model call that the framework made outside `step`. No spend limit applies to it."""
        step = Step(
            BLOCKING, self._inner.caller, self._inner.turn, lambda: ModelRequest({}, ()), lambda _: Answer()
        )
        step.name_model = lambda: model
        run_sync(self._engine.capabilities.meter.record(step, usage, seconds))

    def confirmed(self, tools: Sequence[str]) -> Answer | None:
        """Returns the calls of these tools that the user has confirmed, for an adapter without `step`."""
        return run_sync(self._confirmed(BLOCKING, tools))

    async def aconfirmed(self, tools: Sequence[str]) -> Answer | None:
        """`confirmed` for async code."""
        return await self._confirmed(ASYNC, tools)

    def end_early(self) -> None:
        """Says that the adapter ends the run in the model's place, so nobody is asked about parked calls."""
        run_sync(self._end_early(BLOCKING))

    async def aend_early(self) -> None:
        """`end_early` for async code."""
        await self._end_early(ASYNC)

    def shape(self, request: ModelRequest) -> ModelRequest:
        """Applies notes, the context budget and `own_steps` to a request, for an adapter without `step`."""
        return run_sync(self._shape(BLOCKING, request))

    async def ashape(self, request: ModelRequest) -> ModelRequest:
        """`shape` for async code."""
        return await self._shape(ASYNC, request)

    def offer(
        self, selection: Selection, tools: Sequence[ToolOffer], questions: Sequence[str | Message]
    ) -> list[ToolOffer]:
        """Chooses the tools for the user's questions so far, for a framework that asks before its step.

        Give the model's messages among them, so that a reply such as "yes" is read with what it answers.
        """
        return run_sync(self._offer(BLOCKING, selection, tools, questions))

    async def aoffer(
        self, selection: Selection, tools: Sequence[ToolOffer], questions: Sequence[str | Message]
    ) -> list[ToolOffer]:
        """`offer` for async code."""
        return await self._offer(ASYNC, selection, tools, questions)

    def search(
        self, selection: Selection, tools: Sequence[ToolOffer], query: str
    ) -> list[tuple[ToolOffer, float]]:
        """Returns the tools that match a model's search, with their scores, best first."""
        offers = self._engine.capabilities.selector.offers
        return run_sync(offers.search(BLOCKING, self._inner.turn, selection, tools, query))

    async def asearch(
        self, selection: Selection, tools: Sequence[ToolOffer], query: str
    ) -> list[tuple[ToolOffer, float]]:
        """`search` for async code."""
        offers = self._engine.capabilities.selector.offers
        return await offers.search(ASYNC, self._inner.turn, selection, tools, query)

    async def _admit(self, runtime: Runtime, messages: Iterable[Message]) -> Admitted:
        self._engine.capabilities.coverage.saw("messages")
        inbound = self._engine.capabilities.inbound
        if inbound is None or not self._engine.acts:
            return Admitted({})
        conversation = self._engine.conversation(runtime, self._inner.caller, self._inner.turn)
        admitted = Admitted(*await inbound.messages.screen(conversation, list(messages)))
        self._blocked = admitted.answer
        return admitted

    async def _step(
        self,
        runtime: Runtime,
        codec: ModelCodec[Request, Response],
        request: Request,
        send: Callable[[Request], Any],
        select: bool,
    ) -> Response:
        self._engine.capabilities.coverage.saw("steps")
        self._check_coverage()
        if self._blocked is not None:
            return codec.from_answer(request, self._blocked)
        selection = self._selection if select else None
        has_stages = self._engine.step_chain(None).reads_answers
        change = codec.unseen_change(request) if has_stages else None
        unseen = self._report_unseen(change)

        def describe() -> ModelRequest:
            described = codec.describe(request)
            # Later code could add breakpoints beyond the limit, or send the request to another provider.
            client = Client(problem=f"{change[0]}. {change[1]}") if change else described.client or Client()
            return dataclasses.replace(described, unseen=unseen or described.unseen, client=client)

        def to_answer(response: Response) -> Answer:
            usage, cached = _usage_of(codec, request, response), codec.is_from_cache(response)
            if not has_stages and selection is None:  # nothing would read the translation
                return Answer(native=_Live(response), usage=usage, from_cache=cached)
            return dataclasses.replace(
                codec.to_answer(request, response), native=_Live(response), usage=usage, from_cache=cached
            )

        def ask(edited: ModelRequest | None) -> Any:
            response = send(request if edited is None else codec.apply_edits(request, edited))
            # A coroutine is passed on, for the blocking runtime to refuse.
            return response if inspect.iscoroutine(response) else to_answer(response)

        async def aask(edited: ModelRequest | None) -> Answer:
            return to_answer(await send(request if edited is None else codec.apply_edits(request, edited)))

        step = Step(
            runtime, self._inner.caller, self._inner.turn, describe, aask if runtime is ASYNC else ask
        )
        step.name_model = lambda: codec.model_of(request)
        step.continues_conversation = codec.continues_conversation
        step.can_reroute = type(codec).with_calls is not ModelCodec.with_calls
        if selection is not None and not self._engine.is_on(None):
            self._engine.capabilities.selector.remove_search_tools(step)
        answer = await self._engine.step(step, selection)
        if answer.native is not None:
            live: Response = answer.native.response
            return codec.with_calls(live, answer.calls) if step.rerouted else live
        kind = answer.own_kind
        calls = [
            use if use.id else dataclasses.replace(use, id=own_call_id(kind) if kind else new_call_id())
            for use in answer.calls
        ]
        return codec.from_answer(request, dataclasses.replace(answer, calls=tuple(calls)))

    def _check_coverage(self) -> None:
        if (coverage := self._engine.capabilities.coverage).missing and self._engine.is_on(None):
            coverage.check(self._fix)

    def _report_unseen(self, change: tuple[str, str] | None) -> str | None:
        """Warns of the capabilities that an unseen change turns off, and returns the reason to record."""
        if change is None:
            return None
        (cause, fix), context = change, self._engine.capabilities.context
        off = ["no answer is replayed"] if self._engine.capabilities.replay is not None else []
        may_point = context and (context.settings.repeats or context.settings.compact)
        off += ["no repeated result becomes a pointer"] if may_point else []
        if off:
            self._engine.services.warnings.once(
                f"{cause} and may change what the model is sent, so {' and '.join(off)}. {fix}"
            )
        return f"{cause}, and may change the request"

    async def _confirmed(self, runtime: Runtime, tools: Sequence[str]) -> Answer | None:
        inbound = self._engine.capabilities.inbound
        conversation = self._engine.conversation(runtime, self._inner.caller, self._inner.turn)
        return await inbound.steps.confirmed_calls(conversation, tools, parallel=True) if inbound else None

    async def _end_early(self, runtime: Runtime) -> None:
        if inbound := self._engine.capabilities.inbound:
            conversation = self._engine.conversation(runtime, self._inner.caller, self._inner.turn)
            await inbound.steps.drop_unasked(conversation)

    async def _shape(self, runtime: Runtime, request: ModelRequest) -> ModelRequest:
        step = Step(runtime, self._inner.caller, self._inner.turn, lambda: request, lambda edited: Answer())
        self._engine.capabilities.coverage.saw("requests")
        if (inbound := self._engine.capabilities.inbound) is not None and self._engine.acts:
            conversation = self._engine.conversation(runtime, self._inner.caller, self._inner.turn)
            if (
                noted := await inbound.steps.with_notes(conversation, request.messages)
            ) is not request.messages:
                step.edit(dataclasses.replace(request, messages=noted))
        if (context := self._engine.capabilities.context) is not None and self._engine.acts:
            await context.steps.shape(step)
        if own_steps := self._engine.capabilities.own_steps:
            own_steps.shape(step)
        return step.request

    async def _offer(
        self,
        runtime: Runtime,
        selection: Selection,
        tools: Sequence[ToolOffer],
        questions: Sequence[str | Message],
    ) -> list[ToolOffer]:
        if not self._engine.acts:
            return list(tools)
        if self._engine.capabilities.prompt_cache is not None and selection.fixed is not False:
            self._engine.services.warnings.once(
                "A retriever's list of tools grows, which breaks the prompt cache. Give the agent its tools "
                "and select= instead, or pass Selection(fixed=False)."
            )
        return await self._engine.capabilities.selector.offers.offer(
            StoreScope(runtime),
            self._inner.caller,
            self._inner.turn,
            selection,
            tools,
            exchanges_in(questions),
        )


def _usage_of(codec: ModelCodec[Request, Response], request: Request, response: Response) -> Usage | None:
    try:
        return codec.usage_of(request, response)
    except Exception:  # the model has answered, so the step goes on with its usage unknown
        logger.exception("an adapter could not read a response's usage")
        return None


class _Live(NamedTuple):
    """Marks a response as the model's own, whatever its value."""

    response: Any
