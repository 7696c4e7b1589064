"""A server of the MCP SDK, for a test to start over stdio. Its tools report progress, ask and wait."""

import asyncio
import itertools
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("asking", log_level="CRITICAL")
runs, cancelled = itertools.count(1), asyncio.Event()


class Card(BaseModel):
    card: str


def which_card() -> Elicit[Card]:
    return Elicit("Which card?", Card)


@server.tool()
async def get(context: Context) -> dict[str, int]:
    await context.report_progress(1, 2)
    return {"run": next(runs)}


@server.tool()
def pay(order: int, card: Annotated[Card, Resolve(which_card)]) -> str:
    return f"paid {order} with {card.card} in run {next(runs)}"


@server.tool()
async def wait(context: Context) -> None:
    try:
        await context.report_progress(0)
        await asyncio.Event().wait()
    finally:
        cancelled.set()


@server.tool()
async def was_cancelled() -> bool:
    return await cancelled.wait()


if __name__ == "__main__":
    server.run()
