"""Once-only writes against a plain model: a list of attempts, each with its author and its state."""

import contextlib
import functools
import itertools
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from governor_core import Governor, NotApplied, Write, idempotency_key
from governor_core.stores import Store
from governor_core.stores.urls import store_from
from tests.support.doubles import Clock

pytestmark = pytest.mark.every_store

WINDOW = 600
# Each conversation has one customer, who may or may not be signed in.
CUSTOMERS = {"chat 1": "alice", "chat 2": "alice", "chat 3": "bob"}
CHATS, SEATS = st.sampled_from(list(CUSTOMERS)), st.sampled_from(["1A", "2B"])


class Crash(BaseException):
    pass


@dataclass
class Attempt:
    chat: str
    user: str | None
    seat: str
    id: str
    key: str
    ended: float
    state: str  # "done", "rejected" or "lost"
    result: object
    is_followed: bool = False
    has_crashed: bool = False


class Worker:
    """The store as one process sees it. Once it has crashed, the store hears nothing more from it."""

    def __init__(self, store):
        self._store, self.shared, self.has_crashed = store, store.shared, False
        for name in (name for name in vars(Store) if not name.startswith("_")):
            setattr(self, name, functools.partial(self._ask, name))

    def _ask(self, name, *arguments):
        return None if self.has_crashed or name == "close" else getattr(self._store, name)(*arguments)

    def crash(self):
        """Lets the leases of its running attempts lapse at once."""
        self.has_crashed = True
        for key, record in self._store.records("once:").items():
            if b'"state":"running"' in record.data:
                self._store.swap(key, record.token, record._replace(seconds=WINDOW), False)


class Bookings(RuleBasedStateMachine):
    def __init__(self, url, scope):
        super().__init__()
        self.store, self.scope, self.clock = store_from(url), scope, Clock()
        self.namespace, self.numbers = os.urandom(6).hex(), itertools.count()
        self.attempts, self.reversed_keys, self.written = [], set(), set()
        self.gov = self.start()

    def start(self):
        self.worker = Worker(self.store)
        seat = {"resources": "seat:{seat}"}
        book = Write(**seat, once_within=WINDOW, once_key="seat", once_scope=self.scope, undone_by="cancel")
        declared = {"book": book, "cancel": Write(**seat), "note": Write(**seat)}
        return Governor(declared, store=self.worker, namespace=self.namespace, clock=self.clock)

    def teardown(self):
        self.gov.close()
        self.store.close()

    def in_state(self, *states):
        return [each for each in self.attempts if each.state in states]

    def follow(self, seat):
        self.written.add(seat)
        for each in self.attempts:
            each.is_followed = each.seat == seat or each.is_followed

    def free(self, attempt):
        self.attempts.remove(attempt)
        self.reversed_keys.add(attempt.key)

    @rule(
        chat=CHATS,
        is_signed_in=st.booleans(),
        seat=SEATS,
        ending=st.sampled_from(["done", "done", "rejected", "lost", "crash", "not applied"]),
    )
    def book(self, chat, is_signed_in, seat, ending):
        user, number, keys = CUSTOMERS[chat] if is_signed_in else None, next(self.numbers), []

        def tool(seat, wording):
            keys.append(idempotency_key())
            if ending == "crash":
                self.worker.crash()
            if error := {"lost": TimeoutError, "crash": Crash, "not applied": NotApplied}.get(ending):
                raise error
            return f"booking {number}" if ending == "done" else f"Error: rejection {number}"

        outcome = None
        with contextlib.suppress(TimeoutError, Crash, NotApplied):
            outcome = self.gov.session(chat, user=user).call("book", {"seat": seat, "wording": number}, tool)
        rivals = [each for each in self.attempts if each.seat == seat]
        own = [each for each in rivals if (each.user == user if each.user else each.chat == chat)]
        others = [each for each in rivals if each.chat == chat or self.scope == "everyone"]
        assert bool(keys) == (not own and not others)
        if not keys:
            self.check_repeat(outcome, sorted(own, key=lambda each: each.user is None))
        elif ending != "not applied":
            self.note_attempt(Attempt(chat, user, seat, "", keys[0], self.clock(), ending, None), outcome)

    def check_repeat(self, outcome, own):
        if own and own[0].state == "done" and not own[0].is_followed:
            assert (outcome.status, outcome.value) == ("already_done", own[0].result)
        else:
            assert (outcome.status, outcome.has_value) == ("refused", False)
            assert ("rejection" in outcome.notice) == bool(own and own[0].state == "rejected")

    def note_attempt(self, attempt, outcome):
        assert attempt.key not in self.reversed_keys
        if attempt.state != "crash":
            self.follow(attempt.seat)
        else:
            self.gov.close()
            self.gov, attempt.state = self.start(), "lost"
            attempt.has_crashed = True
        known = {each.id for each in self.attempts}
        unsettled = [  # one that was undone stays listed until its repeat frees it
            each
            for each in self.gov.unsettled()
            if each.id not in known and each.idempotency_key not in self.reversed_keys
        ]
        assert [each.idempotency_key for each in unsettled] == [attempt.key] * (attempt.state != "done")
        attempt.id = unsettled[0].id if unsettled else outcome.attempt_id
        attempt.result = outcome and outcome.value
        self.attempts.append(attempt)

    @rule(seat=SEATS, tool=st.sampled_from(["cancel", "note"]), succeeds=st.booleans())
    def write_to_the_seat(self, seat, tool, succeeds):
        self.gov.session(user="staff").call(
            tool, {"seat": seat}, lambda seat: "ok" if succeeds else "Error: no"
        )
        self.follow(seat)
        for each in self.in_state("done", "rejected") if tool == "cancel" and succeeds else ():
            if each.seat == seat:
                self.free(each)

    @precondition(lambda self: self.in_state("rejected", "lost"))
    @rule(data=st.data(), applied=st.booleans())
    def settle(self, data, applied):
        attempt = data.draw(st.sampled_from(self.in_state("rejected", "lost")))
        if applied:
            attempt.state, attempt.ended, attempt.result = "done", self.clock(), f"settled {attempt.id}"
            self.gov.settle(attempt.id, applied=True, result=attempt.result)
            if attempt.has_crashed:  # when it landed is not known, so any other write may have followed it
                was_written = attempt.seat in self.written
                self.follow(attempt.seat)
                attempt.is_followed = was_written
        else:
            self.gov.settle(attempt.id, applied=False)
            self.attempts.remove(attempt)

    @precondition(lambda self: self.in_state("done"))
    @rule(data=st.data())
    def release(self, data):
        attempt = data.draw(st.sampled_from(self.in_state("done")))
        self.gov.release(attempt.id)
        self.free(attempt)

    @rule(seconds=st.sampled_from([100, 550]))
    def wait(self, seconds):
        self.clock.advance(seconds)
        self.attempts = [each for each in self.attempts if self.clock() < each.ended + WINDOW]

    @invariant()
    def every_unknown_outcome_is_listed(self):
        assert {each.id for each in self.in_state("rejected", "lost")} <= {
            each.id for each in self.gov.unsettled()
        }


@pytest.mark.parametrize("scope", ["user", "everyone"])
def test_a_write_runs_exactly_when_the_model_says_that_it_may(store_url, scope):
    examples = 120 if store_url == "memory://" else 15
    run_state_machine_as_test(
        lambda: Bookings(store_url, scope), settings=settings(max_examples=examples, stateful_step_count=25)
    )
