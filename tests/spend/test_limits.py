import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from governor_core import Governor, GovernorWarning, PolicyError, Read, Replay, SpendLimit, UnknownPrice
from governor_core.spend import prices
from governor_core.stores import SQLiteStore
from governor_core.transcript import Answer, Usage
from tests.support.doubles import PATIENCE, Counter, eventually
from tests.support.spending import DIME, PRICES, request, step, steps_allowed

shared_stores = pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)


@pytest.fixture
def limited(make):
    return lambda *more, options={}, **limit: make(
        prices=PRICES, limits=[SpendLimit(**limit), *more], **options
    )


@pytest.mark.every_store
@pytest.mark.parametrize(
    ("limit", "words"),
    [({"usd": 0.3}, "$0.30"), ({"tokens": 12_000}, "12,000 tokens"), ({"model_calls": 3}, "3 model calls")],
)
def test_a_session_stops_at_its_limit(limited, limit, words):
    gov, events = limited(**limit), []
    gov.subscribe(events.append)
    assert steps_allowed(gov.session("a", user="alice")) == 3
    answer = step(gov.session("a", user="alice"))
    assert (
        answer.finish == "stopped" and f"this session has reached its spend limit of {words}." in answer.text
    )
    assert [event.kind for event in events] == ["limit"] * 2
    assert (gov.stats().spend.model_calls, gov.stats().spend.stopped) == (3, 2)
    assert steps_allowed(gov.session("b", user="alice")) == steps_allowed(gov.session("a", user="bob")) == 3


def test_a_turn_starts_afresh_and_a_step_outside_any_warns(limited):
    session = limited(model_calls=2, per="turn").session()
    with pytest.warns(GovernorWarning, match="new_turn"):
        assert steps_allowed(session, 5) == 5
    for _ in range(2):
        session.new_turn()
        assert steps_allowed(session) == 2


@pytest.mark.every_store
def test_a_users_window_slides(limited, clock):
    gov = limited(usd=0.3, per="user", window=3600)
    step(gov.session(user="alice"))
    clock.advance(1800)
    assert (steps_allowed(gov.session(user="alice")), steps_allowed(gov.session(user="bob"))) == (2, 3)
    clock.advance(1799)
    assert step(gov.session(user="alice")).limit.endswith("$0.30 in 1 hour")
    clock.advance(1)
    assert steps_allowed(gov.session(user="alice")) == 1


def test_sessions_with_no_user_are_each_limited_alone(limited):
    gov = limited(model_calls=2, per="user")
    with pytest.warns(GovernorWarning, match="no user"):
        assert [steps_allowed(gov.session()) for _ in range(2)] == [2, 2]


@shared_stores
@pytest.mark.parametrize("per", ["session", "user", "everyone"])
def test_a_limit_holds_across_workers(limited, per):
    first, second = (limited(usd=0.3, per=per).session("a", user="alice") for _ in range(2))
    step(first)
    step(second)
    assert (steps_allowed(first), steps_allowed(second)) == (1, 0)


def at_once(sessions, ask):
    with ThreadPoolExecutor(len(sessions)) as pool:
        return list(pool.map(lambda session: session.step(request(), ask), sessions))


@pytest.mark.every_store
def test_concurrent_steps_overshoot_by_one_call_each_and_none_is_lost(limited, store_url):
    def workers(usd):
        return [limited(usd=usd, per="everyone") for _ in range(1 if store_url == "memory://" else 2)]

    barrier, govs = threading.Barrier(8), workers(0.85)

    def ask(_):
        barrier.wait(PATIENCE)
        return Answer(usage=DIME)

    sessions = [govs[at % len(govs)].session() for at in range(8)]
    assert not any(each.limit for each in at_once(sessions, ask))
    assert not any(each.limit for each in at_once(sessions, ask))  # each began at $0.80, under the limit
    assert all(each.limit for each in at_once(sessions, ask))
    if store_url != "memory://":
        assert steps_allowed(workers(2)[0].session()) == 4


@shared_stores
def test_a_number_of_calls_is_never_exceeded(limited, monkeypatch):
    barrier, govs = threading.Barrier(8), [limited(model_calls=3, per="everyone") for _ in range(2)]
    accounts = type(govs[0]._engine.capabilities.limiter.accounts)
    spent = accounts.spent

    async def read_together(*arguments):
        found = await spent(*arguments)
        barrier.wait(PATIENCE)
        return found

    monkeypatch.setattr(accounts, "spent", read_together)
    answers = at_once([govs[at % 2].session() for at in range(8)], lambda _: Answer(usage=DIME))
    assert sum(not each.limit for each in answers) == 3


def test_a_stopped_step_uses_up_no_other_limit(limited):
    gov = limited(SpendLimit(model_calls=1), model_calls=3, per="everyone")
    assert [steps_allowed(gov.session()) for _ in range(4)] == [1, 1, 1, 0]


@pytest.mark.parametrize("per", ["turn", "session", "user"])
def test_a_subagent_spends_from_its_parent_and_its_stop_is_not_cached(make, per):
    gov = make({"research": Read(share="everyone")}, limits=SpendLimit(model_calls=3, per=per))

    def research():
        inner = gov.session(user="researcher")
        inner.new_turn()
        return steps_allowed(inner)

    parent, other = gov.session(user="alice"), gov.session(user="bob")
    parent.new_turn()
    other.new_turn()
    step(parent)
    assert (parent.call("research", {}, research).value, steps_allowed(parent)) == (2, 0)
    assert other.call("research", {}, research).value == 3


def test_a_replay_is_free_even_over_the_limit(limited):
    gov = limited(model_calls=1, options={"replay": Replay()})
    session = gov.session(user="alice")
    assert [step(session, text=text).mark for text in "abab"] == [
        "complete",
        "spend_limit",
        "replayed",
        "spend_limit",
    ]
    assert not step(gov.session(user="alice"), text="b").limit
    assert gov.stats().replay.bypass_reasons == {}


@shared_stores
def test_shadow_mode_stops_nothing_and_takes_nothing_from_other_workers(limited):
    gov = limited(model_calls=2, per="everyone", options={"shadow": True})
    assert (steps_allowed(gov.session(), 5), gov.stats().spend.stopped) == (5, 3)
    assert steps_allowed(limited(model_calls=2, per="everyone").session()) == 2


def test_a_disabled_governor_neither_stops_nor_charges(limited):
    gov = limited(model_calls=2)
    session = gov.session()
    with gov.disabled():
        assert steps_allowed(session, 5) == 5
    assert steps_allowed(session) == 2


@pytest.mark.parametrize("limit", [{"tokens": 2500}, {"usd": 0.025}])
def test_unknown_usage_is_estimated_with_a_warning(limited, limit):
    with pytest.warns(GovernorWarning, match="reported no usage"):
        assert steps_allowed(limited(**limit).session(), usage=None, text="word" * 1000) == 3


@pytest.mark.parametrize(("limit", "left"), [({"model_calls": 2}, 1), ({"usd": 0.2}, 2)])
def test_a_call_that_raises_is_a_call_with_no_tokens(limited, limit, left):
    session = limited(**limit).session()
    with pytest.raises(OSError):
        session.step(request(), lambda _: Counter(OSError())())
    assert steps_allowed(session) == left


def test_a_dollar_limit_needs_a_price(limited, monkeypatch):
    gov = limited(usd=1)
    with pytest.raises(UnknownPrice, match="'our-own' has no known price"):
        step(gov.session(), model="our-own")
    assert gov.stats().spend.model_calls == 0
    assert not step(gov.session(), Usage(1, model="m"), model=None).limit
    with pytest.raises(UnknownPrice, match="names the model"):
        step(gov.session(), model=None)
    with pytest.warns(GovernorWarning, match="no known price"):
        step(limited(usd=1, options={"shadow": True}).session(), model="our-own")
    monkeypatch.setattr(prices, "has_published_prices", lambda: False)
    with pytest.raises(UnknownPrice, match="'prices' extra"):
        Governor(limits=[SpendLimit(usd=1)])


class FailingStore(SQLiteStore):
    is_down = False
    before_swap = None

    def read(self, key):
        return Counter(OSError())() if self.is_down else super().read(key)

    def swap(self, *arguments):
        if self.before_swap:
            self.before_swap()
        return Counter(OSError())() if self.is_down else super().swap(*arguments)


@pytest.mark.parametrize("limit", [{"usd": 0.3}, {"model_calls": 3}])
def test_while_the_store_fails_a_worker_limits_itself_and_later_sends_its_spending(limited, tmp_path, limit):
    store = FailingStore(tmp_path / "db")
    session = limited(**limit, per="everyone", options={"store": store}).session()
    step(session)
    store.is_down = True
    assert steps_allowed(session) == 2
    store.is_down = False
    accounts = session._engine.capabilities.limiter.accounts
    eventually(lambda: step(session).limit and not accounts._unsent)
    larger = {name: 2 * most for name, most in limit.items()}
    other = limited(**larger, per="everyone", options={"store": SQLiteStore(tmp_path / "db")})
    assert steps_allowed(other.session()) == 3


async def test_a_step_that_is_cancelled_after_the_model_answered_is_charged(limited, tmp_path, gate):
    store = FailingStore(tmp_path / "db")
    session = limited(usd=0.1, options={"store": store}).session("a")
    store.before_swap = gate.before(OSError())
    task = asyncio.create_task(session.astep(request(), lambda _: Answer(usage=DIME)))
    await asyncio.to_thread(gate.reached)
    task.cancel()
    await asyncio.wait([task])
    store.before_swap = None
    gate.open()
    assert task.cancelled() and (await session.astep(request(), lambda _: "Hello")).limit


def test_the_policy_file(tmp_path):
    path = tmp_path / "governor.toml"
    path.write_text('prices.m = {input = 10, output = 100}\n[[limits]]\nusd = 0.2\nper = "user"\nwindow = 60')
    assert steps_allowed(Governor.from_file(path).session(user="alice")) == 2
    for text, message in (("[[limits]]\nusdd = 1", "Did you mean 'usd'"), ("[limits]", "list of tables")):
        path.write_text(text)
        with pytest.raises(PolicyError, match=message):
            Governor.from_file(path)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({}, "needs usd="),
        ({"usd": 0}, "more than 0"),
        ({"usd": "1"}, "number of dollars"),
        ({"tokens": 1.5}, "whole number"),
        ({"usd": 1, "per": "users"}, "Did you mean 'user'"),
        ({"usd": 1, "window": 60}, "goes with per='user'"),
        ({"usd": 1, "per": "user", "window": "1d"}, "seconds or a timedelta"),
    ],
)
def test_a_bad_limit_is_named(limit, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SpendLimit(**limit)
