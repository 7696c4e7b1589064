"""The agent: its tools, what is declared about them, and one turn."""

import os

from openai import AsyncOpenAI

from examples.service.database import FOLDER, query
from governor_adapters.openai import arun_tools
from governor_core import Governor, NotApplied, Read, Write
from governor_core.inbound import Pipeline

PROMPT = {"role": "system", "content": "You help a shop's customers with their orders. Be brief."}
MODEL = os.environ["MODEL"]

gov = Governor(
    {
        "list_orders": Read(ttl=300, resources="orders:{$user}", share="user"),
        "get_order": Read(ttl=300, resources="orders:{$user}:{order_id}", share="user"),
        "refund_order": Write(resources="orders:{$user}:{order_id}", confirm=True, once_within=3600),
    },
    store=f"sqlite:///{FOLDER / 'governor.db'}",
    inbound=Pipeline.default(),
)
client = AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"], timeout=30)


def tools_for(user):
    """The user is no argument of a tool, so the model cannot ask for another customer's orders."""

    def list_orders() -> list[dict]:
        """Lists the customer's orders."""
        return query("SELECT id, item, status FROM orders WHERE customer = ?", user)

    def get_order(order_id: str) -> dict:
        """Gets one of the customer's orders."""
        rows = query("SELECT id, item, status FROM orders WHERE customer = ? AND id = ?", user, order_id)
        return rows[0] if rows else {"error": "You have no such order."}

    def refund_order(order_id: str) -> dict:
        """Refunds one of the customer's orders."""
        if "error" in get_order(order_id):
            raise NotApplied("You have no such order.")
        query("INSERT INTO refunds VALUES (?)", order_id)  # like a payment gateway, it pays each time
        query("UPDATE orders SET status = 'refunded' WHERE id = ?", order_id)
        return get_order(order_id)

    return [list_orders, get_order, refund_order]


async def answer(session, messages, on_text):
    """Runs one turn. The session is entered and left here, in a coroutine and never in a generator."""
    with session:
        tools = tools_for(session.user)
        return await arun_tools(
            client, gov, model=MODEL, messages=messages, tools=tools, stream=True, on_text=on_text
        )
