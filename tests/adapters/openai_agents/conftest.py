import pytest
from agents import Agent, function_tool

from governor_core.adapter.testing.shop import DECLARATIONS, Shop
from tests.support.openai_agents import model_for


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def gov(make):
    return make({name: DECLARATIONS[name] for name in ("get_order", "cancel_order")})


@pytest.fixture
def agent_of(server, shop):
    """Makes an ungoverned agent, by default with the shop's two tools for orders."""

    def agent_of(*tools, name="shop", api="chat", **fields):
        tools = tools or (shop.get_order, shop.cancel_order)
        fields.setdefault("tools", [function_tool(each) if callable(each) else each for each in tools])
        return Agent(name, **{"model": model_for(server.endpoint, api), **fields})

    return agent_of
