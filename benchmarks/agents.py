"""Times five tool calls and an answer, with an instant model and every call a miss, beside no governor.

python -m benchmarks.agents
"""

import argparse
import asyncio
import itertools
import json

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from llama_index.core.agent.workflow import FunctionAgent

from benchmarks.models import ChatModel, Llm, openai_client
from benchmarks.timing import check, compare, interleaved
from governor_adapters.langchain import GovernorMiddleware
from governor_adapters.llamaindex import GovernedFunctionAgent
from governor_adapters.openai import run_tools
from governor_core import Governor, Read

STEPS = 5
TEXT = "x" * 2048
SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
_orders = itertools.count()


def get(order: int) -> str:
    """Gets an order."""
    return TEXT


def script(texts):
    return "Done." if texts.count(TEXT) == STEPS else ("get", {"order": next(_orders)})


class Idle(AgentMiddleware):
    """What LangChain charges for having the two hooks at all."""

    def wrap_model_call(self, request, handler):
        return handler(request)

    def wrap_tool_call(self, request, handler):
        return handler(request)


def in_langchain(gov, others=()):
    agent = create_agent(
        ChatModel(script=script), [get], middleware=[GovernorMiddleware(gov)] if gov else others
    )
    return lambda: agent.invoke({"messages": "Go"})["messages"][-1].text


def in_llamaindex(gov):
    options = {"llm": Llm().model_copy(update={"script": script}), "tools": [get], "streaming": False}
    agent, runner = (
        GovernedFunctionAgent(governor=gov, **options) if gov else FunctionAgent(**options),
        asyncio.Runner(),
    )

    async def run():
        return str(await agent.run("Go"))

    return lambda: runner.run(run())


def in_openai(gov):
    client = openai_client(script)
    tools = [
        {"type": "function", "function": {"name": "get", "description": get.__doc__, "parameters": SCHEMA}}
    ]

    def by_hand():
        messages = [{"role": "user", "content": "Go"}]
        while True:
            said = (
                client.chat.completions.create(model="m", messages=messages, tools=tools).choices[0].message
            )
            if not said.tool_calls:
                return said.content
            messages.append(said.to_dict())
            for call in said.tool_calls:
                messages.append(
                    {
                        "role": "tool",
                        "tool_call_id": call.id,
                        "content": get(**json.loads(call.function.arguments)),
                    }
                )

    return (lambda: run_tools(client, gov, model="m", messages="Go", tools=[get]).text) if gov else by_hand


AGENTS = {"create_agent": in_langchain, "FunctionAgent": in_llamaindex, "OpenAI loop": in_openai}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=150)
    rounds = parser.parse_args(argv).rounds
    for name, make in AGENTS.items():
        gov = Governor({"get": Read(resources="order:{order}")})
        runs = {f"{name}, governed": make(gov), f"{name}, bare": make(None)}
        if make is in_langchain:
            runs["create_agent, idle middleware"] = make(None, [Idle()])
        check(all(run() == "Done." for run in runs.values()), "a run went wrong")
        times = interleaved({key: lambda _, run=run: (run, 1) for key, run in runs.items()}, rounds)
        governed, bare, *others = runs
        compare(times, governed, bare)
        for other in others:
            compare(times, other, bare)
        check(gov.stats().misses == gov.stats().calls == STEPS * (rounds + 1), "a call was no miss")


if __name__ == "__main__":
    main()
