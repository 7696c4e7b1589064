"""Measures what the context budget saves: on a subagent that keeps loading screenshots, and on traces."""

import argparse
from pathlib import Path

from benchmarks.traces import load
from governor_core import ContextBudget, Governor, Read
from governor_core.transcript import Answer, Attachment, Message, ModelRequest, ToolOffer, ToolUse
from tests.support import pictures

SCREENSHOTS, LOADS, AT_ONCE = 5, 158, 4
# Pointers lose nothing and the cut hides text from the model, so each is measured alone too.
BUDGETS = {
    "pointers alone": ContextBudget(text_limit=0),
    "cut alone": ContextBudget(repeats=False),
    "both": ContextBudget(),
}


def incident(urls, **options):
    """The image bytes in all of a subagent's requests, and their number. It heeds no refusal."""
    sent = []

    def model(request):
        parts = [part for message in request.messages for part in message.parts]
        sent.append(sum(len(part.url) for part in parts if isinstance(part, Attachment)))
        numbers = range(AT_ONCE * (len(sent) - 1), min(AT_ONCE * len(sent), LOADS))
        return Answer("", [ToolUse("view", {"path": f"{n % SCREENSHOTS}.png"}, str(n)) for n in numbers])

    def subagent():
        session, messages = gov.session(), [Message("user", "Read the screenshots.")]
        while (answer := session.step(ModelRequest({}, messages, [ToolOffer("view")]), model)).calls:
            messages.append(answer.message)
            for use in answer.calls:
                outcome = session.call("view", use.arguments, lambda path: urls[path])
                parts = outcome.parts or (
                    [Attachment("image", outcome.value)] if outcome.has_value else outcome.notice
                )
                messages.append(Message("tool", parts, call_id=use.id))

    with Governor({"view": Read()}, loops=False, **options) as gov:
        gov.session().call("delegate", {}, subagent)
    return sum(sent), len(sent)


def characters_sent(episode, gov):
    """Of the tools' results in the request after each of an episode's steps."""
    session, messages, total = gov.session(), [Message("user", episode.get("user") or "task")], 0
    for turn in dict.fromkeys(call["turn"] for call in episode["calls"]):
        calls = {f"{turn}/{n}": call for n, call in enumerate(episode["calls"]) if call["turn"] == turn}
        messages.append(
            Message("assistant", calls=[ToolUse(c["tool"], c["args"], id) for id, c in calls.items()])
        )
        messages += [
            Message("tool", c["result"], failed=bool(c.get("error_flag")), call_id=id)
            for id, c in calls.items()
        ]
        size = session.step(
            ModelRequest({}, messages),
            lambda request: str(sum(len(m.text) for m in request.messages if m.role == "tool")),
        )
        total += int(size.text)
    return total


def measure(episodes):
    """The characters sent with no budget, those that each budget saves, and how many results are cut."""

    def sent(budget):
        with Governor(context=budget) as gov:
            return sum(characters_sent(episode, gov) for episode in episodes)

    whole, limit = sent(None), ContextBudget().text_limit
    return {
        "characters": whole,
        **{name: whole - sent(budget) for name, budget in BUDGETS.items()},
        "results cut": sum(len(call["result"]) > limit for episode in episodes for call in episode["calls"]),
    }


def report_traces(folder):
    rows = {name: measure(episodes) for name, _, episodes in load(folder)}
    rows["all"] = {figure: sum(row[figure] for row in rows.values()) for figure in next(iter(rows.values()))}
    for name, row in rows.items():
        print(f"{name}: {row['characters']:,} characters; {row['results cut']} results are over the limit")
        for budget in BUDGETS:
            print(f"  {budget}: {row[budget]:,} saved, {row[budget] / (row['characters'] or 1):.1%}")
    return rows["all"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, help="its subfolders hold episodes.jsonl.gz and tools.json")
    folder = parser.parse_args().traces
    urls = {f"{number}.png": pictures.as_url(pictures.screenshot(number)) for number in range(SCREENSHOTS)}
    before, steps = incident(urls)
    print(f"incident: {steps} requests, {before:,} image bytes; a screenshot is {len(urls['0.png']):,}")
    for name, budget in (("default", ContextBudget()), ("no pointers", ContextBudget(repeats=False))):
        after, _ = incident(urls, context=budget)
        print(f"  {name}: {after:,}, {100 - 100 * after / before:.1f}% fewer")
    report_traces(folder)


if __name__ == "__main__":
    main()
