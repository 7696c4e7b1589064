import inspect

import pytest

from governor_core import NoResult, Read, Write
from tests.support.doubles import Counter


def test_it_keeps_the_signature_and_every_spelling_is_one_call(make):
    gov, runs = make(), Counter()

    def get_order(order_id: str, full: bool = False) -> int:
        """Get an order."""
        return runs()

    governed = gov.govern(Read(resources="order:{order_id}"))(get_order)
    assert inspect.signature(governed) == inspect.signature(get_order)
    assert (governed.__name__, governed.__doc__) == ("get_order", "Get an order.")
    with gov.session():
        assert [governed("7"), governed(order_id="7"), governed("7", False), governed("7", True)] == [
            1,
            1,
            1,
            2,
        ]
        for spelling in ({"order_id": "7"}, {"order_id": "7", "full": False}):
            before = governed("7")
            gov.invalidate(tool="get_order", arguments=spelling)
            assert governed("7") != before


async def test_async_functions_and_declarations_by_name(make):
    gov, runs = (
        make({"get": Read(resources="order:{id}"), "cancel": Write(resources="order:{id}")}),
        Counter(),
    )

    @gov.govern
    async def get(id):
        return runs()

    @gov.govern(name="cancel")
    async def anything(**arguments):
        return "ok"

    assert inspect.iscoroutinefunction(get)
    with gov.session():
        seen = [await get(7), await anything(id=8), await get(7), await anything(id=7), await get(7)]
    assert seen == [1, "ok", 1, "ok", 2]


@pytest.mark.parametrize(("share", "second"), [("session", 2), ("user", 2), ("everyone", 1)])
def test_outside_a_session_each_call_is_its_own(make, share, second):
    read = make().govern(Read(share=share), name="read")(Counter())
    assert [read(), read()] == [1, second]


def test_each_object_has_its_own_results(make):
    gov = make()

    class Tenant:
        def __init__(self, name):
            self.name, self.runs = name, 0

        @gov.govern(Read(share="everyone"))
        def who(self):
            self.runs += 1
            return self.name

    acme, globex = Tenant("acme"), Tenant("globex")
    assert [acme.who(), globex.who(), acme.who(), acme.runs] == ["acme", "globex", "acme", 1]
    assert [gov.session().call("who", {}, each.who).value for each in (acme, globex)] == ["acme", "globex"]


def test_it_joins_the_session_of_the_call_around_it_and_is_governed_once(make):
    gov = make({"outer": Write(resources=[])})
    read = gov.govern(Read(), name="read")(Counter())
    session = gov.session(user="alice")
    assert [session.call("outer", {}, read).value for _ in range(2)] == [1, 1]
    assert gov.session(user="bob").call("read", {}, read).value == 2
    assert gov.stats().tools["read"].calls == 3


def test_a_call_that_does_not_run_raises(make):
    gov = make()
    write = gov.govern(Counter("same"), name="write")
    with gov.session() as session, pytest.raises(NoResult, match="loop"):
        session.new_turn()
        for _ in range(6):
            write()


def test_mistakes_are_named(make):
    gov = make({"pay": Write()})
    with pytest.raises(ValueError, match="already declared differently"):
        gov.govern(Read(), name="pay")(lambda: 1)
    with pytest.raises(TypeError, match=r"write Read\(\)"):
        gov.govern(Read)
    with pytest.raises(TypeError, match="generator"):
        gov.govern(lambda: (yield))


def test_one_function_cannot_be_made_as_a_write_and_as_a_read(make):
    gov = make()

    def build(declaration):
        @gov.govern(declaration)
        def sql(query):
            return query

    build(Write())
    with pytest.raises(ValueError, match="already declared differently"):
        build(Read())


@pytest.mark.parametrize("spelling", [{}, {"limit": 10}, {"limit": 10, "cls": "economy"}])
def test_a_call_is_invalidated_however_its_defaults_are_spelled(make, spelling):
    gov, runs = make(), Counter()

    @gov.govern(Read(share="everyone"))
    def seats(cls="economy", limit=10):
        return runs()

    assert [seats(), seats(limit=20)] == [1, 2]
    gov.invalidate(tool="seats", arguments=spelling)
    assert [seats(), seats(limit=20)] == [3, 2]
