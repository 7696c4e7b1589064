"""Agents of the OpenAI Agents SDK, on a loopback server and with no trace uploads."""

import functools

import agents
from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel, RunConfig, Runner
from openai import AsyncOpenAI

from governor_adapters.openai_agents import govern_agent

agents.set_tracing_disabled(True)
agents.set_trace_processors([])


@functools.cache
def client_for(endpoint):
    return AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)


def model_for(endpoint, api="chat"):
    kind = OpenAIChatCompletionsModel if api == "chat" else OpenAIResponsesModel
    return kind(endpoint.model, client_for(endpoint))


async def run(agent, input, stream=False, **options):
    """Runs an agent. If it is streamed, its last text must have arrived as deltas."""
    if not stream:
        return await Runner.run(agent, input, **options)
    result = Runner.run_streamed(agent, input, **options)
    events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert not isinstance(result.final_output, str) or text.endswith(result.final_output)
    return result


class Conversations:
    """One governed agent, with an SDK session for each conversation of each user."""

    def __init__(self, endpoint, governor, functions, api, stream, select):
        agent = Agent(
            "shop",
            model=model_for(endpoint, api),
            model_settings=ModelSettings(temperature=0, max_tokens=48),
            tools=[agents.function_tool(each, strict_mode=False) for each in functions],
        )
        self.agent = govern_agent(agent, governor, user=lambda run: run.context, select=select)
        self.stream, self.sessions = stream, {}

    async def ask(self, question, user, chat):
        session = self.sessions.setdefault((user, chat), ListSession(chat))
        config = RunConfig(tool_not_found_behavior="return_error_to_model")
        options = {"context": user, "session": session, "max_turns": 40, "run_config": config}
        return (await run(self.agent, question, self.stream, **options)).final_output


class ListSession(agents.SessionABC):
    def __init__(self, session_id):
        self.session_id, self.items = session_id, []

    async def get_items(self, limit=None):
        return list(self.items[-limit:] if limit else self.items)

    async def add_items(self, items):
        self.items += items

    async def pop_item(self):
        return self.items.pop() if self.items else None

    async def clear_session(self):
        self.items.clear()
