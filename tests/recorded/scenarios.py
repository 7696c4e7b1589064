"""What the cassettes hold. The tests play these, and `record` runs them against a live model."""

from dataclasses import dataclass

from examples.demo import DECLARATIONS, Shop
from governor_core import Governor
from tests.support.drivers import DRIVERS

RECORDED_DRIVERS = [
    "langchain",
    "langchain-async-stream",
    "llamaindex",
    "llamaindex-stream",
    "openai-chat",
    "openai-chat-async-stream",
    "openai-responses",
    "openai-responses-stream",
    "openai-hook",
]
QUESTIONS = {
    "shared-read": [("alice", "What is the weather in Paris?"), ("bob", "What is the weather in Paris?")],
    "loop": [("alice", "Where is order A123?")],
}


@dataclass
class Played:
    answers: list
    events: list
    tool_runs: int


def play(scenario, driver, endpoint):
    shop, events = Shop(), []
    with Governor(DECLARATIONS) as gov:
        gov.subscribe(events.append)
        agent = DRIVERS[driver](endpoint, gov, [shop.get_weather, shop.lookup_order, shop.cancel_order])
        answers = [agent.ask(question, user) for user, question in QUESTIONS[scenario]]
    return Played(answers, events, shop.tool_runs)
