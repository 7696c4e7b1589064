"""An adapter as someone else would write it: a loop on the standard library and the public API alone.

`.ci/installs.py` also runs this file against the wheel, with nothing but pytest installed beside it.
"""

import json
import typing
import urllib.request
from collections import defaultdict

from governor_core import ToolTimeout
from governor_core.adapter.testing import AdapterSuite


class PlainAgent:
    def __init__(self, endpoint, governor, tools):
        self.endpoint, self.governor = endpoint, governor
        self.tools = {
            tool.__name__: tool if hasattr(tool, "__wrapped__") else governor.govern(tool) for tool in tools
        }
        self.histories = defaultdict(list)

    def ask(self, question, user, conversation):
        session = self.session(user, conversation)
        session.new_turn()
        messages = self.histories[user, conversation]
        messages.append({"role": "user", "content": question})
        while True:
            messages.append(reply := self.complete(messages))
            if "tool_calls" not in reply:
                return reply["content"]
            for each in reply["tool_calls"]:
                text = self.run(session, each["function"]["name"], json.loads(each["function"]["arguments"]))
                messages.append({"role": "tool", "tool_call_id": each["id"], "content": text})

    def session(self, user, conversation):
        return self.governor.session(conversation, user=user)

    def complete(self, messages):
        body = json.dumps({"model": self.endpoint.model, "messages": messages}).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.endpoint.base_url}/chat/completions", body) as response:
            return json.load(response)["choices"][0]["message"]

    def run(self, session, name, arguments):
        types = typing.get_type_hints(self.tools[name])
        arguments = {key: types[key](value) for key, value in arguments.items()}
        try:
            outcome = session.call(name, arguments, self.tools[name])
        except ToolTimeout as error:
            return str(error)
        return self.render(outcome, name, arguments)

    def render(self, outcome, name, arguments):
        return "\n".join(filter(None, [outcome.has_value and outcome.value, outcome.notice]))


class TestPlainAgent(AdapterSuite):
    sees_model_steps = False
    runs_parallel_calls = False
    survives_cut_replies = False
    agent_class = PlainAgent
    # This adapter registers no tools with the governor, which is when that warning is given.
    test_trusting_hints_says_once_that_these_tools_have_none = None

    def make_agent(self, endpoint, governor, tools, select):
        return self.agent_class(endpoint, governor, tools).ask
