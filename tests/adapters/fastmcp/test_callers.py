"""Who is calling a governed FastMCP server, and what two callers may share."""

import itertools

import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth import AccessToken, TokenVerifier, require_scopes
from fastmcp.server.middleware import Middleware
from fastmcp.utilities.tests import asgi_server, run_server_async

from governor_adapters.fastmcp import GovernorMiddleware, _compat
from governor_core import Governor, GovernorWarning, Read, Write

ERAS = pytest.mark.parametrize("mode", ["auto", "legacy"])


class Tokens(TokenVerifier):
    """A token is a subject and a scope. All come from one OAuth client."""

    async def verify_token(self, token):
        subject, _, scope = token.partition(".")
        return AccessToken(token=token, client_id="app", scopes=[scope], subject=subject or None)


def counting(declaration, *, tool_auth=None, **options):
    server, runs = FastMCP("shop", **options), itertools.count(1)
    server.tool(lambda: next(runs), name="get", auth=tool_auth)
    server.add_middleware(GovernorMiddleware(Governor({"get": declaration})))
    return server


async def get(client, times=1):
    async with client:
        return [(await client.call_tool("get")).content[0].text for _ in range(times)]


@ERAS
async def test_over_http_each_principal_has_its_own_results(mode):
    async with run_server_async(counting(Read(share="user"), auth=Tokens())) as url:
        got = [await get(Client(url, auth=token, mode=mode)) for token in ("ann.a", "bob.a", "ann.b")]
    assert got == [["1"], ["2"], ["1"]]


async def test_tokens_without_a_subject_are_not_one_user():
    async with asgi_server(counting(Read(share="user"), auth=Tokens())) as app:
        assert [await get(app.client(auth=token)) for token in (".a", ".b", ".a")] == [["1"], ["2"], ["1"]]


async def test_a_write_is_made_once_for_each_principal_whatever_the_connection():
    async with asgi_server(counting(Write(once_within=600), auth=Tokens())) as app:
        callers = [("ann.a", "auto"), ("bob.a", "auto"), ("ann.b", "legacy")]
        got = [await get(app.client(auth=token, mode=mode)) for token, mode in callers]
    assert got == [["1"], ["2"], ["1"]]


async def test_a_cached_result_does_not_skip_a_tools_authorization():
    server = counting(Read(share="everyone"), auth=Tokens(), tool_auth=require_scopes("admin"))
    async with asgi_server(server) as app:
        assert await get(app.client(auth="ann.admin"), 2) == ["1", "1"]
        with pytest.raises(ToolError):
            await get(app.client(auth="bob.guest"))


@pytest.mark.parametrize(("mode", "options"), [("auto", {}), ("legacy", {"stateless_http": True})])
async def test_http_clients_with_no_user_and_no_session_share_nothing(mode, options):
    async with asgi_server(counting(Read(share="user")), **options) as app:
        with pytest.warns(GovernorWarning, match="neither a user nor a session"):
            assert await get(app.client(mode=mode), 2) == ["1", "2"]


@ERAS
async def test_each_connection_without_http_is_one_conversation(mode):
    server = counting(Read())
    assert [await get(Client(server, mode=mode), 2) for _ in "ab"] == [["1", "1"], ["2", "2"]]


async def test_without_the_sdks_connection_nothing_is_shared(monkeypatch):
    monkeypatch.setattr(_compat, "stream_of", lambda context: None)
    with pytest.warns(GovernorWarning, match="neither a user nor a session"):
        assert await get(Client(counting(Read())), 2) == ["1", "2"]


async def test_the_applications_own_calls_are_in_its_own_sessions():
    governor, runs = Governor({"get": Read()}), itertools.count(1)
    server = FastMCP(middleware=[GovernorMiddleware(governor)])
    server.tool(lambda: next(runs), name="get")
    got = []
    for user in ("ann", "bob", "ann"):
        with governor.session("chat", user=user):
            got.append((await server.call_tool("get")).content[0].text)
    assert got == ["1", "2", "1"]


async def test_a_tool_that_takes_the_context_is_shared_as_vary_says():
    def plan(context: Context) -> str:
        return f"{context.request_context.meta['tenant']} {next(runs)}"

    runs, read = itertools.count(1), Read(share="everyone", vary="context.request_context.meta.tenant")
    server = FastMCP(tools=[plan], middleware=[GovernorMiddleware(Governor({"plan": read}))])
    async with Client(server) as client:
        got = [(await client.call_tool("plan", meta={"tenant": each})).data for each in "aba"]
    assert got == ["a 1", "b 2", "a 1"]


async def test_no_result_is_stored_that_would_skip_later_middleware():
    class Check(Middleware):
        async def on_call_tool(self, context, call_next):
            return await call_next(context)

    server = counting(Read())
    server.add_middleware(Check())
    with pytest.warns(GovernorWarning, match="Check comes after GovernorMiddleware"):
        assert await get(Client(server), 2) == ["1", "2"]


async def test_a_write_that_a_new_session_could_repeat_draws_a_warning():
    async with asgi_server(counting(Write(once_within=600))) as app:
        with pytest.warns(GovernorWarning, match="can repeat it by connecting again"):
            assert await get(app.client(mode="legacy"), 2) == ["1", "1"]
