"""Agents that govern their tools and their model steps, alone or inside an `AgentWorkflow`."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.agent.workflow import (
    AgentInput,
    AgentOutput,
    AgentStream,
    BaseWorkflowAgent,
    FunctionAgent,
    ReActAgent,
    ToolCallResult,
)
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import BaseMemory
from llama_index.core.objects import ObjectRetriever
from llama_index.core.tools import AsyncBaseTool, BaseTool
from pydantic import Field

from governor_adapters.llamaindex import endings, runs, steps
from governor_adapters.llamaindex.downstream import changer_in
from governor_adapters.llamaindex.output import FINISHING, as_function
from governor_adapters.llamaindex.results import to_output, to_reply
from governor_adapters.llamaindex.runs import User
from governor_adapters.llamaindex.screening import screened
from governor_adapters.llamaindex.search import GovernedToolRetriever
from governor_adapters.llamaindex.wrapper import GovernedTool, govern_tools, wrap
from governor_core import Governor, Selection
from governor_core._adapting import (
    PAGER,
    Answer,
    Gateway,
    ModelRequest,
    Tool,
    ToolCall,
    own_tools,
    selection_from,
)


class _Tapped:
    """A `Context` that keeps the raw pieces of a streamed reply. Only the last is in the step's output."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self.raws: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    def write_event_to_stream(self, event: Any) -> None:
        if isinstance(event, AgentStream):
            self.raws.append(event.raw)
        self._ctx.write_event_to_stream(event)


class _GovernedRetriever(ObjectRetriever[Any]):
    def __init__(self, inner: ObjectRetriever[Any], gateway: Gateway) -> None:
        self._inner = inner
        self._gateway = gateway

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_inner"), name)

    def retrieve(self, str_or_query_bundle: Any) -> list[Any]:
        return [wrap(tool, self._gateway) for tool in self._inner.retrieve(str_or_query_bundle)]

    async def aretrieve(self, str_or_query_bundle: Any) -> list[Any]:
        return [wrap(tool, self._gateway) for tool in await self._inner.aretrieve(str_or_query_bundle)]


class _GovernedAgent(BaseWorkflowAgent):
    """Governs at the tool and in `take_step`, as an `AgentWorkflow` bypasses an agent's other methods."""

    gateway: Gateway = Field(exclude=True, repr=False)
    selection: Any = Field(exclude=True, repr=False)

    def __init__(
        self,
        *args: Any,
        governor: Governor,
        user: User = None,
        select: Selection | int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, gateway=Gateway(governor, user), selection=selection_from(select), **kwargs)
        if self.tools and self.tool_retriever is None:
            self.tools = list(govern_tools(self.tools, governor, user=user))
        if own := own_tools(governor):
            self.tools = [
                *(tool for tool in self.tools or () if wrap(tool, self.gateway).metadata.name != PAGER),
                *own,
            ]
        self._govern_tools()

    async def get_tools(self, input_str: str | None = None) -> Sequence[AsyncBaseTool]:
        self._govern_tools()
        return await super().get_tools(input_str)

    async def take_step(
        self, ctx: Any, llm_input: list[ChatMessage], tools: Sequence[AsyncBaseTool], memory: BaseMemory
    ) -> AgentOutput:
        self._govern_tools()
        take_step = super().take_step  # type: ignore[safe-super]
        stored = await runs.stored_in(ctx, self._notes_key())
        notes = list(stored.get(self._notes_key()) or [])
        cut_off: list[str] = []

        async def take(history: list[ChatMessage], offered: Sequence[AsyncBaseTool]) -> Answer:
            tapped = _Tapped(ctx)
            output = await take_step(tapped, history, offered, memory)
            log = endings.ReplyLog()
            for raw in tapped.raws:
                log.add(raw)
            log.add(output.raw, output.response)
            cut_off[:] = log.cut_off_among([call.tool_id for call in output.tool_calls])
            if not self.gateway.reads_answers(self.selection):
                return Answer(native=output)
            noted = await ctx.store.get(self._notes_key(), default=[])
            return steps.to_answer(output, tapped.raws, log, noted[-1] if noted else None)

        async def ask(edited: ModelRequest | None) -> Answer:
            if edited is None:
                return await take(llm_input, tools)
            # The agent reads its notes from the store, so edited ones stand there for this request.
            noted = {id(note) for note in notes}
            history = [steps.native(each) for each in edited.messages if id(each.native) not in noted]
            shown = [steps.native(each) for each in edited.messages if id(each.native) in noted]
            await ctx.store.set(self._notes_key(), list(shown))
            try:
                return await take(history, [each.native for each in edited.tools])
            finally:
                added = (await ctx.store.get(self._notes_key()))[len(shown) :]
                await ctx.store.set(self._notes_key(), [*notes, *added])

        run = await runs.run_at_step(self.gateway, ctx, stored)
        blocked = None
        if self.gateway.screens:
            llm_input, blocked = await screened(run, ctx, llm_input, memory)
            stored = await runs.stored_in(ctx)
        question = stored.get("user_msg_str")
        unseen = self._unseen_change()
        answer = blocked or await run.astep(
            lambda: steps.describe(self, [*llm_input, *notes], tools, question=question, unseen=unseen),
            ask,
            self.selection,
        )
        if answer.calls or getattr(answer.native, "tool_calls", None):
            await endings.note_cut_off(ctx, stored, cut_off)
        if isinstance(answer.native, AgentOutput):
            for call in answer.native.tool_calls:
                if call.tool_name == steps.HANDOFF.name and call.tool_id in cut_off and self.gateway.acts:
                    call.tool_kwargs = {}  # no wrapper can refuse a handoff, but without arguments it fails
            return answer.native
        shown = self._as_prompt(llm_input, notes, tools)
        ctx.write_event_to_stream(AgentInput(input=shown, current_agent_name=self.name))
        output, note = self._in_place_of_model(answer)
        await ctx.store.set(self._notes_key(), [*notes, note])
        if self.streaming:
            text = output.response.content or ""
            ctx.write_event_to_stream(
                AgentStream(
                    delta=text,
                    response=text,
                    tool_calls=output.tool_calls,
                    raw=output.raw,
                    current_agent_name=self.name,
                )
            )
        return output

    async def finalize(self, ctx: Any, output: AgentOutput, memory: BaseMemory) -> AgentOutput:
        if self.structured_output_fn is not None:
            run, _ = await runs.run_at_call(self.gateway, ctx, await runs.stored_in(ctx))
            tools = [tool for tool in self.tools or () if isinstance(tool, BaseTool)]
            mark = output.raw.get("toolgovernor") if isinstance(output.raw, dict) else None
            FINISHING.set(None if mark in ("blocked", "stopped") else (self, run, tools))
        return await super().finalize(ctx, output, memory)  # type: ignore[safe-super]

    async def handle_tool_call_results(
        self, ctx: Any, results: list[ToolCallResult], memory: BaseMemory
    ) -> None:
        for result in results:
            output = result.tool_output
            # The framework answers these itself, so no wrapper has seen them.
            if output.is_error and output.content.startswith(f"Tool {result.tool_name} not found."):
                await self._count(ctx, result, Tool(result.tool_name, exists=False))
            elif result.tool_name == steps.HANDOFF.name:
                await self._count(ctx, result, steps.HANDOFF)
        await super().handle_tool_call_results(ctx, results, memory)  # type: ignore[safe-super]

    async def _count(self, ctx: Any, result: ToolCallResult, tool: Tool) -> None:
        reply = to_reply(result.tool_output)
        stored = await runs.stored_in(ctx, endings.CUT_OFF_KEY)
        run, step = await runs.run_at_call(self.gateway, ctx, stored)
        cut_off = endings.is_cut_off(stored, result.tool_id)
        outcome = await run.acall(ToolCall(tool, result.tool_kwargs, lambda: reply, cut_off=cut_off), step)
        if outcome.native is not None or cut_off:
            result.tool_output = to_output(outcome, result.tool_name, result.tool_kwargs)

    def _unseen_change(self) -> str | None:
        """Why the model may be sent something other than what `take_step` sees, if it may."""
        changer = changer_in(self, _GovernedAgent) if self.gateway.reads_answers(None) else None
        if changer is None:
            return None
        cause = f"{changer} runs after the governor"
        self.gateway.warn_of_unseen_change(
            cause, "Change the request in a subclass's take_step, before it calls super().take_step."
        )
        return f"{cause}, and may change the request"

    def _govern_tools(self) -> None:
        """Called at each step too, since tools can be added to an agent at any time."""
        retriever = self.tool_retriever
        inner = [tool.gateway for tool in self.tools or () if isinstance(tool, GovernedTool)]
        inner += [retriever._shared.gateway] if isinstance(retriever, GovernedToolRetriever) else []
        if (gateway := runs.gateway_among(inner, self.gateway)) is not self.gateway:
            self.gateway = gateway
        # Nothing that a copy of this agent or another agent may share is changed in place.
        tools = [wrap(tool, gateway) for tool in self.tools or ()]
        if any(new is not old for new, old in zip(tools, self.tools or (), strict=True)):
            self.tools = list(tools)
        if isinstance(retriever, GovernedToolRetriever):
            self.tool_retriever = retriever._for_agent(gateway)
        elif isinstance(retriever, _GovernedRetriever) and retriever._gateway is not gateway:
            self.tool_retriever = _GovernedRetriever(retriever._inner, gateway)
        elif self.tool_retriever is not None and not isinstance(self.tool_retriever, _GovernedRetriever):
            self.tool_retriever = _GovernedRetriever(self.tool_retriever, self.gateway)
        if self.output_cls is not None and (self.gateway.replays or self.gateway.screens):
            self.structured_output_fn, self.output_cls = as_function(self.output_cls), None

    def _notes_key(self) -> str:
        raise NotImplementedError

    def _as_prompt(
        self, history: list[ChatMessage], notes: list[Any], tools: Sequence[BaseTool]
    ) -> list[ChatMessage]:
        raise NotImplementedError

    def _in_place_of_model(self, answer: Answer) -> tuple[AgentOutput, object]:
        """A step's output, and what the agent would have noted of it."""
        raise NotImplementedError


class GovernedFunctionAgent(_GovernedAgent, FunctionAgent):
    """A `FunctionAgent` whose tools are governed, and whose run ends when it is stuck in a loop.

    Args:
        governor: The governor.
        user: Whose run this is, or a function of the `Context`, plain or async, that says.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """

    def _notes_key(self) -> str:
        return self.scratchpad_key

    def _as_prompt(
        self, history: list[ChatMessage], notes: list[Any], tools: Sequence[BaseTool]
    ) -> list[ChatMessage]:
        return [*history, *notes]

    def _in_place_of_model(self, answer: Answer) -> tuple[AgentOutput, object]:
        output = steps.to_output(answer, self.name)
        return output, output.response


class GovernedReActAgent(_GovernedAgent, ReActAgent):
    """A `ReActAgent` whose tools are governed, and whose run ends when it is stuck in a loop.

    Args:
        governor: The governor.
        user: Whose run this is, or a function of the `Context`, plain or async, that says.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """

    def _notes_key(self) -> str:
        return self.reasoning_key

    def _as_prompt(
        self, history: list[ChatMessage], notes: list[Any], tools: Sequence[BaseTool]
    ) -> list[ChatMessage]:
        return self.formatter.format(tools, history[history[0].role == "system" :], notes)

    def _in_place_of_model(self, answer: Answer) -> tuple[AgentOutput, object]:
        output = steps.to_output(steps.in_react_form(answer), self.name)
        return output, self.output_parser.parse(output.response.content or "")
