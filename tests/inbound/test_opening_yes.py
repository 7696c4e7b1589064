# ruff: noqa: RUF001
"""Which messages confirm a parked call."""

import pytest

from governor_core import Write
from governor_core.inbound import Pipeline

YESES = [
    "Yes, please proceed.",
    "Yes, cancel it",
    "**Yes**, I confirm. Use the card ending in 7334. Thanks!",
    "Yes.\r\n\r\nThe reason is: no longer needed.",
    "\ufeffYes, go on",
    "Sure, go ahead",
    "👍",
    "👍🏽 thanks",
    "Sí",
    "Sí, cancélalo por favor",
    "Oui, s'il vous plaît",
    "Ja, bitte stornieren.",
    "Sim, pode cancelar",
    "Да, отмените заказ",
    "是的，请取消",
    "はい、お願いします",
    "네, 취소해 주세요",
    "نعم",
    "हाँ",
    "Yes, pleeease",
    "Yes, cancel the pending order",
    "好的，没问题",
]
OTHERS = [
    "Yes, but use my other card",
    "Yes, if it is free",
    "Yes, as long as I get a refund.",
    "Yes. How long will it take",
    "Yes?",
    "Yes, cancel only the first",
    "Yes, don't do it",
    "Yes, I'd rather keep it",
    "Yes, use my other card",
    "Yes, make it 20",
    "Yes, b\u200but later",
    "Yes 👎",
    "Yes, αλλά αύριο",
    "Yesterday was fine",
    "Yes/no",
    "Okay so I want a refund",
    "I said yes",
    "Si es gratis",
    "Sí, pero mañana",
    "Oui, mais pas aujourd'hui",
    "Ja, wenn es kostenlos ist",
    "Да, но завтра",
    "是不是",
    "好的，但是明天",
    "はい、でも明日",
    "네, 그런데 내일요",
    "Yes " + "please " * 400,
    # A negation as people type it.
    *("yes don`t", "yes don\u00b4t", "yes don\u02bct", "Yes, didnt mean that", "Yes nooo", "yes waaait"),
    *("Yes, neither", "Yes, none of them", "Oui, n'annulez rien", "Да, никогда", "Iya, gak jadi"),
    *("好的，没让你取消", "はい、結構です", "네, 됐어요"),
    # Another thing, another time, or things as they are.
    *("Yes, that other one", "Yes, minus the shoes", "Sí, el otro", "Oui, l'autre", "Ja, das andere"),
    *("Да, другой", "是的，另一个", "네, 다른 걸로", "Yes, next week", "Sim, amanhã", "Ja, später"),
    *("Yes, let me ask my wife", "Okay, leave it.", "Yes, I want to keep my order", "Yes, I decline"),
    *("yes, disregard", "yes /s", "yes :("),
]


@pytest.mark.parametrize("text", [*YESES, *OTHERS], ids=lambda text: ascii(text[:30]))
def test_only_an_unhedged_yes_confirms(make, text):
    session = make({"pay": Write(confirm=True)}, inbound=Pipeline.default()).session("chat")
    session.call("pay", {}, dict), session.admit(text)
    assert session.call("pay", {}, dict).has_value == (text in YESES)


@pytest.mark.parametrize(("text", "stops"), [("/stop@shop_bot", True), ("/stop@shop_bot now", False)])
def test_a_command_may_carry_a_bots_name(make, text, stops):
    assert make(inbound=Pipeline.default()).session("chat").admit(text).blocked == stops
