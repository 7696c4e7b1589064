"""Measures the tokens of tools' results that compaction saves, apart from pointers and the cut.

    python -m benchmarks.compaction FOLDER

Tokens are those of o200k_base. To work offline, set TIKTOKEN_CACHE_DIR to a folder that holds it.
"""

import argparse
import functools
from pathlib import Path

import tiktoken

from benchmarks.traces import load
from governor_core import ContextBudget, Governor
from governor_core.transcript import Message, ModelRequest, ToolUse

BUDGETS = {
    "compaction alone": ContextBudget(compact="*", repeats=False, text_limit=0),
    "pointers alone": ContextBudget(text_limit=0),
    "both, without loss": ContextBudget(compact="*", text_limit=0),
    "cut alone": ContextBudget(repeats=False),
}


def results_shown(episode, gov):
    """The results in an episode's last request, which holds each of them once."""
    messages, sent = [Message("user", episode.get("user") or "task")], []
    for number, call in enumerate(episode["calls"]):
        messages.append(Message("assistant", calls=[ToolUse(call["tool"], call["args"], str(number))]))
        failed = bool(call.get("error_flag"))
        messages.append(Message("tool", call["result"], failed=failed, call_id=str(number)))
    gov.session().step(ModelRequest({}, messages), lambda request: sent.extend(request.messages) or "")
    return [message.text for message in sent if message.role == "tool"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="its subfolders hold episodes.jsonl.gz and tools.json")
    encoding = tiktoken.get_encoding("o200k_base")
    count = functools.cache(lambda text: len(encoding.encode_ordinary(text)))

    def tokens(episodes, budget):
        with Governor(context=budget) as gov:
            return sum(count(text) for episode in episodes for text in results_shown(episode, gov))

    for name, _, episodes in load(parser.parse_args().folder):
        whole = tokens(episodes, None)
        saved = [f"{label} {1 - tokens(episodes, budget) / whole:.1%}" for label, budget in BUDGETS.items()]
        print(f"{name}: {whole:,} tokens; " + "; ".join(saved))


if __name__ == "__main__":
    main()
