import asyncio
import functools

import pytest

from governor_core import Read
from governor_core.keys.origin import origin_of
from governor_core.stores import MemoryStore
from tests.support.doubles import Counter


@pytest.mark.parametrize(
    ("share", "first", "second", "shared"),
    [
        ("session", ("a", "alice"), ("a", "alice"), True),
        ("session", ("a", "alice"), ("b", "alice"), False),
        ("session", ("a", "alice"), ("a", "bob"), False),
        ("session", ("a", "alice"), ("a", None), False),
        ("session", ("a", None), ("a", "None"), False),
        ("session", ("b:c", "a"), ("c", "a:b"), False),
        ("session", (None, None), (None, None), False),
        ("user", ("a", "alice"), ("b", "alice"), True),
        ("user", ("a", "alice"), ("a", "Alice"), False),
        ("user", ("a", None), ("a", None), True),
        ("user", ("a", None), ("b", None), False),
        ("everyone", ("a", "alice"), ("b", None), True),
    ],
)
def test_who_shares(make, share, first, second, shared):
    gov, tool = make({"read": Read(share=share)}), Counter()
    values = [gov.session(id, user=user).call("read", {}, tool).value for id, user in (first, second)]
    assert values == [1, 1 if shared else 2]


def test_a_version_separates_results(make):
    store, tool = MemoryStore(), Counter()
    sessions = [make({"read": Read(version=version)}, store=store).session("s") for version in (1, 2, 1)]
    assert [session.call("read", {}, tool).value for session in sessions] == [1, 2, 1]


def test_one_memory_store_serves_one_namespace(make):
    make(store=(store := MemoryStore()), namespace="shop")
    with pytest.raises(ValueError, match="already serves the namespace 'shop'"):
        make(store=store, namespace="bank")


def test_ignored_arguments_reach_the_tool_and_not_the_key(make):
    session = make({"read": Read(ignore="trace")}).session()
    assert [session.call("read", {"trace": n}, lambda trace: trace).value for n in (1, 2)] == [1, 1]


def test_nested_sessions_inherit_the_user_and_cannot_change_it(make):
    gov = make()
    early = gov.session("early")
    with gov.session("outer", user="alice"):
        assert gov.session("inner").user == "alice"
        with early:
            assert early.user == "alice"
        with pytest.raises(ValueError, match="two different users"), gov.session("inner", user="bob"):
            pass
        assert make().session("of another governor").user is None
    assert gov.session("after").user is None


def test_origins_differ_where_a_tool_could_answer_differently():
    class Client:
        def get(self):
            return self

    def closing_over(thing):
        return lambda: thing

    one, other = Client(), Client()
    for build in (
        closing_over,
        lambda thing: functools.partial(print, thing),
        lambda thing: lambda x=thing: x,
    ):
        assert origin_of(build("acme")) == origin_of(build("acme"))
        assert origin_of(build(one)) == origin_of(build(one))
        distinct = [
            build(thing) for thing in ("acme", "globex", 1, True, one, other, {}, {}, one.get, other.get)
        ]
        assert len({origin_of(each) for each in distinct}) == len(distinct)
    assert origin_of(lambda: 1) != origin_of(lambda: 2)
    assert len({origin_of(Client()) for _ in range(50)}) == 50  # though their addresses are reused


async def test_a_session_in_an_abandoned_generator_does_not_outlive_it(make):
    gov = make()

    async def stream():
        with gov.session(user="alice"):
            yield

    generator = stream()
    await anext(generator)
    await asyncio.ensure_future(generator.aclose())  # in a task of its own, as the event loop would
    assert gov.session().user is None


async def test_a_task_keeps_the_session_that_it_was_started_in(make):
    gov = make()

    async def later():
        return gov.session().user

    with gov.session(user="alice"):
        task = asyncio.create_task(later())
    assert await task == "alice"
