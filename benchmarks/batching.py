"""Counts the backend requests that one step of 20 calls makes in each adapter's real agent."""

import statistics
import time

from governor_core import Batch, Governor, Read
from tests.support.drivers import DRIVERS
from tests.support.scripted_server import ScriptedServer, call

CALLS = 20
ROUNDS = 7
DELAY = 0.05
ADAPTERS = ["openai-chat", "openai-chat-async", "openai-hook", "langchain", "langchain-async", "llamaindex"]


def one_step(server, adapter, *, batched):
    """The backend's requests, and the seconds that the run took."""
    requests = []

    def get_orders(calls):
        requests.append(len(calls))
        time.sleep(DELAY)
        return [f"order {each['order_id']} is open" for each in calls]

    def get_order(order_id: str) -> str:
        """Gets an order."""
        return get_orders([{"order_id": order_id}])[0]

    with Governor({"get_order": Read(batch=Batch(get_orders) if batched else None)}) as gov:
        agent = DRIVERS[adapter](server.endpoint, gov, [get_order])
        started = time.perf_counter()
        agent.ask("orders", "alice")
        assert sum(requests) == CALLS
        return len(requests), time.perf_counter() - started


def main():
    server = ScriptedServer()
    server.on("orders", [call("get_order", order_id=str(number)) for number in range(CALLS)])
    print(f"{'':20}{'unbatched':>10}{'batched':>10}{'at most':>10}{'time ratio':>12}")
    for adapter in ADAPTERS:
        rounds = [[one_step(server, adapter, batched=each) for each in (False, True)] for _ in range(ROUNDS)]
        requests = [after[0] for _, after in rounds]
        ratio = statistics.median(after[1] / before[1] for before, after in rounds)
        print(
            f"{adapter:20}{rounds[0][0][0]:10}{statistics.median(requests):10}{max(requests):10}{ratio:12.2f}"
        )


if __name__ == "__main__":
    main()
