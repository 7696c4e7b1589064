import queue

import pytest

from governor_core import Governor, NoResult, Read
from tests.support.doubles import PATIENCE, Counter

pytestmark = pytest.mark.every_store

DECLARED = {"get": Read(resources="order", share="user")}


@pytest.fixture
def gov(make):
    gov, verdicts = make(DECLARED, verify=1), queue.Queue()
    gov.subscribe(lambda event: event.kind == "verify" and verdicts.put(event.wrong))
    gov.verdict = lambda: verdicts.get(timeout=PATIENCE)
    return gov


def test_a_right_hit_stays(gov):
    session, get = gov.session(), Counter("open")
    assert [session.call("get", {}, get).status for _ in range(2)] == ["executed", "cached"]
    assert gov.verdict() is False and get.runs == 2
    assert session.call("get", {}, get).status == "cached"


def test_a_wrong_hit_is_dropped_counted_and_logged(gov, caplog):
    session, get = gov.session(), Counter("open", "shipped")
    assert [session.call("get", {}, get).value for _ in range(2)] == ["open", "open"]
    assert gov.verdict() is True and "a fresh run differed" in caplog.text
    outcome = session.call("get", {}, get)
    assert (outcome.value, outcome.reason) == ("shipped", "invalidated by verification")
    assert (gov.stats().tools["get"].staleness, gov.stats().calls) == (1, 3)


def test_the_hit_does_not_wait_and_a_write_in_between_is_no_staleness(gov, gate):
    session = gov.session()
    session.call("get", {}, Counter("open"))
    assert session.call("get", {}, gate.before("cancelled")).value == "open"
    gate.reached()
    again = Counter()
    session.call("get", {}, again)
    session.call("cancel", {}, Counter())
    gate.open()
    assert gov.verdict() is None and (gov.stats().checked, again.runs) == (0, 0)


def test_a_run_that_raises_drops_the_result_and_judges_nothing(gov):
    session, get = gov.session(), Counter("open", KeyError(), "new")
    session.call("get", {}, get), session.call("get", {}, get)
    assert gov.verdict() is None and session.call("get", {}, get).value == "new"


def test_it_never_makes_a_write(gov):
    session, pay, refusals = gov.session(), Counter(), []

    def get():
        with pytest.raises(NoResult):
            refusals.append(session.call("pay", {}, pay).value)
        return "open"

    session.call("get", {}, Counter("open")), session.call("get", {}, get)
    assert gov.verdict() is False and pay.runs == 0


async def test_an_async_tool_is_verified_before_closing(store_url):
    results = iter("ab")

    async def get():
        return next(results)

    async with Governor(DECLARED, store=store_url, verify=1) as gov:
        verdicts = []
        gov.subscribe(lambda event: verdicts.append(event.wrong))
        assert [(await gov.session(user="alice").acall("get", {}, get)).value for _ in range(2)] == ["a", "a"]
    assert verdicts == [None, None, True]


def test_only_the_chosen_share_is_run(make, monkeypatch):
    gov, started = make(DECLARED, verify=0.25), []
    gov._engine.capabilities.verifier._chance.seed(0)
    monkeypatch.setattr(
        gov._engine.capabilities.verifier, "_start", lambda *arguments: started.append(arguments)
    )
    session = gov.session()
    for _ in range(401):
        session.call("get", {}, Counter())
    assert 70 < len(started) < 130
