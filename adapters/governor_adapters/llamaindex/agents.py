"""Agents that govern their tools and their model steps, alone or inside an `AgentWorkflow`."""

import time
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

from governor_adapters.llamaindex import caching, endings, runs, steps
from governor_adapters.llamaindex.output import FINISHING, as_function
from governor_adapters.llamaindex.results import to_output, to_reply
from governor_adapters.llamaindex.runs import User
from governor_adapters.llamaindex.screening import screened
from governor_adapters.llamaindex.search import GovernedToolRetriever
from governor_adapters.llamaindex.wrapper import GovernedTool, govern_tools, wrap
from governor_core import Governor, Selection
from governor_core.adapter import Binding, Tool, ToolCall


class _RecordingContext:
    """A `Context` that keeps the raw chunks of a streamed reply. The step's output has only the last."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self.chunks: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    def write_event_to_stream(self, event: Any) -> None:
        if isinstance(event, AgentStream):
            self.chunks.append(event.raw)
        self._ctx.write_event_to_stream(event)


class _GovernedRetriever(ObjectRetriever[Any]):
    def __init__(self, inner: ObjectRetriever[Any], binding: Binding) -> None:
        self._inner = inner
        self._binding = binding

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_inner"), name)

    def retrieve(self, str_or_query_bundle: Any) -> list[Any]:
        return [wrap(tool, self._binding) for tool in self._inner.retrieve(str_or_query_bundle)]

    async def aretrieve(self, str_or_query_bundle: Any) -> list[Any]:
        return [wrap(tool, self._binding) for tool in await self._inner.aretrieve(str_or_query_bundle)]


class _GovernedAgent(BaseWorkflowAgent):
    """Governs at the tool and in `take_step`, as an `AgentWorkflow` bypasses an agent's other methods."""

    binding: Binding = Field(exclude=True, repr=False)

    def __init__(
        self,
        *args: Any,
        governor: Governor,
        user: User = None,
        select: Selection | int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            *args,
            binding=Binding(governor, user=user, select=select, sees=("messages", "steps", "calls")),
            **kwargs,
        )
        if self.tools and self.tool_retriever is None:
            self.tools = list(govern_tools(self.tools, governor, user=user))
        if builtin := self.binding.builtin_tools:
            names = {function.__name__ for function in builtin}
            others = [
                tool for tool in self.tools or () if wrap(tool, self.binding).metadata.name not in names
            ]
            self.tools = [*others, *builtin]
        self._govern_tools()

    @property
    def gateway(self) -> Binding:
        """Another name for `binding`, which has the agent's `governor` and `user`."""
        return self.binding

    @property
    def selection(self) -> Selection | None:
        """The `select` option, as a `Selection`."""
        return self.binding.selection

    async def get_tools(self, input_str: str | None = None) -> Sequence[AsyncBaseTool]:
        self._govern_tools()
        return await super().get_tools(input_str)

    async def take_step(
        self, ctx: Any, llm_input: list[ChatMessage], tools: Sequence[AsyncBaseTool], memory: BaseMemory
    ) -> AgentOutput:
        self._govern_tools()
        key = self._notes_key()
        stored = await runs.stored_in(ctx, key)
        notes = list(stored.get(key) or [])

        async def call_model(prompt: steps.Prompt) -> steps.Response:
            recording, log = _RecordingContext(ctx), endings.ReplyLog()
            agent = self
            if notes and not prompt.notes and getattr(self, "initial_tool_choice", None):
                # The turn's steps are attached to the question, so the agent would take this for its first.
                agent = self.model_copy(update={"initial_tool_choice": None})
            if prompt.cache is not None:  # on a copy, since other runs share this agent
                llm = caching.CachingLLM(self.llm, prompt.cache, [*prompt.history, *prompt.notes])
                agent = agent.model_copy(update={"llm": llm})
            take_step = super(_GovernedAgent, agent).take_step  # type: ignore[safe-super]
            output = await take_step(recording, prompt.history, prompt.tools, memory)
            for chunk in recording.chunks:
                log.add(chunk)
            log.add(output.raw, output.response)
            noted = await ctx.store.get(key, default=[]) if isinstance(self, ReActAgent) else []
            return steps.Response(output, log, noted[-1] if noted else None, recording.chunks)

        async def send(prompt: steps.Prompt) -> steps.Response:
            prompt = steps.with_names_as_ids(prompt)
            if prompt.notes is notes:
                return await call_model(prompt)
            # The agent reads its notes from the store, so the edited ones are put there for this request.
            await ctx.store.set(key, list(prompt.notes))
            try:
                return await call_model(prompt)
            finally:
                added = (await ctx.store.get(key))[len(prompt.notes) :]
                await ctx.store.set(key, [*notes, *added])

        run, blocked = await runs.run_at_step(self.binding, ctx, stored), None
        if self.binding.screens:
            llm_input, blocked = await screened(run, ctx, llm_input, memory)
            stored = await runs.stored_in(ctx)
        prompt = steps.Prompt(llm_input, notes, tools)
        codec = steps.Codec(self, _GovernedAgent, stored.get("user_msg_str"))
        output, log, *_ = (
            codec.from_answer(prompt, blocked) if blocked else await run.astep(codec, prompt, send)
        )
        if output.tool_calls:
            cut_off = log.cut_off_among([call.tool_id for call in output.tool_calls]) if log else []
            await endings.note_cut_off(ctx, stored, cut_off)
            for call in output.tool_calls:
                if (
                    call.tool_name == steps.HANDOFF.name
                    and call.tool_id in cut_off
                    and self.binding.is_active
                ):
                    call.tool_kwargs = {}  # no wrapper can refuse a handoff, but without arguments it fails
        if log is None:
            await self._publish(ctx, prompt, output)
        return output

    async def _publish(self, ctx: Any, prompt: steps.Prompt, output: AgentOutput) -> None:
        """Writes the events and the note that the agent would have written for the model's own reply."""
        history, notes, tools, _ = prompt
        text = output.response.content or ""
        shown = [*history, *notes]
        note: object = output.response
        if isinstance(self, ReActAgent):
            shown = self.formatter.format(tools, history[history[0].role == "system" :], notes)
            note = self.output_parser.parse(text)
        ctx.write_event_to_stream(AgentInput(input=shown, current_agent_name=self.name))
        await ctx.store.set(self._notes_key(), [*notes, note])
        if self.streaming:
            ctx.write_event_to_stream(
                AgentStream(
                    delta=text,
                    response=text,
                    tool_calls=output.tool_calls,
                    raw=output.raw,
                    current_agent_name=self.name,
                )
            )

    async def finalize(self, ctx: Any, output: AgentOutput, memory: BaseMemory) -> AgentOutput:
        if self.structured_output_fn is not None:
            run, _ = await runs.run_at_call(self.binding, ctx, await runs.stored_in(ctx))
            tools = [tool for tool in self.tools or () if isinstance(tool, BaseTool)]
            mark = output.raw.get("toolgovernor") if isinstance(output.raw, dict) else None
            FINISHING.set(None if mark in ("blocked", "stopped", "spend_limit") else (self, run, tools))
        finished = await super().finalize(ctx, output, memory)  # type: ignore[safe-super]
        if self.output_cls is not None:  # the framework is about to call the model itself
            run, _ = await runs.run_at_call(self.binding, ctx, await runs.stored_in(ctx))
            model, began = steps.model_of(self), time.monotonic()
            endings.on_next_response(
                lambda response: run.count(model, steps.usage_in([response.raw]), time.monotonic() - began)
            )
        return finished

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
        run, step = await runs.run_at_call(self.binding, ctx, stored)
        cut_off = endings.is_cut_off(stored, result.tool_id)
        call = ToolCall(tool=tool, args=result.tool_kwargs, invoke=lambda: reply, cut_off=cut_off)
        outcome = await run.acall(call, step)
        if outcome.native is not None or cut_off:
            result.tool_output = to_output(outcome, result.tool_name, result.tool_kwargs)

    def _govern_tools(self) -> None:
        """Wraps the agent's tools. It runs at each step, since tools can be added at any time."""
        retriever = self.tool_retriever
        inner = [tool.binding for tool in self.tools or () if isinstance(tool, GovernedTool)]
        inner += [retriever._shared.binding] if isinstance(retriever, GovernedToolRetriever) else []
        if (binding := self.binding.borrow_user(inner)) is not self.binding:
            self.binding = binding
        # Nothing that a copy of this agent or another agent may share is changed in place.
        tools = [wrap(tool, binding) for tool in self.tools or ()]
        if any(new is not old for new, old in zip(tools, self.tools or (), strict=True)):
            self.tools = list(tools)
        if isinstance(retriever, GovernedToolRetriever):
            self.tool_retriever = retriever._for_agent(binding)
        elif isinstance(retriever, _GovernedRetriever):
            if retriever._binding is not binding:
                self.tool_retriever = _GovernedRetriever(retriever._inner, binding)
        elif retriever is not None:
            self.tool_retriever = _GovernedRetriever(retriever, binding)
        if self.output_cls is not None and (binding.replays or binding.screens or binding.limits_spend):
            self.structured_output_fn, self.output_cls = as_function(self.output_cls), None

    def _notes_key(self) -> str:
        key: str = self.reasoning_key if isinstance(self, ReActAgent) else self.scratchpad_key  # type: ignore[attr-defined]
        return key


class GovernedFunctionAgent(_GovernedAgent, FunctionAgent):
    """A `FunctionAgent` whose tools are governed, and whose run ends when it is stuck in a loop.

    Args:
        governor: The governor.
        user: The user's id, or a function of the `Context`, plain or async, that returns it.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """


class GovernedReActAgent(_GovernedAgent, ReActAgent):
    """A `ReActAgent` whose tools are governed, and whose run ends when it is stuck in a loop.

    Args:
        governor: The governor.
        user: The user's id, or a function of the `Context`, plain or async, that returns it.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """
