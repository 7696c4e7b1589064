"""The shop of docs/tutorial.md: four tools, some customers, and a scripted model behind a loopback server.

The server speaks Anthropic's API and bills as Anthropic does, prompt cache included. The model follows a
routine, skips a step whose results it has, and answers from the results that it is shown.
"""

import json
import re
import time
from collections import Counter

from langchain_anthropic import ChatAnthropic

from benchmarks.billing_server import BillingServer
from governor_core.adapter.testing import Call

# This stands in for the few pages of rules that a support agent is given.
PROMPT = "Identify the customer before you read an order, and cancel one only if it has not shipped. " * 70
USD_PER_TOKEN = 3e-6  # of uncached input; the server prices every other kind of token as a multiple of it
GOODS = ["kettle", "lamp", "toaster", "radio", "backpack", "blender", "tent"]
ORDERS = {}
RUNS = Counter()


def find_customer(email: str) -> str:
    """Finds a customer's id by their email address."""
    _work("find_customer")
    return "C" + email.removeprefix("customer").partition("@")[0]


def get_customer(customer_id: str) -> str:
    """Gets a customer's record."""
    _work("get_customer")
    orders = [order_id for order_id, order in ORDERS.items() if order["customer_id"] == customer_id]
    return json.dumps({"customer_id": customer_id, "orders": orders}, indent=2)


def get_order(order_id: str) -> str:
    """Gets an order."""
    _work("get_order")
    return json.dumps(ORDERS[order_id], indent=2)


def cancel_order(order_id: str) -> str:
    """Cancels an order."""
    _work("cancel_order")
    ORDERS[order_id]["status"] = "cancelled"
    return json.dumps(ORDERS[order_id], indent=2)


def _work(tool):
    RUNS[tool] += 1
    time.sleep(0.005)


def _reply_to(body):
    blocks = [block for message in body["messages"] for block in _blocks(message)]
    start = max(at for at, block in enumerate(blocks) if block["type"] == "text")
    question, results = blocks[start]["text"], _results(blocks[start:])
    # A result that is not JSON is an id, or a pointer to an equal one earlier in the conversation.
    records = [json.loads(each) for each in _results(blocks) if each.startswith("{")]
    orders = {each["order_id"]: each for each in records if "order_id" in each}

    if wanted := re.search(r"cancel (W\d+)", question):
        if not results:
            return Call("get_order", {"order_id": wanted[1]})
        if orders[wanted[1]]["status"] == "packed":
            return Call("cancel_order", {"order_id": wanted[1]})
        return f"It is {orders[wanted[1]]['status']}."
    if not results:
        return Call("find_customer", {"email": re.search(r"\w+@example\.com", question)[0]})
    if not records:
        return Call("get_customer", {"customer_id": results[0]})
    if unread := [each for each in records[0]["orders"] if each not in orders]:
        return [Call("get_order", {"order_id": each}) for each in unread]
    return next(f"It is {each['status']}." for each in orders.values() if each["item"] in question)


def _results(blocks):
    return [_blocks(block)[0]["text"] for block in blocks if block["type"] == "tool_result"]


def _blocks(holder):
    content = holder["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


TOOLS = [find_customer, get_customer, get_order, cancel_order]
_server = BillingServer(_reply_to)
model = ChatAnthropic(model="claude-sonnet-4-6", base_url=_server.url, api_key="none", max_retries=0)


def serve_customers(agent, count=8):
    """Each customer asks after an order, cancels it, and checks in a new chat. Prints the totals."""
    _server.reset()
    RUNS.clear()
    wrong = 0
    for number in range(101, 101 + count):
        for at in range(3):
            order = {"order_id": f"W{number}{at}", "customer_id": f"C{number}", "status": "packed"}
            payment = {"method": "card", "amount": 24.5, "currency": "USD"}
            ORDERS[order["order_id"]] = {**order, "item": GOODS[(number + at) % 7], "payment": payment}
        order = ORDERS[f"W{number}{number % 3}"]
        opening = f"I am customer{number}@example.com. Where is my {order['item']}?"
        for chat, questions in enumerate([[opening, f"Please cancel {order['order_id']}."], [opening]]):
            messages, config = [], {"configurable": {"thread_id": f"chat-{number}-{chat}"}}
            for question in questions:
                asked = {"messages": [*messages, ("user", question)]}
                messages = agent.invoke(asked, config, context={"user": f"C{number}"})["messages"]
                wrong += messages[-1].text != f"It is {order['status']}."
    totals = {
        "model calls": len(_server.bills),
        "tool runs": RUNS.total(),
        "dollars": round(USD_PER_TOKEN * sum(bill.cost for bill in _server.bills), 2),
        "wrong answers": wrong,
    }
    print(", ".join(f"{name}: {value}" for name, value in totals.items()))
