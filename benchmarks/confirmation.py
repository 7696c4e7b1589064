"""Counts how many of the yeses that customers gave just before a write confirm a parked call."""

import argparse
import gzip
import json
import re
from pathlib import Path

from governor_core import Governor, Write
from governor_core.inbound import Pipeline, two_phase_confirm

YES = re.compile(r"\W*yes\b", re.IGNORECASE)
# Written apart from the library's own list. `--show` prints the messages, for a check by reading.
HEDGE = re.compile(
    r"\?|\b(?:but|if|unless|however|though|although|instead|except|provided|as long as|actually|wait)\b",
    re.IGNORECASE,
)


def yeses(folder):
    """Yields each message that opens with "yes", and whether the model's next step has a write."""
    for path in sorted(folder.glob("*/conversations.jsonl.gz")):
        tools = json.loads(path.with_name("tools.json").read_text(encoding="utf-8-sig"))["tools"]
        writes = {name for name, tool in tools.items() if tool["effect"] == "write"}
        with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
            for messages in (json.loads(line)["messages"] for line in lines if line.strip()):
                for said, reply in zip(messages, [*messages[1:], {}], strict=True):
                    if said["role"] == "user" and YES.match(said["content"] or ""):
                        called = {each["function"]["name"] for each in reply.get("tool_calls") or ()}
                        yield said["content"], bool(called & writes)


def confirms(gov, text):
    session = gov.session()
    session.call("write", {}, dict)
    session.admit(text)
    return session.call("write", {}, dict).has_value


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder of conversations for each service")
    parser.add_argument("--show", action="store_true", help="print each message with its verdict")
    options = parser.parse_args(arguments)
    found = list(yeses(options.folder))
    if not any(before_write for _, before_write in found):
        parser.error(f"{options.folder} holds no conversation with a yes before a write")
    groups = {
        "before a write": [text for text, before_write in found if before_write],
        "hedged, anywhere": [text for text, _ in found if HEDGE.search(text)],
    }
    counts = {}
    for rule, opening_yes in (("plain yes", False), ("opening yes", True)):
        pipeline = Pipeline.default(two_phase_confirm(opening_yes=opening_yes))
        with Governor({"write": Write(confirm=True)}, inbound=pipeline) as gov:
            for group, texts in groups.items():
                verdicts = [confirms(gov, text) for text in texts]
                counts[rule, group] = confirmed, total = sum(verdicts), len(texts)
                for verdict, text in (
                    zip(verdicts, texts, strict=True) if options.show and opening_yes else ()
                ):
                    print(f"  {group}, {'confirms' if verdict else 'drops'}: {text!r}")
                print(f"{rule}, {group}: {confirmed} of {total} confirm, {confirmed / max(total, 1):.1%}")
    return counts


if __name__ == "__main__":
    main()
