import functools
from datetime import timedelta

import pytest

from governor_core import Governor, GovernorWarning, Poll, Read, Status, Write
from governor_core.stores import MemoryStore
from tests.support.doubles import Counter


def twice(gov, name, **args):
    session, tool = gov.session(), Counter()
    return [session.call(name, args, tool) for _ in range(2)][1]


def test_nothing_is_guessed_from_a_name(make):
    outcome = twice(make(), "get_order", order_id="7")
    assert (outcome.status, outcome.value, outcome.reason) == ("executed", 2, "not declared")


def test_an_exact_name_beats_a_glob_and_then_the_first_glob_wins(make):
    gov = make({"get_*": Read(), "get_f*": Write(), "get_token": Write()})
    assert twice(gov, "get_file").status is Status.CACHED
    assert twice(gov, "get_token").status is Status.EXECUTED
    assert twice(gov, "GET_FILE").status is Status.EXECUTED


@pytest.mark.parametrize(("policy", "seconds"), [(Read(), 300), (Read(ttl=timedelta(minutes=1)), 60)])
def test_a_read_is_served_until_its_ttl(make, clock, policy, seconds):
    session, tool = make({"read": policy}).session(), Counter()
    session.call("read", {}, tool)
    clock.advance(seconds - 1)
    assert session.call("read", {}, tool).value == 1
    clock.advance(1)
    outcome = session.call("read", {}, tool)
    assert (outcome.value, outcome.reason) == (2, "expired")


@pytest.mark.parametrize("policy", [Read(ttl=0), Poll(), Write()])
def test_these_always_run(make, policy):
    gov = make({"tool": policy})
    assert twice(gov, "tool").value == 2
    assert gov.stats().size == 0


def test_a_function_declares_each_call(make):
    gov = make(
        {"editor": lambda args: (Read if args["command"] == "view" else Write)(resources="file:{path}")}
    )
    session, view = gov.session(), Counter()
    look = functools.partial(session.call, "editor", {"command": "view", "path": "a.py"}, view)
    assert [look().value, look().value] == [1, 1]
    session.call("editor", {"command": "edit", "path": "./a.py"}, Counter())
    assert look().value == 2


@pytest.mark.parametrize("declare", [lambda args: args["secret"], lambda args: "read"])
def test_a_declaring_function_that_fails_makes_a_write(make, declare):
    session, read = make({"broken": declare, "read": Read(resources="x")}).session(), Counter()
    session.call("read", {}, read)
    outcome = session.call("broken", {}, Counter())
    assert "declaring function" in outcome.reason and "secret" not in outcome.reason
    assert session.call("read", {}, read).value == 2


def test_a_template_that_names_no_argument_draws_one_warning(make):
    session = make({"get_order": Read(resources="order:{order}")}).session()
    with pytest.warns(GovernorWarning, match="names 'order'.*Did you mean 'order_id'") as caught:
        for _ in range(3):
            session.call("get_order", {"order_id": "7"}, lambda order_id: "open")
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Read(ttl=True), r"Read\(ttl=\) must be seconds or a timedelta"),
        (lambda: Read(ttl="60"), r"Read\(ttl=\) must be seconds"),
        (lambda: Read(ttl=-1), r"Read\(ttl=\) must be a finite time"),
        (lambda: Read(ttl=float("nan")), r"Read\(ttl=\) must be a finite time"),
        (lambda: Read(share="users"), "Did you mean 'user'"),
        (lambda: Read(resources=7), r"Read\(resources=\) must be a template"),
        (lambda: Read(resources=""), "must not be empty"),
        (lambda: Read(resources="order:{id"), "not a valid template"),
        (lambda: Write(resources=["order:{}"]), "unsupported placeholder"),
        (lambda: Write(resources=["order:{id!r}"]), "unsupported placeholder"),
        (lambda: Read(ignore=[1]), r"Read\(ignore=\)"),
        (lambda: Read(vary="tenant"), "'state', 'context', 'config'"),
        (lambda: Read(etag="abc"), r"Read\(etag=\) must be a function"),
        (lambda: Read(is_error=True), r"Read\(is_error=\) must be a function"),
        (lambda: Poll(deadline=0), r"Poll\(deadline=\)"),
        (lambda: Governor({"a": Read}), r"write Read\(\)"),
        (lambda: Governor({"a": "read"}), "'a' must be declared as Read"),
        (lambda: Governor({"": Read()}), "name must not be empty"),
        (lambda: Governor([Read()]), "tools must map names to declarations"),
        (lambda: Governor(store="mongo://me:hunter2@db"), r"^(?!.*hunter2).*'memory://'"),
        (lambda: Governor(store="memory://?max_entry=5"), "Did you mean 'max_entries'"),
        (lambda: Governor(store="memory://?max_bytes=lots"), "max_bytes in the store's URL"),
        (lambda: Governor(store=MemoryStore), "store must be"),
        (lambda: Governor(namespace=""), "namespace must not be empty"),
        (lambda: Governor(loops=5), "loops must be True or False"),
        (lambda: Governor(clock=5), "clock must be a function"),
        (lambda: Governor(clock=lambda: "noon"), "clock must give epoch seconds"),
        (lambda: Governor(grace=True), "grace must be seconds"),
        (lambda: Governor().session(""), "id must not be empty"),
        (lambda: Governor().session("s", user=" "), "user must not be empty"),
        (lambda: Governor().session("s", user=object()), "user must be a string"),
        (lambda: Governor().session().call("a", [], print), "must be a dict"),
        (lambda: Governor().session().call("a", {}, None), "must be a function"),
        (lambda: Governor().invalidate(), "needs resources"),
        (lambda: Governor().invalidate(""), "must not be empty"),
        (lambda: Governor().invalidate(arguments={}), "needs resources"),
        (lambda: Governor().subscribe("print"), "listener must be a function"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()
