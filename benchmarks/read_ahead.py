"""Measures read-ahead on recorded conversations: learns on half of the customers, and plays the rest.

No model can be asked how it would have gone on, so the recording stands in for it. It takes its next
recorded step, less any call that was already made for it since the last write.
"""

import argparse
from collections import Counter, deque
from pathlib import Path

from benchmarks.recorded import key_of, services_in
from governor_core import Governor, ReadAhead
from governor_core.transcript import Answer, Message, ModelRequest

CHARACTERS_PER_TOKEN, CACHED, NEW, OUTPUT = 4, 0.1, 1.25, 5


def size_of(message):
    return len(message.text) + sum(len("".join(key_of(call))) for call in message.calls)


def play(service, conversation, gov):
    """Plays one conversation through `session.step` and `session.call`, and returns its counts."""
    session = gov.session(conversation.id, user=conversation.customer)
    messages, coming, ahead = list(conversation.opening), deque(conversation.steps), set()
    counts, sent, taken = Counter(), 0, None

    def model(request):
        nonlocal sent, taken
        while coming:
            message, _, seconds, _ = taken = coming.popleft()
            calls = [call for call in message.calls if key_of(call) not in ahead]
            counts["wanted"] += len(ahead & set(map(key_of, message.calls)))
            ahead.difference_update(map(key_of, message.calls))
            if calls or not message.calls:
                answer = Answer(message.text, calls)
                size = conversation.tools_size + sum(map(size_of, request.messages))
                cost = CACHED * sent + NEW * (size - sent) + OUTPUT * size_of(answer.message)
                counts.update(model_calls=1, bill=cost / CHARACTERS_PER_TOKEN, seconds=seconds or 0)
                counts["timed"] += seconds is not None
                sent = size
                return answer
            messages.extend(taken[3])
        return Answer()  # the recording ended on a step that was saved

    while coming:
        answer = session.step(ModelRequest({}, messages, conversation.tools), model)
        messages.append(answer.message)
        is_ahead = answer.finish == "read_ahead"
        for call in answer.calls:
            result = service.result_of(call, coming) if is_ahead else taken[1].get(call.id, "")
            if is_ahead:
                result = session.call(call.name, call.arguments, lambda result=result, **_: result).value
            messages.append(Message("tool", result, call_id=call.id))
        if is_ahead:
            ahead.update(map(key_of, answer.calls))
            counts["ahead"] += len(answer.calls)
        else:
            if service.writes(answer.message):
                ahead.clear()
                gov.clear()
            messages += taken[3]
    return counts


def measure(service, learning, measuring, from_messages):
    """Returns the counts without and with read-ahead. Each conversation starts from the same rules."""
    rules = service.rules_from(learning, from_messages)
    settings = ReadAhead("*", from_messages=from_messages, hold_back=0, rules=rules)
    without, with_it = Counter(), Counter()
    for conversation in measuring:
        for counts, read_ahead in ((without, None), (with_it, settings)):
            with Governor(service.declared, read_ahead=read_ahead) as gov:
                counts.update(play(service, conversation, gov))
                if saved := gov.stats().spend.saved.get("read_ahead"):
                    counts["reported"] += saved.model_calls
    return without, with_it


def row(name, without, with_it):
    def fewer(figure):
        return f"{1 - with_it[figure] / without[figure]:.1%}" if without[figure] else "-"

    wanted = f"{with_it['wanted'] / with_it['ahead']:.0%} of {with_it['ahead']}" if with_it["ahead"] else "-"
    seconds = (
        f"{without['seconds'] - with_it['seconds']:,.0f} ({fewer('seconds')})" if without["timed"] else "-"
    )
    saved = without["model_calls"] - with_it["model_calls"]
    cells = [name, f"{without['model_calls']:,}", f"{saved} ({fewer('model_calls')})", wanted, fewer("bill")]
    return f"| {' | '.join([*cells, seconds, str(with_it['reported'])])} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of services, each with conversations.jsonl.gz")
    parser.add_argument("--splits", type=int, help="add up this many other splits, each played both ways")
    arguments = parser.parse_args()
    services = services_in(arguments.data)
    splits = [(split + 1, half) for split in range(arguments.splits or 0) for half in (0, 1)] or [(0, 0)]
    for from_messages in (False, True):
        print(f"\nfrom_messages={from_messages}\n")
        print(
            "| Service | Model calls | Saved | Reads wanted | Bill lower by | Seconds saved | In `stats()` |"
        )
        print("|---" * 7 + "|")
        totals = Counter(), Counter()
        for service in services:
            counts = Counter(), Counter()
            for split, half in splits:
                learning = [each for each in service.conversations if each.half(split) == half]
                measuring = [each for each in service.conversations if each.half(split) != half]
                for at, each in enumerate(measure(service, learning, measuring, from_messages)):
                    counts[at].update(each)
                    totals[at].update(each)
            print(row(service.name, *counts), flush=True)
        print(row("All", *totals))


if __name__ == "__main__":
    main()
