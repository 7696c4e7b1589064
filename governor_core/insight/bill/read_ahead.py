"""Estimates what read-ahead would save on logs, learning as it reads them, as shadow mode does."""

from governor_core.insight.bill.steps import TracedStep
from governor_core.insight.traces.conversations import Conversation
from governor_core.insight.traces.messages import Item
from governor_core.insight.traces.transcripts import as_messages
from governor_core.policy.declarations import Declarations
from governor_core.read_ahead import planning
from governor_core.read_ahead.learner import Reading, key_of
from governor_core.read_ahead.rule_store import RuleStore
from governor_core.read_ahead.settings import ReadAhead
from governor_core.spend.savings import CHARACTERS_PER_TOKEN
from governor_core.stores.memory import MemoryStore


class ReadAheadEstimate:
    """Holds the rules that all the conversations of the logs share."""

    def __init__(self, settings: ReadAhead, declarations: Declarations) -> None:
        self._settings, self._rules = settings, RuleStore(MemoryStore(), settings)
        self._tools = planning.Declared(settings, declarations, None).tools

    def start(self) -> Reading:
        """Returns the state of a new conversation."""
        return Reading(self._rules.view.known, self._tools, self._settings.from_messages)

    def add(self, reading: Reading, items: list[Item], conversation: Conversation) -> None:
        """Learns from the next message of a conversation, or from all the parts of one answer."""
        reading.known = self._rules.view.known
        for message in as_messages(items):
            reading.add(message, learn=True)
        self._rules.learn(reading.evidence, reading.shown, conversation.user or conversation.key)
        reading.evidence, reading.shown = {}, set()

    def mark(
        self, step: TracedStep, reading: Reading, answer: list[Item], conversation: Conversation
    ) -> None:
        """Marks a model call as skipped, or as lengthened by results that the model has not asked for."""
        if step.usage is None or self._settings.holds_back(conversation.user, conversation.key):
            return
        view, size = self._rules.view, step.usage.input_tokens * CHARACTERS_PER_TOKEN
        reading.known = view.known
        due = planning.paying(planning.by_call(reading.suggested()), view, self._settings, size)
        ahead = planning.paying(reading.open_cases, view, self._settings, size)
        ahead |= dict(list(due.items())[: self._settings.max_calls])
        calls = [call for message in as_messages(answer) for call in message.calls]
        if calls and all(key_of(call) in ahead for call in calls):
            step.skipped_by = "read_ahead"
        else:
            step.read_ahead = (
                int(sum(each.evidence.result_size for each in ahead.values())) // CHARACTERS_PER_TOKEN
            )
