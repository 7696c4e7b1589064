"""Runs two small support agents without the governor and with it, and prints what was saved and why.

In the first part questions repeat. Its model's replies come from a cassette, unless --base-url and --model
name a live one. In the second part nothing repeats, and the model is a script.
"""

import argparse
import contextlib
import os
from dataclasses import dataclass, field

from openai import OpenAI

from examples import routine
from examples.recording import Endpoint, cassette, recorded_endpoint
from governor_adapters.openai import run_tools
from governor_core import Governor, Read, Replay, Write

MAX_STEPS = 10
DAY = [
    ("alice", "What is the weather in Paris?"),
    ("bob", "What is the weather in Paris?"),
    ("alice", "Look up order B456."),
    ("bob", "Look up order B456."),
    ("alice", "Look up order B456."),
    ("alice", "Cancel order B456."),
    ("alice", "Look up order B456."),
    ("bob", "Where is order A123?"),
]
DECLARATIONS = {
    "get_weather": Read(ttl=3600, resources="weather:{city}", share="everyone"),
    "lookup_order": Read(ttl=3600, resources="order:{order_id}", share="user"),
    "cancel_order": Write(resources="order:{order_id}"),
}


@dataclass
class Shop:
    orders: dict = field(default_factory=lambda: {"B456": "Packed."})
    tool_runs: int = 0

    def get_weather(self, city: str) -> str:
        """Get the weather in a city."""
        self.tool_runs += 1
        return "Sunny, 21 degrees."

    def lookup_order(self, order_id: str) -> str:
        """Look up an order."""
        self.tool_runs += 1
        return self.orders.get(order_id, "Still processing. Call lookup_order again.")

    def cancel_order(self, order_id: str) -> str:
        """Cancel an order."""
        self.tool_runs += 1
        self.orders[order_id] = "Cancelled."
        return "Cancelled."


def run_day(endpoint, *, governed):
    """Prints each question with what became of its calls, and returns the totals."""
    shop = Shop()
    totals = {"model calls": 0, "tool runs": 0, "tokens": 0}
    client = OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    with client, Governor(DECLARATIONS, replay=Replay(), enabled=governed) as gov:
        if governed:
            gov.subscribe(show_decision)
        for user, question in DAY:
            print(f"  {user}: {question}")
            result = run_tools(
                client,
                gov,
                model=endpoint.model,
                messages=question,
                tools=[shop.get_weather, shop.lookup_order, shop.cancel_order],
                user=user,
                max_steps=MAX_STEPS,
                temperature=0,
                max_tokens=48,
            )
            print(f"    agent{' (replayed)' if result.replayed else ''}: {printable(result.text)}")
            totals["model calls"] += result.steps
            totals["tokens"] += result.usage.total_tokens
    return {**totals, "tool runs": shop.tool_runs}


def show_decision(event):
    loop = f" (loop {event.loop})" if event.loop else ""
    print(f"    {event.kind:<6} {printable(event.tool or 'model')}: {event.reason}{loop}")


def printable(text):
    """A model's text, on one line and with no control characters."""
    return "".join(character if character.isprintable() else " " for character in text)


def compare(endpoint, tape):
    """`tape` gives the context in which to run each half."""
    print("1. A day on which questions repeat, with a real model\n\nWithout the governor")
    with tape("demo-ungoverned"):
        before = run_day(endpoint, governed=False)
    print("\nWith the governor")
    with tape("demo-governed"):
        after = run_day(endpoint, governed=True)
    return show_totals(before, after)


def compare_new_conversation():
    print("\n2. A new customer with a new question, with a scripted model and a provider that caches prompts")
    print("\nWithout the governor's savings")
    before = routine.cost_of_a_new_conversation(governed=False)
    print("\nWith them, once six other customers have shown the routine")
    return show_totals(before, routine.cost_of_a_new_conversation(governed=True))


def show_totals(before, after):
    print(f"\n{'':12}{'without':>9}{'with':>9}{'saved':>9}")
    for name in before:
        print(f"{name:12}{before[name]:9}{after[name]:9}{1 - after[name] / (before[name] or 1):9.0%}")
    return before, after


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--base-url", help="an OpenAI-compatible endpoint; its key is read from OPENAI_API_KEY"
    )
    parser.add_argument("--model", help="the model to ask there")
    arguments = parser.parse_args(argv)
    if bool(arguments.base_url) != bool(arguments.model):
        parser.error("--base-url and --model go together")
    if arguments.base_url:
        live = Endpoint(arguments.base_url, arguments.model, os.environ.get("OPENAI_API_KEY", "none"))
        day = compare(live, lambda name: contextlib.nullcontext())
    else:
        day = compare(recorded_endpoint(), cassette)
    return day, compare_new_conversation()


if __name__ == "__main__":
    main()
