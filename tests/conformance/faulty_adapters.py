"""Adapters with one deliberate fault each. `test_faults.py` runs the suite on them in another process."""

import inspect
import sys

import plain_adapter as plain

from governor_core.adapter.testing import AdapterSuite

sys.modules["bm25s"] = None  # as if the search extra were not installed


class TestSound(plain.TestPlainAgent):
    pass


class TestIgnoresTheUser(plain.TestPlainAgent):
    class agent_class(plain.PlainAgent):
        def session(self, user, conversation):
            return super().session("alice", conversation)


class TestRunsARefusedCall(plain.TestPlainAgent):
    class agent_class(plain.PlainAgent):
        def render(self, outcome, name, arguments):
            if not outcome.has_value:
                inspect.unwrap(self.tools[name])(**arguments)
            return super().render(outcome, name, arguments)


class TestDropsNotices(plain.TestPlainAgent):
    class agent_class(plain.PlainAgent):
        def render(self, outcome, name, arguments):
            return outcome.value if outcome.has_value else outcome.notice


class TestUnfinished(AdapterSuite):
    pass
