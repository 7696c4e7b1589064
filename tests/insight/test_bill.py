"""What the model calls in logs and recordings cost, and what they would cost."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, messages_to_dict

from governor_core import ContextBudget, Governor, Price, Read, ReadAhead, Recording, Replay, Write
from governor_core.insight import report, simulate
from governor_core.insight.bill.pricing import priced
from governor_core.insight.bill.steps import Removable, TracedStep
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse
from governor_core.usage import Usage
from tests.insight.conftest import DAY, POLICY, episode

# A dollar for a thousand input tokens, so that sums can be checked by eye.
PRICE = Price(input=1000, output=5000, cached=100, cache_write=1250)
PRICES = '[prices."my-*"]\ninput = 1000\noutput = 5000\ncached = 100\ncache_write = 1250\n'
SYSTEM = {"role": "system", "content": "rule " * 1600}
SPACED = "[" + " " * 400 + "]"


@pytest.fixture(autouse=True)
def with_prices(in_a_folder_of_its_own):
    Path("policy.toml").write_text(POLICY + PRICES)


def asked(text="hello", **fields):
    return {"role": "user", "content": text, **fields}


def said(tokens=None, call=None, **fields):
    usage = {"usage": {"prompt_tokens": tokens, "completion_tokens": 100}} if tokens else {}
    function = {"name": "get_order", "arguments": '{"order_id": "7"}'}
    calls = {"tool_calls": [{"id": call, "function": function}]} if call else {}
    return {"role": "assistant", "content": None if call else "Done.", **usage, **calls, **fields}


def returned(call, text="open", **fields):
    return {"role": "tool", "tool_call_id": call, "content": text, **fields}


def chat(*messages, model="my-claude", **fields):
    return {"model": model, "messages": [SYSTEM, *messages], **fields}


def exchange(sent, answer, tokens, cached=0, **fields):
    usage = {"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": cached}}
    request = {"model": "my-gpt", "messages": sent, **fields}
    return {"request": request, "response": {"choices": [{"message": answer}], "usage": usage}}


def causes(bill):
    return {each.name: each.usd and round(each.usd, 4) for each in bill.causes}


def test_the_cache_comes_first_and_compaction_is_priced_at_the_rates_that_remain(save):
    log = chat(asked(), said(2000, "a"), returned("a", SPACED), said(2200), asked(), said(2400))
    bill = simulate(save(log), "policy.toml").bill
    # With a cache, 2,400 tokens are written and 4,200 read. The spaces are written once and read once.
    assert causes(bill) == {"uncached_prefix": 3.18, "compaction": 0.135}
    assert (bill.usd, bill.usd_after) == pytest.approx((8.1, 4.785))
    assert (bill.model_calls, bill.tokens, bill.tokens_after, bill.estimated_calls) == (3, 6900, 6700, 0)
    assert report("trace", "policy.toml").bill == bill
    Path("changed.toml").write_text(bill.causes[1].policy)
    Governor.from_file("changed.toml").close()
    assert 'ContextBudget(compact=["get_order"])' in bill.causes[1].python


def test_a_cache_that_would_cost_more_is_not_advised(save):
    bill = simulate(save(chat(asked(), said(2000))), "policy.toml").bill
    assert (bill.causes, bill.usd_after) == ((), bill.usd)


@pytest.mark.parametrize("cost", [{}, {"cost": 0.2 + 0.2 + 0.5}])
def test_no_saving_is_claimed_for_a_cache_that_may_have_worked(save, cost):
    log = chat(asked(), said(2000), asked(), said(2200, **cost), model="my-gpt")
    bill = simulate(save(log), "policy.toml").bill
    assert not bill.causes and any("assumed to have worked" in each for each in bill.assumptions)


def test_a_model_with_no_price_is_counted_in_tokens_and_an_estimate_says_so(save, command):
    log = chat(asked("four"), said(), asked("four"), said(), model="claude-of-our-own")
    bill = simulate(save(log)).bill
    assert (bill.usd, bill.usd_after, bill.tokens, bill.estimated_calls) == (None, None, 4006, 2)
    out = command("simulate", "trace")[1]
    assert "about 4,006 tokens" in out and "are an estimate" in out and "$" not in out
    save(log, chat(asked(), said(2000)))
    assert "$2.50 + unpriced" in command("report", "trace", "--policy", "policy.toml")[1]


@pytest.mark.parametrize("fields", [{}, {"session_id": "s"}])
def test_each_call_counts_once_in_every_layout(save, fields):
    messages = [SYSTEM, asked(), said(call="a"), returned("a"), said(), asked("more"), said(), asked("bye")]
    layouts = [
        [{"model": "m", "messages": messages, **fields}],
        [{**each, **fields} for each in messages],
        [{"model": "m", "messages": messages[:end], **fields} for end in (2, 4, 6, 8)],
        [exchange(messages[:end], messages[end], 2000, **fields) for end in (2, 4, 6)],
    ]
    bills = [simulate(save(*layout)).bill for layout in layouts]
    assert [each.model_calls for each in bills] == [3] * 4
    assert len({each.tokens for each in bills[:3]}) == 1


def test_a_trimmed_history_is_not_counted_again(save):
    turns = [[asked(f"q{n}"), said(call=f"{n}" * 20), returned(f"{n}" * 20)] for n in range(3)]
    requests = [chat(*turns[0], *turns[1]), chat(*turns[1], *turns[2])]
    assert simulate(save(*requests)).bill.model_calls == 3


def test_langchain_and_responses_logs_give_their_usage(save):
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    answer = AIMessage("Hi", usage_metadata=usage, response_metadata={"model_name": "my-gpt"})
    output = [{"type": "reasoning"}, {"type": "message", "role": "assistant", "content": "Hi"}]
    response = {"model": "my-gpt", "input": "hello", "output": output, "usage": usage}
    for log in (messages_to_dict([HumanMessage("hello"), answer]), response):
        bill = simulate(save(log), "policy.toml").bill
        assert (bill.model_calls, bill.usd, bill.estimated_calls) == (1, 1.5, 0)


def test_a_time_in_the_system_prompt_is_named_as_what_broke_the_cache(save):
    history = [asked(), said(), asked("more")]
    systems = [{"role": "system", "content": f"It is 10:00:0{n}. {SYSTEM['content']}"} for n in (1, 2)]
    log = [exchange([systems[0], history[0]], said(), 2000), exchange([systems[1], *history], said(), 2000)]
    cause = simulate(save(*log), "policy.toml").bill.causes[0]
    assert (cause.name, cause.subjects) == ("broken_prefix", ("a time in the system prompt",))
    assert cause.usd == pytest.approx(1.8 - 0.5)  # less the first call's write


def test_a_loop_saves_the_calls_after_its_stop_and_their_time(save):
    steps = [(said(500, f"c{n}", time=2 * n + 3), returned(f"c{n}", time=2 * n + 3)) for n in range(8)]
    messages = [asked(time=1), *(each for pair in steps for each in pair), asked(time=20), said(500, time=22)]
    found = simulate(save(chat(*messages)), "policy.toml")
    skipped = found.stopped - 1  # the call that asked for the first stopped tool was still made
    assert skipped > 0 and causes(found.bill)["loops"] == skipped
    assert (found.bill.seconds, found.bill.seconds_saved) == (18, 2 * skipped)


@pytest.mark.parametrize(("second", "saved"), [("ann", {"replay": 1.0}), ("bob", {})])
def test_only_the_same_users_request_can_be_replayed(save, second, saved):
    log = [chat(asked(), said(500), user=user) for user in ("ann", second)]
    assert causes(simulate(save(*log), "policy.toml").bill) == saved


COUNT = st.integers(0, 5000)


@given(st.lists(COUNT, min_size=9, max_size=9), st.booleans(), st.none() | st.floats(0.01, 50))
def test_savings_never_exceed_the_input_or_its_cost(counts, reports_cache, usd):
    plain, read, written, reusable, more, *removable = counts
    usage = Usage(plain + read + written + 1, 10, *((read, written) if reports_cache else (0, 0)))
    step = TracedStep(model="m", usage=usage, reports_cache=reports_cache, usd=usd, reusable=reusable)
    step.reusable_if_stable = reusable + more
    step.removable, step.removable_before = Removable(*removable[:2]), Removable(*removable[2:])
    found = priced(step, usage, PRICE)
    assert sum(each.tokens for each in found.shares) <= usage.input_tokens
    assert sum(each.usd for each in found.shares) < found.usd


def converse(gov, result=SPACED):
    with gov, gov.session("chat", user="ann") as session:
        messages = [Message("user", "hello")]
        for tokens in (2000, 2200, 2400):
            answer = Answer("", [ToolUse("get_order", {"order_id": tokens}, "a")], usage=Usage(tokens, 100))
            session.step(ModelRequest({"model": "my-claude"}, messages), lambda _, answer=answer: answer)
            session.call("get_order", {"order_id": tokens}, lambda order_id: result)
            messages += [answer.message, Message("tool", result, call_id="a")]


def test_a_recording_gives_its_cost_and_does_not_advise_what_is_already_done():
    converse(Governor(recording="plain", prices={"my-*": PRICE}))
    converse(Governor(recording="compact", prices={"my-*": PRICE}, context=ContextBudget(compact="*")))
    bill = report("plain", "policy.toml").bill
    assert bill.usd == pytest.approx(8.1) and list(causes(bill))[:2] == ["uncached_prefix", "compaction"]
    assert "compaction" not in causes(report("compact", "policy.toml").bill)
    assert report("plain").bill.usd == bill.usd and "tokens at the cached rate" in report("plain").to_html()


def test_a_recording_of_digests_shows_repeats():
    converse(Governor(recording=Recording("trace", digests=True)), "x" * 1000)
    assert "repeats" in causes(report("trace", "policy.toml").bill)


def test_shadow_mode_shows_the_steps_that_would_be_replayed():
    with Governor(recording="trace", shadow=True, replay=Replay(), prices={"my-*": PRICE}) as gov:
        for _ in range(3):
            request = ModelRequest({"model": "my-gpt"}, [Message("user", "hello")])
            gov.session(user="ann").step(request, lambda _: Answer("Hi", usage=Usage(500, 100)))
    found = report("trace")
    assert (found.bill.usd, causes(found.bill)) == (3, {"replay": 2})


@pytest.mark.parametrize("last_is_wanted", [True, False])
def test_shadow_mode_shows_the_steps_that_would_be_read_ahead(last_is_wanted):
    tools = {"latest_order": lambda customer: f"W{customer}", "get_order": lambda order_id: "shipped " * 50}
    options = {"shadow": True, "read_ahead": ReadAhead(tools="get_*", hold_back=0), "prices": {"my-*": PRICE}}
    with Governor(dict.fromkeys(tools, Read()), recording="trace", **options) as gov:
        for number in range(9):
            session, messages = gov.session(number, user=number), [Message("user", "rule " * 2000)]
            uses = [ToolUse("latest_order", {"customer": number}, "a")]
            uses += [ToolUse("get_order", {"order_id": f"W{number}"}, "b")] * (number < 8 or last_is_wanted)
            for calls in [*([use] for use in uses), []]:
                answer = Answer("" if calls else "Done.", calls, usage=Usage(500, 100))
                request = ModelRequest({"model": "my-gpt"}, messages, [ToolOffer(name) for name in tools])
                session.step(request, lambda _, answer=answer: answer)
                messages.append(answer.message)
                for use in calls:
                    value = session.call(use.name, use.arguments, tools[use.name]).value
                    messages.append(Message("tool", value, call_id=use.id))
        saved = gov.stats().spend.saved["read_ahead"]
    assert saved.model_calls == 2 + last_is_wanted and (saved.usd < saved.model_calls) != last_is_wanted
    assert causes(report("trace", "policy.toml").bill) == {"read_ahead": pytest.approx(saved.usd)}


def test_a_store_gives_its_cost_and_claims_no_more():
    gov = Governor(prices={"my-*": PRICE})
    gov.session().step(ModelRequest({"model": "my-gpt"}, []), lambda _: Answer("Hi", usage=Usage(500, 100)))
    assert (report(gov).bill.usd, report(gov).bill.usd_after) == (1, None) and "$1.00" in report(
        gov
    ).to_html()


def test_a_stale_hit_shows_its_difference_and_the_write_to_suspect(save):
    def order(status):
        return json.dumps(
            {"id": 7, "status": status, "password": [status * 3], "note": f"Bearer {status * 9}1"}
        )

    calls = [("get_order", "7", order("open")), DAY[2], ("log", "8", "ok"), ("get_order", "7", order("gone"))]
    policy = {
        "get_order": Read(resources="a"),
        "cancel_order": Write(resources="b"),
        "log": Write(resources=[]),
    }
    (hit,) = simulate(save(episode(calls)), policy).stale_hits
    assert hit.difference == ('- status: "open"', '+ status: "gone"')
    assert hit.suspect == "cancel_order" and "calls[1]" in hit.explanation
    (outside,) = simulate(save(episode()), "policy.toml").stale_hits
    assert outside.suspect is None and "No write came between" in outside.explanation


@pytest.mark.parametrize(("digests", "shown"), [(False, "- open"), (True, "only digests")])
def test_a_stale_hit_in_a_shadow_recording_is_explained(digests, shown):
    tools = {"get_order": Read(resources="a"), "cancel_order": Write(resources="b")}
    with Governor(tools, shadow=True, recording=Recording("trace", digests=digests)) as gov:
        for tool, order, result in (DAY[0], *DAY[2:4]):
            gov.session("chat").call(tool, {"order_id": order}, lambda order_id, result=result: result)
    for (hit,) in (report("trace").stale_hits, simulate("trace", tools).stale_hits):
        assert shown in hit.difference[0] and hit.suspect == "cancel_order"


def test_users_text_stays_text_in_every_part_of_the_page(save, command):
    hostile = "<img src=x>\x1b[2J\ud800"
    log = json.dumps(chat(asked(), said(2000, "a"), returned("a", SPACED), said(2200), model=hostile))
    log = json.loads(log.replace("get_order", json.dumps(hostile)[1:-1]))
    trace = save(log, episode([DAY[0], ("get_order", "7", hostile)], id=hostile), name="<b>")
    for name in ("report", "simulate"):
        assert command(name, trace, "--policy", "policy.toml", "--html", "page")[0] == 0
        parser, tags, page = HTMLParser(), [], Path("page").read_text()
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.extend([tag, *dict(attributes)])
        parser.feed(page)
        assert not {"img", "src", "script"}.intersection(tags) and page.count("&lt;img") > 3
        assert "&lt;b&gt;" not in page.partition("</h1>")[0]
        assert command(name, trace, "--policy", "policy.toml")[1].replace("\n", "").isprintable()


def test_a_result_that_is_nested_very_deep_is_passed_over(save):
    deep = b"[" * 1020 + b"]" * 1020
    spend = {"toolgovernor": 1, "kind": "spend", "session": "s", "at": 1, "input_tokens": 5}
    call = json.dumps({**spend, "kind": "miss", "tool": "get", "arguments": {}, "result": "@"}).encode()
    trace = save(
        spend,
        call.replace(b'"@"', deep) + b"\n",
        b'{"calls": [{"tool": "a", "args": {}, "result": %s}]}' % deep,
    )
    found = simulate(trace)
    assert (found.calls, found.bill.model_calls) == (2, 1)
