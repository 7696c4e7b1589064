"""Sends the tool calls of one run through the governor."""

import contextlib
import itertools
from dataclasses import dataclass
from typing import Any

from pydantic_ai import ApprovalRequired, CallDeferred, RunContext
from pydantic_ai import messages as pai
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from governor_adapters._threads import to_its_end
from governor_adapters.pydantic_ai import _compat, messages, tools
from governor_core import Injected
from governor_core.adapter import Reply, Run, Tool, ToolCall, render


class Calls:
    """`paused` has the ids of the calls that have paused, and have not come back to the governor."""

    def __init__(self, run: Run, ask_approval: bool) -> None:
        self.run, self._ask_approval = run, ask_approval
        self.paused: set[str | None] = set()
        self.tools: dict[str, tuple[AbstractToolset[Any], ToolsetTool[Any]]] = {}

    def tool_of(self, definition: ToolDefinition) -> Tool:
        found = self.tools.get(definition.name)
        return tools.describe(*found) if found else tools.describe_other(definition)

    async def call(self, ctx: RunContext[Any], call: ToolCall) -> Any:
        async def ask_user() -> Any:
            self.paused.add(ctx.tool_call_id)
            return "asked"

        asking = _last_response(ctx.messages)
        call.id, call.parts_of = _id(ctx, ctx.tool_call_id), tools.files_in
        call.cut_off = asking is not None and ctx.tool_call_id in messages.cut_off_ids(asking)
        call.ask_user = ask_user if self._ask_approval and not ctx.tool_call_approved else None
        call.is_approved = lambda: ctx.tool_call_approved
        # Copies of one history share a conversation id, and only `deps` may tell their users apart.
        call.injected, call.run = Injected(context=ctx), None if self.run.user else ctx.run_id
        self.paused.discard(ctx.tool_call_id)
        outcome = await self.run.acall(call, (ctx.run_id, ctx.run_step))
        if ctx.tool_call_id in self.paused:
            raise ApprovalRequired
        if isinstance(outcome.error, ApprovalRequired | CallDeferred):
            self.paused.add(ctx.tool_call_id)
        return tools.to_result(outcome)

    async def call_unseen(self, ctx: RunContext[Any], tool: ToolDefinition, args: Any, handler: Any) -> Any:
        """Governs a tool that another capability adds around our toolset, as it may be a write."""

        def described(args: Any) -> ToolCall:
            async def invoke() -> Reply:
                return tools.to_reply(await handler(args), "other capabilities may have changed the result")

            return ToolCall(tool=tools.describe_other(tool), args=args, invoke=invoke, with_args=described)

        return await self.call(ctx, described(args))

    async def record_other_results(self, ctx: RunContext[Any]) -> None:
        """Tells the governor of the last step's calls that were answered without a tool."""
        asking, is_ours = _last_response(ctx.messages), ctx.run_step > 1
        after = itertools.takewhile(lambda each: each is not asking, reversed(ctx.messages))
        results = {
            p.tool_call_id: p for each in after for p in each.parts if isinstance(p, pai.ToolReturnPart)
        }
        for asked in asking.tool_calls if asking else ():
            result, found = results.get(asked.tool_call_id), self.tools.get(asked.tool_name)
            if result and found:
                is_external = found[1].tool_def.kind == "external"
                if asked.tool_call_id in self.paused or (is_external and is_ours):
                    await self._record(
                        *found, asked, result, None if is_external else _id(ctx, asked.tool_call_id)
                    )
            elif (
                result
                and is_ours
                and asked.tool_name not in ((ctx.tool_manager and ctx.tool_manager.tools) or ())
            ):
                await self._count_missing(ctx, result)
        self.paused.clear()

    async def _record(
        self,
        toolset: Any,
        tool: Any,
        asked: pai.ToolCallPart,
        result: pai.ToolReturnPart,
        paused_as: str | None,
    ) -> None:
        args: Any = asked.args_as_dict()
        with contextlib.suppress(Exception):
            args = tools.as_written(tool, tool.args_validator.validate_python(args))
        reply = Reply(
            value=result.content, failed=result.outcome != "success", ran=result.outcome != "denied"
        )
        await self.run.arecord(tools.describe(toolset, tool), args, reply, paused_as=paused_as)

    async def _count_missing(self, ctx: RunContext[Any], result: pai.ToolReturnPart) -> None:
        reply = Reply(value=result.content, failed=True, ran=False, missing=True)
        call = ToolCall(tool=Tool(result.tool_name, exists=False), args={}, invoke=lambda: reply)
        result.content = render(await self.run.acall(call, (ctx.run_id, ctx.run_step - 1))).content(
            result.content
        )


@dataclass
class GovernedToolset(WrapperToolset[Any]):
    calls: Calls

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        found = await self.wrapped.get_tools(ctx)
        # Earlier tools stay, since a paused call's result may come after its tool is withdrawn.
        self.calls.tools |= {name: (self.wrapped, tool) for name, tool in found.items()}
        return found

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        return await self.calls.call(ctx, self._describe(name, tool_args, ctx, tool))

    def _describe(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> ToolCall:
        function, written = _compat.function_schema_of(tool), tools.as_written(tool, tool_args)

        def with_args(other: dict[str, Any]) -> ToolCall:
            validated = other if written is tool_args else tool.args_validator.validate_python(other)
            return self._describe(name, validated, ctx, tool)

        async def invoke(tool: ToolsetTool[Any] = tool) -> Reply:
            running = self.wrapped.call_tool(name, tool_args, ctx, tool)
            result = await (running if function is None or function.is_async else to_its_end(running))
            return tools.to_reply(result, "it needed approval" if ctx.tool_call_approved else None)

        call = ToolCall(
            tool=tools.describe(self.wrapped, tool),
            args=written,
            with_args=with_args,
            invoke=invoke,
            converted=lambda: tool_args,
        )
        if function is not None:
            call.function = function.function
            call.with_function = lambda other: invoke(_compat.with_function(tool, other))
        return call


def _last_response(history: list[pai.ModelMessage]) -> pai.ModelResponse | None:
    return next((each for each in reversed(history) if isinstance(each, pai.ModelResponse)), None)


def _id(ctx: RunContext[Any], call_id: str | None) -> str:
    """An id that survives a pause, and differs between conversations."""
    return f"{ctx.conversation_id} {call_id}"
