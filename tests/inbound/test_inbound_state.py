"""The built-in steps that keep state: each on another worker too, where the store is shared."""

import pytest

from governor_core import Read, Write
from governor_core.inbound import Pipeline, Profile, human_gate, mcp_profile
from governor_core.stores import MemoryStore
from governor_core.transcript import ToolOffer
from tests.support.doubles import Counter
from tests.support.models import Model, request

pytestmark = pytest.mark.every_store


@pytest.fixture
def workers(make, store_url):
    def workers(*steps, **options):
        declared = {"get_*": Read(), "merge": Write(server="github")}
        first = make(declared, inbound=Pipeline.default(*(step() for step in steps)), **options)
        if store_url == "memory://":
            return first, first
        return first, make(declared, inbound=Pipeline.default(*(step() for step in steps)), **options)

    return workers


def test_only_the_owners_yes_or_no_answers_a_pending_question(workers):
    answers = []
    one, other = workers(
        lambda: human_gate(on_answer=lambda message: answers.append(message.diagnostics["human_gate"]))
    )
    asking = one.session("room", user="team", sender="ann")
    id = asking.put_question("Deploy?")
    for user, sender, text in [
        ("team", "bob", "yes"),
        ("team", None, "yes"),
        ("eve", "ann", "yes"),
        ("team", "ann", "yes, but when?"),
    ]:
        assert not other.session("room", user=user, sender=sender).admit(text).blocked
    assert asking.answer_to(id) is None
    hers = other.session("room", user="team", sender="ann")
    assert (hers.admit("Yes!").reply, hers.admit("no").blocked) == ("Approved.", False)
    assert asking.answer_to(id) is True and answers == [{"id": id, "question": "Deploy?", "approved": True}]
    second = asking.put_question("Again?")
    assert hers.admit("no").reply == "Declined." and asking.answer_to(second) is False


async def test_a_question_expires_and_no_tool_can_answer_it(workers, clock):
    session = workers()[0].session(user="ann")
    id = await session.aput_question("Deploy?", expires=60)
    assert session.call("delegate", {}, lambda: session.admit("yes").blocked).value is False
    assert await session.aanswer_to(id) is None
    clock.advance(60)
    assert not session.admit("yes").blocked
    with pytest.raises(LookupError, match="expired"):
        session.answer_to(id)


def test_a_bot_is_silenced_from_its_sixth_message_and_people_never(workers, clock):
    govs = workers()

    def say(number, **who):
        return govs[number % 2].session("room").admit(f"message {number} of {who}", **who)

    assert [say(number, sender="bot", is_bot=True).dropped for number in range(7)] == [False] * 5 + [True] * 2
    assert not say(0, sender="another", is_bot=True).blocked
    assert not any(say(number, sender="ann").blocked for number in range(10))
    clock.advance(120)
    assert not say(0, sender="bot", is_bot=True).blocked


def test_bots_that_echo_each_other_are_silenced(workers):
    one, other = workers()
    said = [(one, "a", True), (other, "ann", False), (other, "b", True), (one, "a", True)]
    dropped = [
        gov.session("room", user=name, is_bot=is_bot).admit("Thank  you!").dropped
        for gov, name, is_bot in said
    ]
    assert dropped == [False, False, True, True]


@pytest.mark.parametrize("then", [[], ["Do this instead"]])
def test_stop_ends_the_running_turn_even_if_another_message_follows(workers, store_url, then):
    one, other = workers(loops=False)
    running, model, tool = one.session("chat", user="ann"), Model(), Counter()
    running.new_turn(), running.admit("Work")
    running.call("get_order", {}, tool)
    other.session("chat", user="bob").admit("/stop")
    assert running.step(request("Work"), model).text == "answer 1"
    assert other.session("chat", user="ann").admit(" /STOP ").reply == "Stopped."
    for text in then:
        other.session("chat", user="ann").admit(text)
    assert "as you asked" in running.step(request("Work"), model).text and running.stopped
    assert [running.call(name, {}, tool).status for name in ("pay", "get_order")] == ["stopped"] * 2
    assert (model.calls, tool.runs) == (1, 1)
    running.new_turn(), running.admit("Again")
    assert running.call("pay", {}, tool).status == "executed"


def test_a_stop_with_nothing_running_does_not_end_the_next_turn(workers):
    one, other = workers()
    other.session("chat").admit("/abort")
    session = one.session("chat")
    session.admit("Work"), session.new_turn()
    assert session.call("pay", {}, Counter()).status == "executed"


def test_a_profile_is_what_is_offered_and_all_that_may_run(workers):
    profiles = {
        "shop": Profile(tools="get_*"),
        "code": Profile(servers="git*", keywords=["pull request", "c++"]),
    }
    one, other = workers(
        lambda: mcp_profile(
            profiles, default="shop", choose=lambda message: "shop" if message.text == "back" else None
        )
    )
    here, there = one.session("chat", user="ann"), other.session("chat", user="ann")

    def seen():
        offers = [ToolOffer("get_order"), ToolOffer("merge"), ToolOffer("pay")]
        offered = there.step(
            request("q", tools=offers), lambda request: " ".join(tool.name for tool in request.tools)
        )
        return offered.text, [there.call(tool.name, {}, Counter()).has_value for tool in offers]

    assert seen() == ("get_order", [True, False, False])
    assert here.admit("Open a Pull Request").diagnostics["mcp_profile"] == "code"
    here.admit("thanks")
    assert seen() == ("merge", [False, True, False])
    assert there.call("get_order", {}, Counter()).reason == "it is outside the profile 'code'"
    assert there.call("merge", {}, lambda: there.call("get_diff", {}, Counter()).value).value == 1
    here.admit("back")
    assert seen()[0] == "get_order"


@pytest.mark.memory_only
def test_a_failing_store_blocks_no_message_and_confirms_nothing(make, monkeypatch):
    store, tool = MemoryStore(), Counter()
    session = make({"pay": Write(confirm=True)}, store=store, inbound=Pipeline.default()).session(user="ann")
    session.call("pay", {}, tool)
    with monkeypatch.context() as patch:
        patch.setattr(store, "read", lambda key: 1 / 0)
        assert not session.admit("no").blocked and not session.admit("hi", is_bot=True).blocked
        assert "could not" in session.admit("/stop").reply
    session.admit("yes")
    assert session.call("pay", {}, tool).status == "refused" and tool.runs == 0


@pytest.mark.parametrize("how", ["a day passes", "choosing fails"])
def test_a_wide_profile_does_not_last(workers, clock, how):
    profiles = {"shop": Profile(tools="get_*"), "admin": Profile(tools="*")}
    gov, _ = workers(lambda: mcp_profile(profiles, default="shop", choose=lambda message: message.text))
    session = gov.session("chat")
    session.admit("admin")
    assert session.call("wipe", {}, Counter()).has_value
    clock.advance(86400) if how == "a day passes" else session.admit("no such profile")
    assert not session.call("wipe", {}, Counter()).has_value
