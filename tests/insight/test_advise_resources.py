"""The resources that advice proposes, and how the simulation widens them."""

import io
import itertools
import json
import random
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from governor_core import Governor, GovernorWarning, Recording
from governor_core.insight import advise, simulate
from governor_core.insight.advising import widening
from tests.insight.conftest import proposed, uncommented
from tests.insight.test_advise_tools import tool
from tests.insight.test_exports import lines_of
from tests.support.doubles import Clock

ORDER = {"order_id": "7", "customer_id": "c1"}
SHOP = [
    ("get_customer", {"customer_id": "c1"}, {"credit": 0}),
    ("get_order", {"order_id": "7"}, json.dumps(ORDER)),
]


def episode(*calls):
    return {"calls": [{"tool": name, "args": args, "result": result} for name, args, result in calls]}


def recorded(*calls, **options):
    """Records calls ten seconds apart. Each has a user, a tool, arguments and a result."""
    with Governor(recording=Recording("trace", **options), clock=(clock := Clock()), loops=False) as gov:
        for user, name, args, result in calls:
            clock.advance(10)
            gov.session(f"chat of {user}", user=user).call(name, args, lambda result=result, **_: result)
    return "trace"


def resources(advice):
    return {name: keys.get("resources") for name, keys in proposed(advice).items()}


def played(advice):
    Path("advice.toml").write_text(advice, encoding="utf-8")
    found = simulate("trace", "advice.toml")
    return found.hits, found.stale


@pytest.mark.parametrize(
    ("write", "named"),
    [
        (("cancel_order", {"order_id": "7"}, ORDER), ["order:{order_id}", "customer:{$result.customer_id}"]),
        (("cancel_order", {"order_id": "7"}, "ok"), ["order:{order_id}", "customer"]),
        (("cancelOrder", {"id": "7"}, "ok"), ["order:{id}", "customer"]),
        (("cancel_order", {"order_number": "A7"}, "ok"), ["order", "customer"]),
        (("cancel_all", {"lines": [{"orderId": "7"}]}, "ok"), ["order:{lines.orderId}", "customer"]),
        (
            ("create_order", {"size": 1}, json.dumps({"id": "8", "customer": {"id": "c1"}})),
            ["order:{$result.id}", "customer:{$result.customer.id}"],
        ),
        (("cancel_order", {"order}{.id": "7"}, "ok"), ["order", "customer"]),
        (("notify_staff", {"message": "Hi"}, "ok"), ["staff"]),
        (("cancel_last_order", {}, "ok"), None),
        (("pay_invoice", {"invoice_id": "1"}, "ok"), None),
    ],
)
def test_a_write_names_what_it_shares_with_reads_or_stays_unknown(save, write, named):
    assert resources(advise(save(episode(*SHOP, write))))[write[0]] == named


def test_a_read_names_what_it_searches_and_the_records_that_it_holds(save):
    order = ("get_order", {"order_id": "7"}, {"parcel_id": "p", "lines": [{"product_id": 1}]})
    calls = [
        ("list_orders", {"customer_id": "c1"}, []),
        ("get_product", {"product_id": 1}, "tea"),
        ("get_weather", {"city": "Oslo"}, "cold"),
        ("update_product", {"product_id": 1}, "ok"),
        ("update_parcel", {"customer_id": "c1", "parcel_id": "p"}, "ok"),
    ]
    named = resources(advise(save(episode(order, *calls, ("cancel_order", {"order_id": "7"}, "ok")))))
    assert named["get_order"][1:] == ["product:{$result.lines.product_id}"]
    assert named["list_orders"] == ["customer:{customer_id}", "order"] and named["get_weather"] is None
    assert named["update_parcel"] == ["customer:{customer_id}", "order"]


@pytest.mark.parametrize(("path", "named"), [("/srv/a.txt", "file:{path}"), ("a.txt", "file")])
def test_a_file_is_named_only_by_an_absolute_path(save, path, named):
    read = ("read_content", {"path": "/srv/a.txt", "isUrl": False, "url": "u"}, "old")
    advice = advise(save(episode(read, ("write_file", {"path": path, "content": "new"}, "ok"))))
    assert resources(advice) == {"read_content": ["file:{path}", "url:{url}"], "write_file": [named]}


def test_a_writes_resources_stay_commented_out_until_its_results_were_seen():
    tools = [tool("read_file", path={}), tool("move_file", source={}, destination={})]
    advice = advise(tools=tools, accept="*")
    assert resources(advice) == {
        "read_file": ["file:{path}"],
        "move_file": ["file:{source}", "file:{destination}"],
    }
    assert tomllib.loads(advice)["tools"]["move_file"] == {"effect": "write"}
    calls = [("ann", *each) for each in [*SHOP, ("cancel_order", {"order_id": "7"}, ORDER)]]
    assert tomllib.loads(advise(recorded(*calls, digests=True)))["tools"]["cancel_order"] == {
        "effect": "write"
    }


@pytest.mark.parametrize(
    ("more", "added"), [({"to": "acc1"}, "account:{to}"), ({}, "account")], ids=["same id", "whole kind"]
)
def test_a_stale_hit_widens_the_write_before_it(save, more, added, monkeypatch):
    before, after = (("get_balance", {"account_id": "acc1"}, each) for each in (0, 5))
    others = [("get_order", {"order_id": "7"}, "open"), ("deposit_cash", {"account_id": "acc2"}, "ok")]
    refund = ("refund_order", {"order_id": "7", **more}, "ok")
    advice = advise(save(episode(before, *others, before, refund, after)), accept="get_*")
    assert resources(advice)["refund_order"] == ["order:{order_id}", added]
    assert resources(advice)["deposit_cash"] == ["account:{account_id}"]
    assert played(advice) == (1, 0) and "gives 1 hit," in advice and "get_balance was stale" in advice
    monkeypatch.setattr(widening, "MAX_CALLS", 4)  # so that the stale hit is not simulated
    advice = advise("trace", accept="get_*")
    assert played(advice) == (2, 1) and "On the first 4 calls" in advice


def test_another_users_write_comes_to_reach_a_read():
    before, after = (("ann", "get_menu", {}, each) for each in ("tea", "coffee"))
    calls = [before, before, ("bob", "publish", {}, "ok"), ("ann", "get_news", {}, "none"), after]
    advice = advise(recorded(*calls), accept="*")
    assert resources(advice) == {"get_menu": ["*"], "publish": ["*"], "get_news": None}
    assert played(advice) == (1, 0)


def test_a_change_from_outside_is_not_blamed_on_a_write_that_others_make_all_the_time():
    calls = [("ann", "get_rate", {}, 1), ("ann", "get_news", {}, "none"), ("ann", "get_rate", {}, 2)]
    advice = advise(recorded(*(each for call in calls for each in (("bob", "publish", {}, "ok"), call))))
    assert proposed(advice)["get_rate"]["ttl"] == 20 and resources(advice)["publish"] is None


def test_a_change_with_no_write_shortens_the_ttl_or_withdraws_the_read(save):
    old, other = ("get_rate", {}, 1), ("get_news", {}, "none")
    calls = [old] * 2 + [other, ("get_rate", {}, 2)]
    advice = advise(recorded(*(("ann", *each) for each in calls)), accept="get_rate")
    assert proposed(advice)["get_rate"]["ttl"] == 15 and played(advice) == (1, 0)
    with pytest.warns(GovernorWarning, match="'get_rate' is not accepted, as its result changed"):
        advice = advise(save(episode(*calls[1:])), accept="get_rate")
    assert proposed(advice)["get_rate"] == {"effect": "poll"} and played(advice) == (0, 0)


@pytest.mark.filterwarnings("ignore::governor_core.GovernorWarning")
@pytest.mark.parametrize("seed", range(8))
def test_no_advice_is_stale_on_its_traces_whatever_the_writes_really_change(seed):
    chance, versions, kinds = random.Random(seed), Counter(), ["order", "cart", "plan"]
    changes = {kind: chance.sample(kinds, chance.randint(1, 2)) for kind in kinds}

    def call(_):
        user, kind, number = chance.choice("abc"), chance.choice(kinds), chance.randrange(3)
        if chance.random() < 0.9:
            return user, f"get_{kind}", {f"{kind}_id": number}, f"{number}: {versions[kind, number]}"
        versions.update(itertools.product(changes[kind], [chance.choice([number, 0])]))
        return user, f"update_{kind}", {f"{kind}_id": number}, "ok"

    recorded(*map(call, range(120)))
    for advice in (uncommented(advise("trace")), advise("trace", accept="*", share="user")):
        hits, stale = played(advice)
        assert hits > stale == 0


def test_standard_input_is_simulated_too(save, monkeypatch):
    save(episode(*SHOP, *SHOP))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("trace").read_bytes())))
    assert "and 2 with every setting" in advise("-")


def test_descriptions_come_from_logged_requests_and_from_spans(save):
    request = {"model": "m", "messages": [], "tools": [tool("peruse", "Returns an order.")]}
    assert proposed(advise(save(request)))["peruse"]["effect"] == "read"
    text = b"".join(lines_of("openllmetry")).replace(b"get_order", b"peruse")
    assert 'its description says "get"' in advise(save(text))
