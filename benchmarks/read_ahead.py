"""Measures read-ahead on recorded conversations: learns on half of the customers, and plays the rest.

No model can be asked how it would have gone on, so the recording stands in for it. It takes its next
recorded step, less any call that was already made for it since the last write.
"""

import argparse
import gzip
import hashlib
import json
import statistics
import tomllib
from collections import Counter, deque
from pathlib import Path

from governor_core import Governor, Read, ReadAhead, Write
from governor_core.read_ahead.learnt import Transcript
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse

CHARACTERS_PER_TOKEN, CACHED, NEW, OUTPUT = 4, 0.1, 1.25, 5


def key_of(call):
    return call.name, json.dumps(call.arguments, sort_keys=True)


def size_of(message):
    return len(message.text) + sum(len("".join(key_of(call))) for call in message.calls)


class Conversation:
    """One recording. Each of `steps` is a model's message, its results, its seconds and what follows."""

    def __init__(self, fields):
        self.id, self.customer = fields["id"], fields["customer"]
        functions = [tool["function"] for tool in fields["tools"]]
        self.tools = [ToolOffer(f["name"], f.get("description", ""), f.get("parameters")) for f in functions]
        self.tools_size = len(json.dumps(fields["tools"]))
        self.messages, self.opening, self.steps, before = [], [], [], None
        for each in fields["messages"]:
            calls = [
                ToolUse.parsed(**call["function"], id=call["id"]) for call in each.get("tool_calls") or ()
            ]
            message = Message(
                each["role"], each.get("content") or "", calls, call_id=each.get("tool_call_id")
            )
            self.messages.append(message)
            if message.role == "assistant":
                seconds = each["time"] - before if before and each.get("time") else None
                self.steps.append((message, {}, seconds, []))
            elif message.role == "tool":
                self.steps[-1][1][message.call_id] = message.text
            else:
                (self.steps[-1][3] if self.steps else self.opening).append(message)
            before = each.get("time")

    def half(self, split=0):
        """0 or 1, by a hash of the customer. Each number in `split` divides the customers differently."""
        return hashlib.sha256(f"{split or ''}{self.customer}".encode()).digest()[0] % 2


class Service:
    def __init__(self, folder):
        with gzip.open(folder / "conversations.jsonl.gz", "rt", encoding="utf-8") as file:
            self.conversations = [Conversation(json.loads(line)) for line in file]
        labels = json.loads((folder / "tools.json").read_text(encoding="utf-8"))["tools"]
        self.name = folder.name
        self.declared = {
            name: Read() if each["effect"] == "read" else Write() for name, each in labels.items()
        }
        self.results, lengths = {}, {}
        for conversation in self.conversations:
            for message, results, _, _ in conversation.steps:
                for call in message.calls:
                    self.results.setdefault(key_of(call), results.get(call.id, ""))
                    lengths.setdefault(call.name, []).append(len(results.get(call.id, "")))
        self.median = {name: int(statistics.median(each)) for name, each in lengths.items()}

    def writes(self, message):
        return any(not isinstance(self.declared.get(call.name), Read) for call in message.calls)

    def result_of(self, call, coming):
        """The result that the recording gets for this read before its next write, or one from elsewhere."""
        for message, results, _, _ in coming:
            if recorded := next((each for each in message.calls if each == call), None):
                return results.get(recorded.id, "")
            if self.writes(message):
                break
        return self.results.get(key_of(call), "x" * self.median.get(call.name, 0))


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
    with Governor(service.declared, read_ahead=ReadAhead("*", from_messages=from_messages)) as gov:
        gov.read_ahead.learn(Transcript(each.messages, each.customer) for each in learning)
        rules = tomllib.loads(gov.read_ahead.export()).get("read_ahead", {}).get("rules", [])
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
    services = [Service(path.parent) for path in sorted(arguments.data.glob("*/conversations.jsonl.gz"))]
    if not services:
        parser.error(f"no folder of {arguments.data} has a conversations.jsonl.gz")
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
