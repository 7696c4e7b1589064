"""`GovernorMiddleware`, which sends each `tools/call` through a governor."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextvars import ContextVar
from typing import Any

import anyio
from fastmcp import Context, FastMCP
from fastmcp.exceptions import FastMCPError, ToolError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import FunctionTool, ToolResult
from fastmcp.tools import Tool as ServerTool
from fastmcp.utilities.versions import VersionSpec
from mcp import MCPError
from mcp.types import CallToolRequestParams, ListToolsRequest

from governor_adapters._shared import Name
from governor_adapters.fastmcp import _compat, callers, translate
from governor_core import Governor, Injected, ToolTimeout, Write
from governor_core.adapter import Reply, Run, Tool, ToolCall, render
from governor_core.adapter.mcp import IdleTurns, McpCall, server_binding

_MAX_DESCRIBED = 4096
_HOOKS = ("__call__", "on_message", "on_request", "on_call_tool")
_UNKNOWN_CLIENT = (
    "A client has neither a user nor a session, so only reads with share='everyone' are cached for it, and "
    "its loops are not seen. Give the server auth=, or GovernorMiddleware user=."
)
_UNKNOWN_WRITER = (
    "A once-only write was made by a client with no user, which can repeat it by connecting again. Give the "
    "server auth=, or GovernorMiddleware user=."
)
# The governor, the name and the arguments of the call that is on its way to a mounted server.
_DELEGATED: ContextVar[object] = ContextVar("toolgovernor_delegated", default=None)


class GovernorMiddleware(Middleware):
    """Governs a server's tool calls. Add it last, so that a cached result skips no other middleware.

    Args:
        user: The user's id, or a function that finds it in the `Context`. By default it is the
            authenticated principal.
        conversation: A function that finds a conversation's id in the `Context`. By default it is the MCP
            session, or the user where there is none.
        turn: A function of the `Context` whose value changes whenever the user speaks. Without it, a loop
            is warned of and never stopped.
    """

    def __init__(
        self,
        governor: Governor,
        *,
        user: Name | Callable[[Context], Any] | None = callers.principal,
        conversation: Callable[[Context], Name | None] | None = None,
        turn: Callable[[Context], Hashable | None] | None = None,
    ) -> None:
        for name, given in (("conversation", conversation), ("turn", turn)):
            if given is not None and not callable(given):
                raise TypeError(f"{name} must be a function of FastMCP's Context; got {given!r}")
        self._binding = server_binding(governor, user)
        self._conversation, self._turn = conversation, turn
        self._turns = IdleTurns(self._binding)
        self._described: dict[tuple[str, ...], tuple[object, Tool]] = {}
        self._is_registered = False

    async def on_list_tools(
        self,
        context: MiddlewareContext[ListToolsRequest],
        call_next: CallNext[ListToolsRequest, Sequence[ServerTool]],
    ) -> Sequence[ServerTool]:
        """The hook that FastMCP calls when a client lists the tools."""
        listed = await call_next(context)
        if not self._is_registered and context.fastmcp_context is not None:
            self._is_registered, server = True, context.fastmcp_context.fastmcp
            tools = [*listed, *await server.local_provider.list_tools()]  # with those hidden from this user
            self._binding.register([translate.describe(server, each, ()) for each in tools])
        return listed

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        """The hook that FastMCP calls for each tool call, which it governs."""
        ctx, name, args = context.fastmcp_context, context.message.name, context.message.arguments or {}
        assert ctx is not None
        if _DELEGATED.get() == (identity := (self._binding.governor, name, args)):
            _DELEGATED.set(None)
            return await call_next(context)
        # This applies the tool's authorization and visibility, which a cached result must not skip.
        tool = await ctx.fastmcp.get_tool(name, version=_version_in(context.message))
        params = translate.as_json(context.message.model_copy(update={"arguments": None})) | {
            "arguments": args
        }
        call, raised = _mcp_call(ctx, params), dict[int, Exception]()
        unseen = self._later_middleware(ctx.fastmcp)

        async def reply_of(pending: Awaitable[ToolResult]) -> Reply:
            token = _DELEGATED.set(None if isinstance(tool, FunctionTool) else identity)
            try:
                result = await _to_its_end(pending)
            except Exception as error:
                raised[id(own := translate.tools_own(error, name))] = error
                raise own from own.__cause__
            finally:
                _DELEGATED.reset(token)
            reply = call.reply(translate.result_as_json(result), result)
            reply.unstorable = reply.unstorable or unseen
            return reply

        can_batch = isinstance(tool, FunctionTool) and unseen is None
        run = await self._run(ctx)
        with contextlib.nullcontext() if call.params is params else _compat.round_of(ctx, call.params):
            outcome = await run.acall(
                ToolCall(
                    tool=self._describe(ctx.fastmcp, name, tool, call.format),
                    args=args,
                    invoke=lambda: reply_of(call_next(context)),
                    injected=Injected(context=ctx),
                    never_ran=functools.partial(translate.never_ran, tool),
                    with_function=(lambda other: reply_of(_run_with(tool, other, args)))
                    if can_batch
                    else None,
                    ask_user=call.ask_user,
                )
            )
        if outcome.attempt_id and run.user is None and self._can_lose_track(ctx):
            self._binding.warn(_UNKNOWN_WRITER)
        if outcome.error is not None and not isinstance(outcome.error, ToolTimeout):
            error = raised.get(id(outcome.error), outcome.error)
            if outcome.notice and (isinstance(error, FastMCPError) or translate.is_missing(error)):
                raise ToolError(render(outcome).content(str(error))) from error
            raise error
        result = call.result(run, outcome, has_output_schema=bool(tool and tool.output_schema))
        native: ToolResult = outcome.native
        return native if result is None else translate.result_from_json(result)

    async def _run(self, ctx: Context) -> Run:
        user = await self._binding.afind_user(ctx)
        given = self._conversation(ctx) if self._conversation else None
        conversation = callers.conversation_of(ctx, user) if given is None else str(given)
        if conversation is None:
            run = self._binding.current_run(user=None)
            if ctx.request_context is not None and run.user is None:
                self._binding.warn(_UNKNOWN_CLIENT)
            return run
        if self._turn is None or (turn := self._turn(ctx)) is None:
            return self._turns.run(conversation, user)
        return self._binding.run(conversation=conversation, user=user, turn=turn)

    def _can_lose_track(self, ctx: Context) -> bool:
        """Whether the conversation is a session or a connection, which a client may make for each call."""
        is_guessed = self._conversation is None and ctx.transport is not None
        return is_guessed and callers.conversation_of(ctx, None) is not None

    def _describe(self, server: FastMCP, name: str, tool: ServerTool | None, format: tuple[str, ...]) -> Tool:
        if tool is None:  # FastMCP decides what to make of it, and no declaration may answer in its place
            return Tool(name, declaration=Write())
        source, key = translate.source_of(server, tool), (server.name, tool.key, *format)
        known = self._described.get(key)
        if known is None or known[0] is not source or known[1].json_schema != tool.parameters:
            if len(self._described) >= _MAX_DESCRIBED:
                self._described = {}
            known = self._described[key] = (source, translate.describe(server, tool, format))
        return known[1]

    def _later_middleware(self, server: FastMCP) -> str | None:
        """Returns why no result may be stored, if other middleware stands between this one and the tool."""
        for each in reversed(server.middleware):
            if each is self:
                break
            if any(getattr(type(each), hook, None) is not getattr(Middleware, hook) for hook in _HOOKS):
                self._binding.warn(
                    f"{type(each).__name__} comes after GovernorMiddleware, and a cached result would skip "
                    "it, so no result is stored. Add GovernorMiddleware last."
                )
                return "later middleware may refuse or change the call"
        return None


async def _to_its_end(pending: Awaitable[ToolResult]) -> ToolResult:
    """Cancels as anyio does, which waits for a tool's thread. A write must count as running until then."""
    scope = anyio.CancelScope()

    async def within_scope() -> Any:
        with scope:
            return await pending

    task = asyncio.create_task(within_scope())
    try:
        result: ToolResult = await asyncio.shield(task)
    except asyncio.CancelledError:
        scope.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.gather(task, return_exceptions=True)
        raise
    return result


def _mcp_call(ctx: Context, params: dict[str, Any]) -> McpCall:
    async def elicit(asked: dict[str, Any]) -> dict[str, Any]:
        try:
            answer = await ctx.session.elicit(asked["message"], asked["requestedSchema"], ctx.request_id)
        except MCPError:
            return {}
        return translate.as_json(answer)

    request = ctx.request_context
    capabilities = request and request.session.client_capabilities
    return McpCall(
        params,
        version=request.protocol_version if request else "",
        capabilities=translate.as_json(capabilities) if capabilities else {},
        elicit=elicit,
    )


def _version_in(message: CallToolRequestParams) -> VersionSpec | None:
    asked = dict[str, Any](message.meta or {}).get("fastmcp", {}).get("version")
    return VersionSpec(**asked) if isinstance(asked, dict) else VersionSpec(eq=asked) if asked else None


async def _run_with(tool: Any, fetch: Callable[..., Awaitable[Any]], args: dict[str, Any]) -> ToolResult:
    """Runs a copy of a tool whose function is a batch's, with FastMCP's validation and conversion."""

    @functools.wraps(tool.fn)
    async def function(**arguments: Any) -> Any:
        return await fetch(
            **{name: arguments[name] for name in arguments if name in tool.parameters["properties"]}
        )

    try:
        result: ToolResult = await tool.model_copy(update={"fn": function}).run(args)
    except FastMCPError:
        raise
    except Exception as error:  # masked, as it cannot be told whether the server masks its errors
        raise ToolError(f"Error calling tool {tool.name!r}") from error
    return result
