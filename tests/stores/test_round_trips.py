"""How often, and for how long in all, a call waits for Redis."""

import itertools

import pytest

from governor_core import Governor
from governor_core.stores import MemoryStore
from governor_core.stores.client import client
from tests.support import round_trips
from tests.support.doubles import Counter, eventually
from tests.support.models import Model, ask
from tests.support.redis_server import PATIENT
from tests.support.workers import ORDER, TOOLS

pytestmark = pytest.mark.parametrize("store_url", ["redis"], indirect=True)


def test_the_round_trips_of_each_kind_of_call(store_url):
    assert round_trips.of_each_kind(store_url) == {
        "a miss": 3,
        "a once-only write": 3,
        "a miss, with all capabilities on": 3,
        "a once-only write, with all capabilities on": 3,
        "a model step that misses, with all capabilities on": 5,
    }


@pytest.mark.parametrize(("name", "counts"), [("get", [3, 1]), ("cancel", [2, 2]), ("refund", [3, 3])])
async def test_an_async_call_and_its_repeat(store_url, start, name, counts):
    session = start(store_url).session("chat", user="ann")
    for count in counts:
        with round_trips.counted() as trips:
            await session.acall(name, ORDER, Counter())
        assert len(trips) == count


def test_a_repeat_in_another_conversation_gives_back_the_claim_that_it_took(store_url, start):
    gov, tool = start(store_url), Counter()
    statuses = [gov.session(chat, user="ann").call("refund", ORDER, tool).status for chat in "ab"]
    assert statuses == ["executed", "already_done"] and not gov.unsettled()
    assert len(gov._engine.services.client.store.records("once:")) == 2


def test_an_equal_call_that_comes_between_two_claims_does_not_cost_the_conversations_claim(store_url):
    class Interleaving(MemoryStore):
        """Gives the second key to a rival at first, as when two pipelines interleave."""

        shared, rival = True, None

        def batch(self, calls):
            if self.rival is None and calls[0][0] == "swap":
                self.rival, _, record, _ = calls[1][1]
                data = record.data.replace(b'"id":"', b'"id":"other')
                self.swap(self.rival, None, record._replace(token="rival", data=data), False)
                results = [getattr(self, name)(*arguments) for name, arguments in calls]
                self.swap(self.rival, "rival", None, False)
                return results
            return [getattr(self, name)(*arguments) for name, arguments in calls]

    with Governor(TOOLS, store=(store := Interleaving())) as gov:
        gov.session("chat", user="ann").call("refund", ORDER, tool := Counter())
        gov.session("chat").call("refund", ORDER, tool)
    assert store.read(store.rival) and tool.runs == 1


@pytest.fixture
def slow_url(store_url, monkeypatch):
    """A store whose every round trip counts as 150 ms, of the 400 that a call may wait."""
    ticks = itertools.count()
    monkeypatch.setattr(client, "_idle_time", lambda: 0.15 * next(ticks))
    assert store_url.endswith(PATIENT)
    return f"{store_url}&max_wait=0.4"


def test_a_slow_store_is_waited_for_twice_and_still_gets_the_result(slow_url, start):
    gov = start(slow_url)
    gov.subscribe((events := []).append)
    gov.session().call("cancel", ORDER, Counter())
    outcome = gov.session().call("get", ORDER, Counter("old"))
    assert outcome.value == "old" and any("raise max_wait" in each.reason for each in events)
    eventually(lambda: gov.stats().size == 1)
    assert gov.session().call("get", ORDER, Counter("unused")).value == "old"
    gov.session().call("cancel", ORDER, Counter())
    assert gov.session().call("get", ORDER, Counter("new")).value == "new"


def test_a_model_step_on_a_slow_store_stays_within_its_bound(slow_url, monkeypatch):
    waits, exchange = [], client.StoreClient._exchange
    monkeypatch.setattr(client.StoreClient, "_exchange", lambda *given: waits.append(1) or exchange(*given))
    with round_trips.with_everything_on(slow_url) as gov:
        assert ask(gov, model := Model(), "q").text == "answer 1" and len(waits) == 2
        eventually(lambda: "<answers>" in gov._engine.services.client.store.sizes())
        assert ask(gov, model, "q").replayed


def test_a_once_only_write_on_a_slow_store_is_recorded_before_and_after_it_runs(slow_url, start):
    gov = start(slow_url.replace("0.4", "0.01"))
    session = gov.session("chat", user="ann")
    assert session.call("refund", ORDER, lambda order: len(gov.unsettled())).value == 1
    assert not gov.unsettled() and session.call("refund", ORDER, Counter()).status == "already_done"
