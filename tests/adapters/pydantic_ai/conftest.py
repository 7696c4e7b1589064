import pytest
from pydantic_ai import Agent, DeferredToolRequests

from governor_adapters.pydantic_ai import GovernorCapability
from tests.support.drivers import pydantic_ai_model, wait


class Chat:
    """One conversation with a governed agent. `say` returns the run's output."""

    def __init__(self, agent, **options):
        self.agent, self.options, self.history = agent, {"user_id": "ann", **options}, None

    def say(self, prompt=None, **options):
        result = wait(self.agent.run(prompt, message_history=self.history, **self.options | options))
        self.history = result.all_messages()
        return result.output


@pytest.fixture
def agent(server):
    def make(gov, *tools, before=(), after=(), governed={}, model=None, **options):  # noqa: B006
        return Agent(
            model or pydantic_ai_model(server.endpoint),
            tools=tools,
            capabilities=[*before, GovernorCapability(gov, **governed), *after],
            **{"output_type": [str, DeferredToolRequests], **options},
        )

    return make


@pytest.fixture
def chat():
    return Chat
