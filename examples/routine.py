"""A shop whose customers never ask the same thing, though its agent follows a routine.

The model is a script, behind a local server that bills as a provider with a prompt cache does. It finds
the customer, reads their record and then each of their orders, and skips a call whose result it has.
"""

import json

from openai import OpenAI

from benchmarks.billing_server import BillingServer
from governor_adapters.openai import run_tools
from governor_core import ContextBudget, Governor, Price, Read, ReadAhead, Write
from governor_core.adapter.testing import Call

MODEL = "scripted"
PRICES = {MODEL: Price(input=3, output=15, cached=0.30)}  # dollars for a million tokens
# This stands in for the few pages of rules that a support agent is given.
POLICY = "Identify the customer before you read an order, and cancel one only if it has not shipped. " * 70
GOODS = ["kettle", "desk lamp", "toaster", "radio", "backpack", "blender", "tent"]
DECLARATIONS = {
    "find_customer": Read(resources="emails"),
    "get_customer": Read(resources="customer:{customer_id}"),
    "get_order": Read(resources="order:{order_id}"),
    "cancel_order": Write(resources="order:{order_id}"),
}


def orders_of(number):
    """Each of a customer's order ids, with what was bought."""
    return {f"W{number}0{at}": GOODS[(number + at) % len(GOODS)] for at in range(3)}


def find_customer(email: str) -> str:
    """Finds a customer's id by their email address."""
    return "C" + email.removeprefix("customer").partition("@")[0]


def get_customer(customer_id: str) -> str:
    """Gets a customer's record."""
    return json.dumps({"id": customer_id, "orders": list(orders_of(int(customer_id[1:])))}, indent=2)


def get_order(order_id: str) -> str:
    """Gets an order."""
    item = {"name": orders_of(int(order_id[1:-2]))[order_id], "quantity": 1, "price": 24.5}
    payment = {"method": "card", "amount": 24.5, "currency": "USD"}
    return json.dumps({"id": order_id, "status": "packed", "items": [item], "payment": payment}, indent=2)


def cancel_order(order_id: str) -> str:
    """Cancels an order."""
    return "cancelled"


TOOLS = [find_customer, get_customer, get_order, cancel_order]


def conversation(number):
    """Returns what one customer says, each message with the model's steps and its answer."""
    orders = orders_of(number)
    order_id, item = list(orders.items())[number % 3]
    lookups = [
        [Call("find_customer", {"email": f"customer{number}@example.com"})],
        [Call("get_customer", {"customer_id": f"C{number}"})],
        [Call("get_order", {"order_id": each}) for each in orders],
    ]
    cancellation = [[Call("cancel_order", {"order_id": order_id})]]
    return {
        f"I am customer{number}@example.com. Has my {item} shipped?": (lookups, "Not yet. It is packed."),
        "Then please cancel it.": (cancellation, f"I have cancelled order {order_id}."),
    }


def script_for(turns):
    """Returns the model of one conversation."""

    def model(body):
        messages = body["messages"]
        steps, answer = turns[[each["content"] for each in messages if each["role"] == "user"][-1]]
        calls = [call["function"] for each in messages for call in each.get("tool_calls") or ()]
        made = [(call["name"], json.loads(call["arguments"])) for call in calls]
        left = ([call for call in step if (call.name, call.arguments) not in made] for step in steps)
        return next(filter(None, left), answer)

    return model


def serve(gov, server, number, say=lambda text: None):
    """Plays one customer's conversation."""
    turns, messages = conversation(number), [{"role": "system", "content": POLICY}]
    server.model = script_for(turns)
    client = OpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=0)
    with client, gov.session(f"chat-{number}", user=f"C{number}"):
        for question in turns:
            say(f"customer: {question}")
            messages.append({"role": "user", "content": question})
            result = run_tools(client, gov, model=MODEL, messages=messages, tools=TOOLS)
            say(f"agent: {result.text}")
            messages = result.messages


def cost_of_a_new_conversation(*, governed, earlier=6):
    """Serves some customers, and then prints the next one's conversation and returns what it cost."""
    saving = {
        "read_ahead": ReadAhead(tools=["get_*"], hold_back=0),
        "context": ContextBudget(compact=["get_*"], text_limit=0),
    }
    gov = Governor(DECLARATIONS, prices=PRICES, **saving) if governed else Governor(prices=PRICES)
    with gov, BillingServer(None) as server:
        for number in range(earlier):
            serve(gov, server, 100 + number)
        before = gov.stats().spend
        gov.subscribe(_show)
        serve(gov, server, 100 + earlier, lambda text: print(f"  {text}"))
        after = gov.stats().spend
    return {
        "model calls": after.model_calls - before.model_calls,
        "tokens": after.input_tokens + after.output_tokens - before.input_tokens - before.output_tokens,
        "cents": round(100 * (after.usd - before.usd), 2),
    }


def _show(event):
    if event.kind == "read_ahead":
        print(f"    governor: {event.reason}")
    elif event.tool:
        print(f"    tool: {event.tool}\n", end="")  # one write, since reads run in parallel
