"""Governs the user's messages, the model requests and the tool calls of a pydantic-ai agent."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pydantic_ai import CallToolsNode, RunContext, UserError, UserPromptNode
from pydantic_ai import messages as pai
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.models import Model
from pydantic_ai.result import FinalResult
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset
from pydantic_graph import End

from governor_adapters._shared import Name
from governor_adapters.pydantic_ai import messages
from governor_adapters.pydantic_ai.calls import Calls, GovernedToolset
from governor_adapters.pydantic_ai.model import GovernedModel
from governor_adapters.pydantic_ai.steps import Codec
from governor_core import Governor, Selection
from governor_core.adapter import Binding, Reply, Tool


class GovernorCapability(AbstractCapability[Any]):
    """Governs an agent's messages, model requests and tool calls. Its place in the list does not matter.

    Args:
        user: The user's id, or a function of the `RunContext` that returns it, such as
            `lambda ctx: ctx.deps.customer_id`. By default it is the run's `user_id`.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
        ask_approval: Makes a `Write(confirm=True)` pause the run for pydantic-ai's approval, instead of
            having the model ask the user.
    """

    _ctx: RunContext[Any]

    def __init__(
        self,
        governor: Governor,
        *,
        user: Name | Callable[[RunContext[Any]], Any] | None = None,
        select: Selection | int | None = None,
        ask_approval: bool = False,
    ) -> None:
        self._binding = Binding(governor, user=user, select=select, sees=("messages", "steps", "calls"))
        builtin: list[Any] = self._binding.builtin_tools
        self._builtin = FunctionToolset[Any](builtin) if builtin else None
        self._ask_approval = ask_approval
        self._unregistered = [True]  # shared with the copy that each run gets
        self._own_calls: Calls | None = None
        self._model: GovernedModel | None = None

    @classmethod
    def get_serialization_name(cls) -> None:
        return None  # a governor cannot be written in an agent's spec

    def get_ordering(self) -> CapabilityOrdering:
        # So other capabilities' checks run for a hit too, and their changes are in every key.
        return CapabilityOrdering(position="innermost")

    def get_toolset(self) -> AbstractToolset[Any] | None:
        return self._builtin

    async def for_run(self, ctx: RunContext[Any]) -> "GovernorCapability":
        binding, question = self._binding, ctx.run_id
        if ctx.prompt is None:
            question = next((m.run_id for m in reversed(ctx.messages) if _is_question(m)), None) or question
        run = binding.run(
            conversation=ctx.conversation_id,
            user=ctx.user_id if binding.user is None else await binding.afind_user(ctx),
            turn=ctx.run_id,
            question=question,
            resumed=question != ctx.run_id,
            named_by="application" if ctx.messages else "framework",
        )
        own = copy.copy(self)
        own._own_calls, own._ctx = Calls(run, self._ask_approval), ctx
        return own

    @property
    def _calls(self) -> Calls:
        if self._own_calls is None:
            raise UserError("GovernorCapability works only within an agent's run, in the run's own process")
        return self._own_calls

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return GovernedToolset(toolset, self._calls)

    def get_wrapper_model(self, model: Model) -> Model:
        codec = Codec(model, self._ctx, self._calls.tool_of, self._binding.warn)
        self._model = GovernedModel(model, self._calls.run, codec)
        return self._model

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if not isinstance(node, UserPromptNode):
            return node
        ours = [each for each in ctx.capabilities.values() if isinstance(each, GovernorCapability)]
        if sum(each._binding.governor is self._binding.governor for each in ours) > 1:
            raise UserError("this run has two GovernorCapability objects for one governor; give it only one")
        if (results := node.deferred_tool_results) is not None:
            self._calls.paused.update(results.calls, results.approvals)
        return await self._screened(ctx.messages, node) if self._binding.screens else node

    async def _screened(self, history: list[pai.ModelMessage], node: Any) -> Any:
        """A user's message is the run's prompt, or comes at the end of its history, as from a web client."""
        asking: Any = (
            [] if node.user_prompt is None else [pai.ModelRequest([pai.UserPromptPart(node.user_prompt)])]
        )
        earlier = history if node.deferred_tool_results is None else []
        if not asking and not (earlier and isinstance(earlier[-1], pai.ModelRequest)):
            return node
        admitted = await self._calls.run.aadmit(messages.to_neutral([*earlier, *asking]))
        edits = {id(each.native[1]): messages.to_part(each) for each in admitted.edits.values()}
        for holder in (history, asking):
            for at, each in enumerate(holder):
                if any(id(part) in edits for part in each.parts):
                    holder[at] = replace(each, parts=[edits.get(id(part), part) for part in each.parts])
        return replace(node, user_prompt=asking[0].parts[0].content) if asking else node

    async def wrap_node_run(self, ctx: RunContext[Any], *, node: Any, handler: Any) -> Any:
        """A dropped message gets an empty answer, which pydantic-ai would ask for again."""
        said = node.model_response if isinstance(node, CallToolsNode) else None
        if said and not said.text and (said.metadata or {}).get("toolgovernor") == "blocked":
            return End(FinalResult(""))
        return await handler(node)

    async def wrap_model_request(self, ctx: RunContext[Any], *, request_context: Any, handler: Any) -> Any:
        self._ctx = ctx
        if self._unregistered:
            self._unregistered.clear()
            offered = request_context.model_request_parameters.function_tools
            self._binding.register(map(self._calls.tool_of, offered))
        await self._calls.record_other_results(ctx)
        return await handler(request_context)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: Any, response: pai.ModelResponse
    ) -> pai.ModelResponse:
        for name, args in _hosted_calls(response):
            await self._calls.run.arecord(Tool(name), args, Reply(value=None))
        return self._model.with_rerouted_calls(response) if self._model else response

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: Any, tool_def: ToolDefinition, args: Any, handler: Any
    ) -> Any:
        if tool_def.name in self._calls.tools or tool_def.tool_kind is not None:
            return await handler(args)
        return await self._calls.call_unseen(ctx, tool_def, args, handler)


def _hosted_calls(response: pai.ModelResponse) -> Iterator[tuple[str, dict[str, Any]]]:
    """The calls that the provider made to an `MCPServerTool`, any of which may have been a write."""
    for part in response.parts:
        if isinstance(part, pai.NativeToolCallPart) and part.tool_name.startswith("mcp_server"):
            asked = part.args_as_dict()
            if asked.get("action") != "list_tools":
                args = asked.get("tool_args")
                yield str(asked.get("tool_name", part.tool_name)), args if isinstance(args, dict) else {}


def _is_question(message: pai.ModelMessage) -> bool:
    kinds = {part.part_kind for part in message.parts}
    return "user-prompt" in kinds and "tool-return" not in kinds
