"""Governs the calls of function tools, which include those of MCP servers and agents."""

import asyncio
import contextlib
import copy
import json
import weakref
from typing import Any

from agents import Agent, FunctionTool, Handoff, ModelBehaviorError, RunConfig
from agents.function_schema import FuncSchema, function_schema
from agents.tool_context import ToolContext

from governor_adapters._openai_format.wire import error_reply
from governor_adapters._shared import PLAIN, as_converted, is_async
from governor_adapters._threads import to_its_end
from governor_adapters.openai_agents import _compat, runs
from governor_core import Injected, Outcome, ToolTimeout
from governor_core.adapter import Binding, Ending, Rendered, Reply, Run, Tool, ToolCall, render
from governor_core.transcript import ToolUse

# Making one takes milliseconds, and an application may call `govern_agent` for each request.
_schemas: weakref.WeakKeyDictionary[Any, FuncSchema] = weakref.WeakKeyDictionary()


class _Paused(Exception):
    """An agent that is a tool waits for approval. The argument is what its tool returned."""


class Tools:
    """Makes the governed copies of tools."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._described: dict[str, Tool] = {}

    def governed(self, tool: Any) -> Any:
        if not isinstance(tool, FunctionTool) or getattr(tool, "governed_by", None) is self._binding:
            return tool
        governed = _GovernedTool(self._binding, tool)
        # The SDK makes an MCP server's tools anew at each step, and the core keeps its work by description.
        if (known := self._described.get(tool.qualified_name)) == governed.description:
            governed.description = known
        self._described[tool.qualified_name] = governed.description
        return governed.tool


def description_of(tool: Any) -> Tool:
    """Describes one of an agent's tools or handoffs."""
    if isinstance(tool, Agent | Handoff):
        return Tool(
            Handoff.default_tool_name(tool) if isinstance(tool, Agent) else tool.tool_name, pinned=True
        )
    return getattr(tool, "governed_as", None) or Tool(tool.name)


def missing_tool(name: str, binding: Binding, config: RunConfig) -> FunctionTool:
    """Stands in for a tool that the model made up, so that a loop of such calls is noticed."""

    async def invoke(context: ToolContext[Any], arguments: str) -> Reply:
        text = await _compat.not_found_message(context, config)
        return Reply(value=text, failed=True, ran=False, missing=True)

    governed = _GovernedTool(binding, FunctionTool(name, "", {}, invoke, strict_json_schema=False))
    governed.description = Tool(name, exists=False)
    return governed.tool


class _GovernedTool:
    def __init__(self, binding: Binding, original: FunctionTool) -> None:
        self._binding = binding
        self._function = getattr(original, "__wrapped__", None)
        self._schema = _schema_of(original)
        self._invoker = _compat.Invoker(original, self._call).__agents_bind_function_tool__(original)
        mcp = _compat.mcp_source(original)
        self._server: Any = mcp[0] if mcp else None
        parameters = self._schema.signature.parameters.values() if self._schema else ()
        injects = not self._schema or self._schema.takes_context  # a handler of unknown form gets the context
        if mcp:
            injects = mcp[0].tool_meta_resolver is not None
            _compat.watch_mcp_results(self._server)
        self.description = Tool.describe(
            original.qualified_name,
            original.params_json_schema,
            function=list(mcp) if mcp else self._function or original.on_invoke_tool,
            format="openai-agents",
            defaults={each.name: each.default for each in parameters if type(each.default) in PLAIN},
            injects=injects,
            server=mcp[0].name if mcp else None,
            read_only_hint=getattr(original.mcp_annotations, "read_only_hint", None) is True,
            pauses=(_Paused,),
        )
        self.tool = copy.copy(original)
        vars(self.tool).update(
            on_invoke_tool=self._invoker, governed_as=self.description, governed_by=binding
        )

    async def _call(self, context: ToolContext[Any], text: str) -> Any:
        step = runs.current_step()
        if step and step.context.usage is context.usage and step.binding.governor is self._binding.governor:
            run: Run = step.run
        else:  # the tool was given to an agent that is not governed
            step, run = None, self._binding.current_run(user=await self._binding.afind_user(context))
        call = self._describe_call(context, text)
        if step and context.tool_call_id in step.turn.cut_off:
            call.cut_off, call.invoke = True, _refuse_cut_call
        if (
            step and step.runner.paused_at
        ):  # so a person was asked about this call, and not only about its tool
            call.is_approved = lambda: (
                context.is_tool_approved(self.description.name, context.tool_call_id) is True
            )
        return await self._output(context, text, await run.acall(call, step and step.id))

    def _describe_call(self, context: ToolContext[Any], text: str) -> ToolCall:
        given = ToolUse.parsed("", text, "").arguments
        args = {"unparsed": given} if isinstance(given, str) else dict(given)
        checked = self._checked(args)
        is_invalid = isinstance(given, str) or (self._schema is not None and checked is None)
        if checked is not None and checked.keys() == self.description.parameters:  # not so with an alias
            args = as_converted(args, checked)

        async def with_function(other: Any) -> Reply:
            return self._reply(context, await other(**checked or {}))

        return ToolCall(
            tool=self.description,
            args=args,
            invoke=lambda: self._invoke(context, text),
            injected=Injected(context=context) if self.description.injects else None,
            never_ran=lambda error: is_invalid and isinstance(error, ModelBehaviorError),
            id=context.tool_call_id,
            function=self._function,
            converted=lambda: checked or {},
            with_function=None if checked is None else with_function,
            with_args=lambda other: self._describe_call(_compat.unprepared(context), json.dumps(other)),
            parts_of=lambda outcome: Rendered.parts_in_list(outcome) if _is_blocks(outcome) else [],
        )

    def _checked(self, args: dict[str, Any]) -> dict[str, Any] | None:
        """The arguments as the function would get them, or None if they are wrong or that is unknown."""
        try:
            return dict(self._schema.params_pydantic_model(**args)) if self._schema else None
        except Exception:
            return None

    async def _invoke(self, context: ToolContext[Any], text: str) -> Reply:
        results: list[Any] = []
        token = _compat.mcp_results.set(results)
        task = asyncio.ensure_future(self._invoker.run(context, text))
        _compat.mcp_results.reset(token)
        in_thread = self._function is not None and not is_async(self._function)
        value = await (to_its_end(task) if in_thread else task)
        if _compat.waits_for_approval(context):
            raise _Paused(value)
        reply = value if isinstance(value, Reply) else self._reply(context, value)
        if self._server is not None and results:
            reply.failed, reply.rendered = results[-1].is_error, True
            structured = results[-1].structured_content
            reply.data = (
                None if isinstance(structured, dict) and structured.keys() == {"result"} else structured
            )
        return reply

    def _reply(self, context: ToolContext[Any], value: Any) -> Reply:
        shown = _compat.shown_output(self.tool, context, value)
        extra = {"custom": _compat.custom_data(context), "blocks": isinstance(shown, list)}
        if not extra["blocks"]:
            return Reply(value=value, shown=shown, extra=extra, native=value)
        is_text = len(shown) == 1 and shown[0]["type"] == "input_text"
        return Reply(value=shown[0]["text"] if is_text else shown, extra=extra, native=value)

    async def _output(self, context: ToolContext[Any], text: str, outcome: Outcome[Any]) -> Any:
        shown, error = render(outcome), outcome.error
        if isinstance(error, _Paused):
            return error.args[0]
        if error is not None:
            value = (
                f"Error: {error}"
                if isinstance(error, ToolTimeout)
                else await self._invoker.handle(context, text, error)
            )
        elif shown.source == "value":
            value = _as_tool_output(outcome.value) if _is_blocks(outcome) else outcome.value
            _compat.set_custom_data(
                context, outcome.extra.get("custom") if isinstance(outcome.extra, dict) else None
            )
        else:
            value = outcome.native if shown.source == "native" else ""
        if shown.changes_content or shown.source == "none" or isinstance(error, ToolTimeout):
            _compat.skip_output_schema(context)
            content = shown.content(
                value if isinstance(value, str) else _compat.shown_output(self.tool, context, value),
                "input_text",
            )
            return content if isinstance(content, str) else _as_tool_output(content)
        return value


async def _refuse_cut_call() -> Reply:
    """Is used in shadow mode, in which the governor itself refuses nothing."""
    return error_reply(Ending.NOTICE)


def _schema_of(tool: FunctionTool) -> FuncSchema | None:
    if (function := getattr(tool, "__wrapped__", None)) is None:
        return None
    if tool.on_invoke_tool not in _schemas:
        with contextlib.suppress(Exception):  # the SDK takes some callable objects that this does not
            _schemas[tool.on_invoke_tool] = function_schema(
                function, name_override=tool.name, use_docstring_info=False, strict_json_schema=False
            )
    return _schemas.get(tool.on_invoke_tool)


def _is_blocks(outcome: Outcome[Any]) -> bool:
    return isinstance(outcome.extra, dict) and outcome.extra.get("blocks") is True


def _as_tool_output(content: str | list[dict[str, Any]]) -> Any:
    """Converts the API's content blocks to those that a tool returns."""
    if isinstance(content, str):
        return {"type": "text", "text": content}
    return [{**block, "type": block["type"].removeprefix("input_")} for block in content]
