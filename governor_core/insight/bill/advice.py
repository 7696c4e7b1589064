"""The wording of each cause of cost, the change that removes it, and the assumptions behind a bill."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple


class Wording(NamedTuple):
    """`explanation`, `python` and `policy` may name the cause's `{subjects}`."""

    title: str
    explanation: str
    python: str
    policy: str


CAUSES = {
    "uncached_prefix": Wording(
        "The prompt is not cached",
        "Most of each request was sent a moment before, and was paid for in full again.",
        "Governor(prompt_cache=PromptCache())",
        "[prompt_cache]",
    ),
    "broken_prefix": Wording(
        "The start of the prompt changes",
        "A change voids the provider's cache for all that follows it. What changed: {subjects}.",
        "messages.append(what_changed)  # and leave the tools, system prompt and history as they were",
        "",
    ),
    "compaction": Wording(
        "Results can be compacted",
        "They hold spaces or lines that the model does not need, and every later request pays for them. "
        "These tools give at least 95% of the saving. Leave out one whose exact text matters to an edit.",
        "Governor(context=ContextBudget(compact={subjects}))",
        "[context]\ncompact = {subjects}",
    ),
    "repeats": Wording(
        "Results are repeated",
        "A long result that is already in the request can be a short pointer to it. "
        "The budget also cuts results of over 100,000 characters, unless text_limit is 0.",
        "Governor(context=ContextBudget())",
        "[context]",
    ),
    "replay": Wording(
        "Model steps can be replayed",
        "The same user had sent the very same request within the hour.",
        "Governor(replay=Replay())",
        "[replay]",
    ),
    "read_ahead": Wording(
        "Reads can be made ahead",
        "These model calls only copied ids into reads. Results that would not be wanted are subtracted.",
        "Governor.from_file(your_policy)  # with its [read_ahead] table, outside shadow mode",
        "",
    ),
    "loops": Wording(
        "The agent loops",
        "These model calls came after the point at which the loop detector stops the turn.",
        "Governor(loops=True)  # the default, outside shadow mode",
        "loops = true",
    ),
    "tool_cache": Wording(
        "Tool calls are repeated",
        "The policy would serve these from its cache, which saves their time but no tokens: {subjects}.",
        "Governor.from_file(your_policy)  # outside shadow mode",
        "",
    ),
}

_ASSUMPTIONS = {
    "always": "The model is assumed to behave the same after each change. No model was asked.",
    "order": "No token is counted twice: skipped calls come first, then the prompt cache, and shorter "
    "results are priced at the rates that then remain. Taken alone, a later change may save more.",
    "prices": "A call costs what the trace says, or else its price in the policy file or in genai-prices.",
    "estimated": "Where a call has no usage, its tokens are an estimate, at four characters a token. "
    "It leaves out images and hidden reasoning.",
    "assumes_cache": "Where a log shows neither cached tokens nor a cost, the provider's cache is assumed to "
    "have worked already, so no saving is claimed for it. Claude is assumed to cache only when asked.",
    "prefix": "The provider is assumed to cache every prefix of 1,024 tokens or more for five minutes, "
    "or for good if the trace has no times. No provider guarantees that.",
    "results": "Removed text is counted at four characters a token, and old results are assumed to stay in "
    "the request.",
    "recording": "A recording has no prompts. A request is assumed to extend the previous one of its session "
    "unless it is shorter. Shared openings cannot be seen, and steps to replay or read ahead only in "
    "shadow mode.",
    "loops": "A turn that is stopped as a loop might have recovered. The user's next message is unchanged.",
    "wait": "Only skipped calls count as time saved. A cached or shorter prompt may answer sooner too.",
}


def change_for(cause: str, subjects: Sequence[str]) -> tuple[str, str]:
    """Returns the line of Python and the lines of the policy file that remove a cause."""
    wording, names = CAUSES[cause], json.dumps(list(subjects), ensure_ascii=False)
    return wording.python.format(subjects=names), wording.policy.format(subjects=names)


def assumptions(used: Collection[str]) -> tuple[str, ...]:
    return tuple(sentence for name, sentence in _ASSUMPTIONS.items() if name in used)
