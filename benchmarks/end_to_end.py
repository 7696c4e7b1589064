"""Runs a seeded day of a shop's support agent with no cache, two other caches, and the governor.

python -m benchmarks.end_to_end
"""

import argparse
import random
import time
from collections import Counter

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.caches import InMemoryCache

from benchmarks.models import ChatModel
from governor_adapters.langchain import GovernorMiddleware
from governor_core import Governor, Read, Replay, Write

USERS, TOPICS = 40, 20
MODEL_SECONDS, TOOL_SECONDS = 0.02, 0.01
SYSTEM = "You are the support agent of a shop. Use the tools, and answer briefly. " * 10
DECLARED = {
    "search_help": Read(resources="help", share="everyone"),
    "get_order": Read(resources="order:{order}", share="user"),
    "move_order": Write(resources="order:{order}"),
}


def workload(questions):
    """Half ask for help, by Zipf's law. Four in ten ask after their order, and one in ten moves it."""
    chance = random.Random(0)
    for _ in range(questions):
        user, (kind,) = chance.randrange(USERS), chance.choices(list(DECLARED), [5, 4, 1])
        (topic,) = chance.choices(range(TOPICS), [1 / (rank + 1) for rank in range(TOPICS)])
        yield user, kind, topic if kind == "search_help" else user


class Shop:
    def __init__(self):
        self.days, self.counts = Counter(), Counter()

    def truth(self, kind, number):
        return (
            f"Help on {number}."
            if kind == "search_help"
            else f"Order {number} comes on day {self.days[number]}."
        )

    def run(self, kind, number):
        time.sleep(TOOL_SECONDS)
        self.counts["tool calls"] += 1
        self.days[number] += kind == "move_order"
        return self.truth(kind, number)

    def search_help(self, topic: int) -> str:
        """Searches the help pages."""
        return self.run("search_help", topic)

    def get_order(self, order: int) -> str:
        """Says when an order comes."""
        return self.run("get_order", order)

    def move_order(self, order: int) -> str:
        """Puts an order off by a day."""
        return self.run("move_order", order)

    def model(self, texts):
        time.sleep(MODEL_SECONDS)
        kind, number = texts[1].split()
        said = (
            texts[-1] if texts[2:] else (kind, {"topic" if kind == "search_help" else "order": int(number)})
        )
        self.counts.update({"model calls": 1, "tokens": sum(map(len, [*texts, str(said)])) // 4})
        return said


def naive_cache():
    """Keeps every read's first result."""
    kept = {}

    @wrap_tool_call
    def middleware(request, handler):
        asked = request.tool_call
        if (key := (asked["name"], str(asked["args"]))) not in kept or asked["name"] == "move_order":
            kept[key] = handler(request)
        return kept[key].model_copy(update={"tool_call_id": asked["id"], "id": None})

    return middleware


def day(questions, middleware=None, cache=None, gov=None):
    shop = Shop()
    tools, model = [getattr(shop, name) for name in DECLARED], ChatModel(script=shop.model, cache=cache)
    if gov:
        middleware = GovernorMiddleware(gov, user=lambda runtime: runtime.context)
    agent = create_agent(model, tools, system_prompt=SYSTEM, middleware=[middleware] if middleware else [])
    began = time.perf_counter()
    for user, kind, number in workload(questions):
        answer = agent.invoke({"messages": f"{kind} {number}"}, context=f"user {user}")["messages"][-1].text
        shop.counts["wrong answers"] += answer != shop.truth(kind, number)
    return {**shop.counts, "seconds": round(time.perf_counter() - began, 1)}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--questions", type=int, default=600)
    questions = parser.parse_args(argv).questions
    rows = {
        "no governor": day(questions),
        "naive cache of tools": day(questions, naive_cache()),
        "LangChain's model cache": day(questions, cache=InMemoryCache()),
        "governor": day(questions, gov=Governor(DECLARED)),
        "governor, replay by user": day(questions, gov=Governor(DECLARED, replay=Replay())),
        "governor, replay for all": day(questions, gov=Governor(DECLARED, replay=Replay(share="everyone"))),
    }
    columns = ["model calls", "tool calls", "tokens", "seconds", "wrong answers"]
    for name, row in {"": dict(zip(columns, columns, strict=True)), **rows}.items():
        print(f"  {name:26}", *(f"{row[column]:>14}" for column in columns))
    return rows


if __name__ == "__main__":
    main()
