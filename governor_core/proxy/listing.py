"""Starts a server and asks for its tools, for `governor advise`."""

import asyncio
import importlib.metadata
from collections.abc import Sequence
from typing import Any

from governor_core.errors import NotApplied
from governor_core.proxy import process, wire
from governor_core.proxy.pipes import read_lines
from governor_core.proxy.process import PATIENCE, Server, first_of
from governor_core.proxy.requests import PeerGone, Requests, Response
from governor_core.proxy.wire import Json, member

_TIMEOUT = 120  # a launcher such as npx may have to download the server first
_MAX_PAGES = 1000
_LAST_WITH_HANDSHAKE, _FIRST_STATELESS = "2025-11-25", "2026-07-28"
_METHOD_NOT_FOUND = -32601


def list_tools(command: Sequence[str], max_mib: int) -> list[Any]:
    """Returns the server's tool definitions. No tool is called. Raises `OSError`."""
    return process.run(_list_tools(command, max_mib))


async def _list_tools(command: Sequence[str], max_mib: int) -> list[Any]:
    server = Server(command)
    requests = Requests(server.input)
    reading = asyncio.create_task(_read(server, requests, max_mib))
    try:
        async with asyncio.timeout(_TIMEOUT):
            tools = await _ask(server, requests)
        server.close_input()
        await first_of(server.exited, timeout=PATIENCE)
        return tools
    except (PeerGone, NotApplied) as why:
        raise OSError(f"{why} before it had listed its tools") from None
    except TimeoutError:
        raise OSError(f"the server did not list its tools within {_TIMEOUT} seconds") from None
    finally:
        reading.cancel()
        await server.stop()
        server.close()


async def _ask(server: Server, requests: Requests) -> list[Any]:
    async def request(method: str, params: Json) -> Json:
        return (await requests.send({"jsonrpc": "2.0", "method": method, "params": params})).message

    client = {"name": "toolgovernor", "version": importlib.metadata.version("toolgovernor")}
    params: Json = {}
    hello = {"protocolVersion": _LAST_WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client}
    if "result" in await request("initialize", hello):
        server.input.send(wire.line_of({"jsonrpc": "2.0", "method": "notifications/initialized"}))
    else:
        params["_meta"] = {
            wire.VERSION_KEY: _FIRST_STATELESS,
            wire.CAPABILITIES_KEY: {},
            wire.CLIENT_KEY: client,
        }
    tools: list[Any] = []
    for _ in range(_MAX_PAGES):
        response = await request("tools/list", params)
        if not isinstance(page := member(response, "result").get("tools"), list):
            why = member(response, "error").get("message", "it gave no list")
            raise OSError(f"the server did not list its tools: {why}")
        tools += page
        if not (cursor := response["result"].get("nextCursor")):
            return tools
        params["cursor"] = cursor
    raise OSError(f"the server's list of tools has more than {_MAX_PAGES:,} pages")


async def _read(server: Server, requests: Requests, max_mib: int) -> None:
    async def take(line: bytes) -> None:
        message = member(wire.parse(line))
        if "method" not in message:
            requests.take(Response(message, line))
        elif "id" in message:
            pong = {"jsonrpc": "2.0", "id": message["id"], "result": {}}
            refusal = wire.error(message["id"], _METHOD_NOT_FOUND, "this client only lists tools")
            server.input.send(wire.line_of(pong if message["method"] == "ping" else refusal))

    try:
        await read_lines(server.output, max_mib, take)
    except wire.Unreadable as what:
        requests.close(f"the server sent {what}")
    else:
        await first_of(server.exited, timeout=PATIENCE)
        requests.close(server.ending)
