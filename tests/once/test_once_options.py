"""Who counts as the same caller, which calls count as the same write, and what frees a claim."""

import itertools
import json
import re
import threading
from concurrent.futures import Future

import pytest

from governor_core import Governor, GovernorWarning, NoResult, NotApplied, Poll, Write, idempotency_key
from tests.support.doubles import PATIENCE, Counter, in_thread

pytestmark = pytest.mark.every_store

ORDER, SEAT = {"order": 7}, {"seat": "1A"}


def once(**options):
    return Write(once_within=600, **options)


def statuses(*outcomes):
    return [each.status.value for each in outcomes]


class TestCallers:
    def test_signing_in_does_not_open_the_window(self, make):
        gov, pay = make({"refund": once()}), Counter("paid")
        gov.session("chat").call("refund", ORDER, pay)
        repeat = gov.session("chat", user="alice").call("refund", {"order": 7.0}, pay)
        assert (repeat.status, repeat.value, pay.runs) == ("already_done", "paid", 1)
        assert gov.session("other", user="bob").call("refund", ORDER, pay).status == "executed"

    def test_signing_out_does_not_open_it_and_shows_no_result(self, make):
        gov, pay = make({"refund": once()}), Counter("to alice's card")
        gov.session("chat", user="alice").call("refund", ORDER, pay)
        repeat = gov.session("chat").call("refund", ORDER, pay)
        assert (repeat.status, repeat.has_value, pay.runs) == ("refused", False, 1)

    def test_a_sign_in_that_races_the_write_pays_once(self, make):
        gov, pay, start = make({"refund": once()}), Counter(), threading.Barrier(6)

        def refund(user):
            start.wait(PATIENCE)
            return gov.session("chat", user=user).call("refund", ORDER, pay)

        for each in [in_thread(refund, user) for user in [None, "alice"] * 3]:
            each.result()
        assert pay.runs == 1

    def test_outside_any_session_a_repeat_is_refused_and_gets_no_result(self, make):
        gov, pay = make(), Counter("receipt 1")
        refund = gov.govern(once(), name="refund")(pay)
        assert refund(order=7) == "receipt 1"
        with pytest.raises(NoResult) as refusal:
            refund(order=7)
        assert "receipt" not in str(refusal.value) and pay.runs == 1
        refund(order=8)
        assert pay.runs == 2

    def test_a_write_inside_a_call_outside_any_session_is_held_too(self, make):
        gov, pay = make(), Counter()
        refund = gov.govern(once(), name="refund")(pay)
        handle = gov.govern(name="handle")(lambda: refund(order=7))
        handle()
        with pytest.raises(NoResult):
            handle()
        assert pay.runs == 1

    def test_a_subagent_with_no_id_works_for_the_conversation_around_it(self, make):
        gov, pay = make({"refund": once()}), Counter()
        for _ in range(2):
            gov.session("chat").call("delegate", {}, lambda: gov.session().call("refund", ORDER, pay).status)
        assert pay.runs == 1

    @pytest.mark.parametrize("first", ["receipt for alice", "Error: alice's card is blocked"])
    def test_for_everyone_another_caller_is_refused_and_learns_nothing(self, make, first):
        gov, pay = make({"refund": once(once_scope="everyone")}), Counter(first)
        gov.session("a", user="alice").call("refund", ORDER, pay)
        for attempt in gov.unsettled():
            gov.settle(attempt.id, applied=True, result="receipt for alice")
        for other in (gov.session("a", user="bob"), gov.session("a"), gov.session()):
            repeat = other.call("refund", ORDER, pay)
            assert (repeat.status, repeat.has_value) == ("refused", False)
            assert "alice" not in repeat.notice + repeat.reason
        own = gov.session("b", user="alice").call("refund", ORDER, pay)
        assert (own.status, own.value, pay.runs) == ("already_done", "receipt for alice", 1)

    def test_users_who_race_for_everyones_write_pay_once_with_one_key(self, make):
        gov, start, paid = make({"refund": once(once_scope="everyone")}), threading.Barrier(6), []

        def refund(user):
            start.wait(PATIENCE)
            return gov.session(user=user).call("refund", ORDER, lambda order: paid.append(order)).status

        told = sorted(each.result() for each in [in_thread(refund, f"user {n}") for n in range(6)])
        assert (told, paid, gov.unsettled()) == (["executed"] + ["refused"] * 5, [7], [])


class TestOnceKey:
    def test_a_reworded_retry_is_a_repeat_and_is_told_what_was_not_applied(self, make):
        session, send = make({"mail": once(once_key=["to"])}).session(user="alice"), Counter("sent")
        calls = [("ann", "Hi"), ("ann", "Hello"), ("ann", "Hi"), ("ben", "Hi")]
        told = [session.call("mail", {"to": to, "body": body}, send) for to, body in calls]
        assert statuses(*told) == ["executed", "already_done", "already_done", "executed"]
        assert ["were not applied" in each.notice for each in told[1:3]] == [True, False]

    def test_the_idempotency_key_follows_the_key_and_the_scope(self, make):
        gov, seen = make({"refund": once(once_key="order", once_scope="everyone")}), set()

        def lost(order, reason):
            seen.add(idempotency_key())
            return "Error: no reply"

        for user in ("alice", "bob"):
            gov.session(user=user).call("refund", {"order": 7, "reason": user}, lost)
            (attempt,) = gov.unsettled()
            gov.settle(attempt.id, applied=False)
            assert seen == {attempt.idempotency_key}

    @pytest.mark.parametrize("later", [{"once_key": "order"}, {"once_scope": "everyone"}])
    def test_a_deploy_that_changes_the_options_does_not_open_the_window(self, make, later):
        first, pay = make({"refund": once()}), Counter()
        second = make({"refund": once(**later)}, store=first._engine.services.client.store)
        args = {"order": 7, "reason": "late"}
        told = [gov.session(user="alice").call("refund", args, pay) for gov in (first, second)]
        assert statuses(*told) == ["executed", "already_done"]

    def test_a_misspelt_key_warns_and_calls_nothing_done(self, make):
        session = make({"refund": once(once_key="ordr")}).session()
        with pytest.warns(GovernorWarning, match="'ordr'.*Did you mean 'order'"):
            told = [session.call("refund", {"order": n}, lambda order: "paid") for n in (7, 8)]
        assert statuses(*told) == ["executed", "refused"]


@pytest.fixture
def airline(make):
    def airline(book=None, **options):
        return make(
            {
                "book": book or once(resources=["seat:{seat}", "manifest"], undone_by="cancel_*"),
                "cancel_*": Write(resources=["seat:{seat}", "manifest"]),
                "note": Write(resources="seat:{seat}:note"),
                "mail": Write(resources=[]),
                "status": Poll(resources="seat:{seat}"),
            },
            **options,
        )

    return airline


class TestLaterWrites:
    @pytest.mark.parametrize("between", ["cancel_seat", "note", "undeclared"])
    @pytest.mark.parametrize("then", [lambda gov: None, lambda gov: gov.invalidate("seat"), Governor.clear])
    def test_after_an_overlapping_write_a_repeat_is_refused_with_the_facts(self, airline, between, then):
        gov, book = airline(once(resources="seat:{seat}")), Counter("confirmation 1")
        session = gov.session(user="alice")
        session.call("book", SEAT, book)
        session.call(between, SEAT, Counter("ok"))
        then(gov)
        repeat = session.call("book", SEAT, book)
        assert (repeat.status, repeat.has_value, book.runs) == ("refused", False, 1)
        assert "'book' succeeded" in repeat.notice and repr(between) in repeat.notice

    def test_an_undeclared_write_after_signing_in_counts(self, airline):
        gov = airline(once(resources="seat:{seat}"))
        gov.session("chat").call("book", SEAT, Counter())
        alice = gov.session("chat", user="alice")
        alice.call("undeclared", {}, Counter())
        assert alice.call("book", SEAT, Counter()).status == "refused"

    def test_setting_a_value_back_is_not_called_done(self, make):
        session = make({"set": once(resources="address")}).session()
        told = [session.call("set", {"to": each}, Counter()) for each in "ABAB"]
        assert statuses(*told) == ["executed", "executed", "refused", "already_done"]

    def test_what_does_not_write_to_its_resource_leaves_it_done(self, airline):
        gov = airline(once(resources="seat:{seat}"))
        session = gov.session(user="alice")
        session.call("book", SEAT, Counter())
        session.call("note", {"seat": "2B"}, Counter())
        session.call("mail", {}, Counter())
        session.call("status", SEAT, Counter())
        gov.session(user="bob").call("undeclared", {}, Counter())
        repeat = session.call("book", SEAT, Counter())
        assert repeat.status == "already_done" and "check" not in repeat.notice
        gov.invalidate("seat:1A")
        repeat = session.call("book", SEAT, Counter())
        assert repeat.status == "already_done" and "outside the agent" in repeat.notice

    def test_a_write_that_is_running_or_that_another_service_made_counts(self, airline, make, gate):
        gov = airline(once(resources="seat:{seat}"))
        other = make({"cancel": Write(resources="seat:{seat}")}, store=gov._engine.services.client.store)
        session = gov.session(user="alice")
        session.call("book", SEAT, Counter())
        cancelling = in_thread(other.session().call, "cancel", SEAT, gate.before("ok"))
        gate.reached()
        during = session.call("book", SEAT, Counter())
        gate.open()
        cancelling.result()
        assert statuses(during, session.call("book", SEAT, Counter())) == ["refused"] * 2

    @pytest.mark.memory_only
    def test_a_store_that_has_forgotten_the_later_writes_calls_nothing_done(self, airline):
        session = airline(once(resources="seat:{seat}"), store="memory://?max_marks=20").session()
        session.call("book", SEAT, Counter())
        for seat in ["1A", *range(30)]:
            session.call("note", {"seat": seat}, Counter())
        assert session.call("book", SEAT, Counter()).status == "refused"


class TestUndoing:
    def test_an_undo_frees_the_claim_once_and_changes_the_idempotency_key(self, airline):
        gov, keys = airline(), []
        session = gov.session(user="alice")

        def book(seat):
            keys.append(idempotency_key())
            return len(keys)

        for number in (1, 2, 3):
            told = [session.call("book", SEAT, book) for _ in range(2)]
            assert statuses(*told) == ["executed", "already_done"] and told[1].value == number
            gov.session(user="support").call("cancel_seat", SEAT, Counter("ok"))
            session.call("note", SEAT, Counter())
            gov.clear()
        assert len(set(keys)) == 3

    def test_the_new_key_holds_through_retries_and_past_the_window(self, airline, clock):
        session, keys = airline().session(), []

        def book(seat):
            keys.append(idempotency_key())
            if len(keys) == 2:
                raise NotApplied

        session.call("book", SEAT, book)
        session.call("cancel_seat", SEAT, Counter("ok"))
        clock.advance(600)
        with pytest.raises(NotApplied):
            session.call("book", SEAT, book)
        session.call("book", SEAT, book)
        assert keys[0] != keys[1] == keys[2]

    @pytest.mark.parametrize(
        ("tool", "seat", "result"),
        [
            ("note", "1A", "ok"),
            ("cancel_seat", "2B", "ok"),
            ("cancel_seat", "1A", "Error: too late"),
            *(("cancel_seat", unsure, "ok") for unsure in (None, "", "*", "..", ".", "/", "1*", "1a")),
        ],
    )
    def test_nothing_else_frees_it(self, airline, tool, seat, result):
        session, book = airline().session(), Counter()
        session.call("book", SEAT, book)
        session.call(tool, {"seat": seat}, Counter(result))
        assert (session.call("book", SEAT, book).status, book.runs) == ("refused", 1)

    def test_an_undo_that_began_before_the_write_ended_frees_nothing(self, airline, gate):
        session, book = airline().session(), Counter()
        cancelling = in_thread(session.call, "cancel_seat", SEAT, gate.before("nothing to cancel"))
        gate.reached()
        session.call("book", SEAT, book)
        gate.open()
        cancelling.result()
        assert (session.call("book", SEAT, book).status, book.runs) == ("refused", 1)

    def test_a_write_that_may_still_land_is_freed_only_after_it_is_settled(self, airline):
        gov = airline()
        session = gov.session()
        with pytest.raises(TimeoutError):
            session.call("book", SEAT, Counter(TimeoutError()))
        session.call("cancel_seat", SEAT, Counter("ok"))
        assert session.call("book", SEAT, Counter()).status == "refused"
        gov.settle(gov.unsettled()[0].id, applied=True)
        assert session.call("book", SEAT, Counter()).status == "refused"
        session.call("cancel_seat", SEAT, Counter("ok"))
        assert session.call("book", SEAT, Counter()).status == "executed"

    @pytest.mark.parametrize(
        ("undone", "freed"),
        [
            (["slot:{at}", "user:{who}"], [True, False]),
            ("slot:{at}:seat", [True, False]),
            ("slot", [True, True]),
            ("slot:*", [True, True]),
        ],
    )
    def test_it_frees_exactly_the_writes_on_its_resources(self, make, undone, freed):
        book = once(resources=["slot:{at}", "user:{who}"], undone_by="cancel")
        session = make({"book": book, "cancel": Write(resources=undone)}).session()
        slots = [{"at": f"2027-01-05T{hour}:00", "who": "ann"} for hour in (10, 11)]
        for slot in slots:
            session.call("book", slot, Counter())
        session.call("cancel", slots[0], Counter())
        assert [session.call("book", slot, Counter()).status == "executed" for slot in slots] == freed

    @pytest.mark.parametrize(("written", "undone"), [("seat:{seat}", "seat"), ("cart", "cart")])
    def test_a_resource_with_no_argument_frees_only_the_callers_own(self, make, written, undone):
        gov = make({"book": once(resources=written, undone_by="cancel"), "cancel": Write(resources=undone)})
        alice, told = gov.session(user="alice"), []
        alice.call("book", SEAT, Counter())
        for user in ("bob", "alice"):
            gov.session(user=user).call("cancel", {}, Counter())
            told.append(alice.call("book", SEAT, Counter()))
        assert statuses(*told) == ["refused", "executed"]

    @pytest.mark.parametrize(
        ("booked", "result"), [(["1A", "1B"], "booked"), ("1A", "Error: the request timed out")]
    )
    def test_a_write_that_is_undone_in_part_or_may_land_downstream_stays_held(self, airline, booked, result):
        session = airline().session()
        session.call("book", {"seat": booked}, Counter(result))
        session.call("cancel_seat", SEAT, Counter())
        assert session.call("book", {"seat": booked}, Counter()).status == "refused"

    def test_under_a_once_key_it_is_the_first_calls_resources_that_count(self, airline):
        session = airline(once(resources="seat:{seat}", once_key="who", undone_by="cancel_*")).session()
        session.call("book", {"seat": "1A", "who": "ann"}, Counter())
        told = []
        for cancelled in ("2B", "1A"):
            session.call("cancel_seat", {"seat": cancelled}, Counter())
            told.append(session.call("book", {"seat": "2B", "who": "ann"}, Counter()))
        assert statuses(*told) == ["already_done", "executed"]

    def test_an_undo_with_no_resources_frees_nothing_and_says_so(self, make):
        session = make({"book": once(resources="seat:{seat}", undone_by="cancel")}).session()
        session.call("book", SEAT, Counter())
        with pytest.warns(GovernorWarning, match="'cancel' declares no resources"):
            session.call("cancel", SEAT, Counter())
        assert session.call("book", SEAT, Counter()).status == "refused"

    async def test_the_application_can_release_a_write_that_succeeded(self, make):
        gov = make({"refund": once(once_scope="everyone")})
        first = gov.session(user="alice").call("refund", ORDER, lambda order: idempotency_key())
        await gov.arelease(first.attempt_id)
        second = gov.session(user="bob").call("refund", ORDER, lambda order: idempotency_key())
        assert second.status == "executed" and second.value != first.value
        with pytest.raises(LookupError, match="no attempt"):
            gov.release(first.attempt_id)
        lost = gov.session().call("refund", {"order": 8}, Counter("Error: no reply"))
        with pytest.raises(ValueError, match="settle it"):
            gov.release(lost.attempt_id)


class TestFailures:
    def test_a_repeat_is_told_the_error_and_may_be_corrected(self, make):
        session = make({"book": once()}).session()
        session.call("book", {"seats": 9}, Counter("Error: not enough seats"))
        repeat = session.call("book", {"seats": 9}, Counter())
        assert repeat.status == "refused" and "'Error: not enough seats'" in repeat.notice
        assert "correct it" in repeat.notice and "other arguments" not in repeat.notice
        assert session.call("book", {"seats": 2}, Counter()).status == "executed"

    def test_after_a_lost_reply_it_may_not_and_no_secret_is_quoted(self, make):
        session = make({"book": once()}).session()
        with pytest.raises(ConnectionResetError):
            session.call("book", {}, Counter(ConnectionResetError("https://pay.test/?key=hunter2hunter2")))
        notice = session.call("book", {}, Counter()).notice
        assert "even with other arguments" in notice and "hunter2" not in notice

    @pytest.mark.parametrize(
        ("result", "status"),
        [
            ("Error: not enough seats", "executed"),
            ({"error": "not enough seats"}, "executed"),
            (ValueError("Declined by the bank"), "executed"),
            (KeyError(), "executed"),
            ("Error: no reply", "refused"),
            (TimeoutError("not enough time"), "refused"),
            (type("ReadTimeout", (Exception,), {})("not enough bytes"), "refused"),
            ("Error: timed out with not enough bytes", "refused"),
            ("Booked, though there are not enough meals", "already_done"),
        ],
    )
    def test_not_applied_takes_patterns(self, make, result, status):
        book = once(not_applied=[r"not enough \w+", re.compile("declined", re.IGNORECASE), KeyError])
        session = make({"book": book}).session()
        try:
            session.call("book", {}, Counter(result))
        except Exception as error:
            assert error is result
        assert session.call("book", {}, Counter()).status == status

    @pytest.mark.parametrize(
        "result", [(each for each in "a"), map(print, "a"), enumerate("a"), itertools.chain("a"), Future()]
    )
    def test_work_that_is_still_to_be_done_is_not_called_done(self, make, result):
        session = make({"send": once()}).session()
        with pytest.warns(GovernorWarning, match="gives a generator"):
            assert session.call("send", {}, Counter(result)).value is result
        assert session.call("send", {}, Counter()).status == "refused"


def test_the_policy_file_takes_every_option(tmp_path):
    options = {
        "once_key": ["seat"],
        "once_scope": "everyone",
        "undone_by": ["cancel"],
        "not_applied": ["full"],
    }
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in options.items())
    head = 'effect = "write"\nresources = "seat:{seat}"\n'
    (tmp_path / "p.toml").write_text(f"[tools.cancel]\n{head}[tools.book]\n{head}once_within = 600\n{lines}")
    gov, book = Governor.from_file(tmp_path / "p.toml"), Counter("Error: full", "booked")
    told = [gov.session(user=user).call("book", {**SEAT, "for": user}, book) for user in "aab"]
    gov.session().call("cancel", SEAT, Counter())
    told.append(gov.session(user="b").call("book", SEAT, book))
    assert statuses(*told) == ["executed", "executed", "refused", "executed"]
