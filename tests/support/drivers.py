"""Each adapter, in its framework's real agent with its real client, behind one small interface."""

import asyncio
import functools
import threading
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from llama_index.core.agent.workflow import AgentStream, AgentWorkflow, FunctionAgent
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import FunctionTool
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.core.workflow import Context
from llama_index.llms.openai_like import OpenAILike
from openai import AsyncOpenAI, OpenAI
from openai.lib import responses_tool_runner as sdk
from pydantic_ai import Agent as PydanticAgent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from governor_adapters import langchain as lc
from governor_adapters import llamaindex as li
from governor_adapters import openai as oa
from governor_adapters.pydantic_ai import GovernorCapability
from tests.support.graphs import graph_of, model_node
from tests.support.openai_agents import Conversations

MAX_STEPS = 40


@functools.cache
def _loop():
    """One loop for all async drivers, as the clients' connection pools are tied to one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def wait(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, _loop()).result()


@functools.cache
def as_async(function):
    @functools.wraps(function)
    async def tool(*args, **arguments):
        return await asyncio.to_thread(function, *args, **arguments)

    return tool


@functools.cache
def chat_openai(endpoint, **options):
    return ChatOpenAI(**vars(endpoint), temperature=0, max_tokens=48, max_retries=0, **options)


@functools.cache
def openai_like(endpoint):
    return OpenAILike(
        model=endpoint.model,
        api_base=endpoint.base_url,
        api_key=endpoint.api_key,
        is_chat_model=True,
        is_function_calling_model=True,
        context_window=100_000,
        temperature=0,
        max_tokens=48,
        max_retries=0,
        timeout=300,
    )


@functools.cache
def openai_client(endpoint, is_async=False):
    kind = AsyncOpenAI if is_async else OpenAI
    return kind(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)


@functools.cache
def pydantic_ai_model(endpoint, kind=OpenAIChatModel):
    provider = OpenAIProvider(openai_client=openai_client(endpoint, is_async=True))
    return kind(endpoint.model, provider=provider, settings={"temperature": 0, "max_tokens": 48})


@dataclass
class Customer:
    user: str | None


class Driver:
    """`ask` continues the conversation `chat` of `user`, and returns the final text."""

    def __init__(
        self, endpoint, governor, functions, *, is_async=False, stream=False, select=None, **options
    ):
        self.endpoint, self.governor, self.select = endpoint, governor, select
        self.is_async, self.stream = is_async, stream
        # Streaming async drivers get async tools and the others plain ones, so that both are covered.
        self.functions = [as_async(each) for each in functions] if is_async and stream else list(functions)
        self.chats = {}
        self.build(**options)

    def build(self):
        pass


class LangChain(Driver):
    def build(self, everything=False):
        def user(runtime):
            return runtime.context.user

        self.callbacks = [lc.GovernorCallbackHandler(self.governor, user=user)] if everything else []
        self.agent = create_agent(
            chat_openai(self.endpoint),
            lc.govern_tools(self.functions, self.governor, user=user) if everything else self.functions,
            middleware=[lc.GovernorMiddleware(self.governor, user=user, select=self.select)],
            context_schema=Customer,
            checkpointer=InMemorySaver(),
        )

    def ask(self, question, user=None, chat="chat"):
        config = {"configurable": {"thread_id": f"{user}/{chat}"}, "callbacks": self.callbacks}
        call = {"input": {"messages": [("user", question)]}, "config": config, "context": Customer(user)}
        if not self.stream:
            state = wait(self.agent.ainvoke(**call)) if self.is_async else self.agent.invoke(**call)
            return state["messages"][-1].text

        async def collect():
            return [each async for each in self.agent.astream(**call, stream_mode="messages")]

        chunks = wait(collect()) if self.is_async else list(self.agent.stream(**call, stream_mode="messages"))
        last_step = chunks[-1][1]["langgraph_step"]
        return "".join(
            chunk.text
            for chunk, about in chunks
            if about["langgraph_step"] == last_step and isinstance(chunk, AIMessage)
        )


class LangGraphToolNode(LangChain):
    def build(self):
        tools = lc.govern_tools(self.functions, self.governor, user=lambda runtime: runtime.context.user)
        model = chat_openai(self.endpoint).bind_tools(tools)
        graph = StateGraph(MessagesState, context_schema=Customer)
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        graph.add_node("tools", ToolNode(tools))
        graph.add_edge(START, "model").add_edge("tools", "model")
        graph.add_conditional_edges("model", tools_condition)
        self.agent, self.callbacks = graph.compile(checkpointer=InMemorySaver()), []


class LangGraph(LangChain):
    """The sync forms bind their tools last. The async ones bind them first, and have a screening node."""

    def build(self):
        def user(runtime):
            return runtime.context.user

        gov, model = self.governor, chat_openai(self.endpoint)
        governed = lc.govern_model(model, gov, user=user, select=self.select)
        tools = lc.govern_tools([*self.functions, *governed.builtin_tools], gov, user=user)
        if self.is_async:
            bound = lc.govern_model(model.bind_tools(tools), gov, user=user, select=self.select)
        else:
            bound = governed.bind_tools(tools)
        screen = lc.screening_node(gov, "model", user=user) if self.is_async else None
        self.agent = graph_of(model_node(bound, self.is_async, self.stream), tools, screen, Customer)
        self.callbacks = []


class LlamaIndex(Driver):
    def build(self, kind=li.GovernedFunctionAgent, in_workflow=False):
        agent = kind(
            llm=openai_like(self.endpoint),
            # Described as in the other frameworks. LlamaIndex would put the signature first.
            tools=[FunctionTool.from_defaults(each, description=each.__doc__) for each in self.functions],
            governor=self.governor,
            user=self.user_of,
            streaming=self.stream,
            select=self.select,
        )
        self.agent = AgentWorkflow(agents=[agent]) if in_workflow else agent

    async def user_of(self, ctx):
        return await ctx.store.get("customer", default=None)

    def ask(self, question, user=None, chat="chat"):
        return wait(self._ask(question, user, chat))

    async def _ask(self, question, user, chat):
        if (user, chat) not in self.chats:
            self.chats[user, chat] = Context(self.agent), ChatMemoryBuffer.from_defaults(token_limit=100_000)
            await self.chats[user, chat][0].store.set("customer", user)
        ctx, memory = self.chats[user, chat]
        handler = self.agent.run(question, ctx=ctx, memory=memory, max_iterations=MAX_STEPS)
        streamed = [
            event.response async for event in handler.stream_events() if isinstance(event, AgentStream)
        ]
        text = str(await handler)
        assert not self.stream or streamed[-1].endswith(text)
        return text


class LlamaIndexTools(LlamaIndex):
    def build(self, as_spec=False):
        if as_spec:
            spec = BaseToolSpec()
            vars(spec).update({each.__name__: each for each in self.functions})
            spec.spec_functions = [each.__name__ for each in self.functions]
            tools = li.GovernedToolSpec(spec, self.governor, user=self.user_of).to_tool_list()
        else:
            tools = li.govern_tools(self.functions, self.governor, user=self.user_of)
        self.agent = FunctionAgent(llm=openai_like(self.endpoint), tools=tools, streaming=self.stream)


class PydanticAI(Driver):
    def build(self, kind=OpenAIChatModel):
        self.agent = PydanticAgent(
            pydantic_ai_model(self.endpoint, kind),
            tools=self.functions,
            retries=MAX_STEPS,  # or pydantic-ai would end a run at the second call of a missing tool
            capabilities=[GovernorCapability(self.governor, select=self.select)],
        )

    def ask(self, question, user=None, chat="chat"):
        return wait(self._ask(question, user, chat))

    async def _ask(self, question, user, chat):
        history = self.chats.get((user, chat))
        options = {"message_history": history, "user_id": user, "conversation_id": f"{user}/{chat}"}
        if self.stream:
            async with self.agent.run_stream_events(question, **options) as events:
                result = [each async for each in events][-1].result
        else:
            result = await self.agent.run(question, **options)
        self.chats[user, chat] = result.all_messages()
        return result.output


class OpenAIAgents(Driver):
    def build(self, api="chat"):
        self.agent = Conversations(
            self.endpoint, self.governor, self.functions, api, self.stream, self.select
        )

    def ask(self, question, user=None, chat="chat"):
        return wait(self.agent.ask(question, user, chat))


class RunTools(Driver):
    def build(self, api="chat"):
        self.api = api

    def ask(self, question, user=None, chat="chat"):
        messages = [*self.chats.get((user, chat), []), {"role": "user", "content": question}]
        pieces = []
        options = {
            "model": self.endpoint.model,
            "messages": messages,
            "tools": self.functions,
            "api": self.api,
            "stream": self.stream,
            "on_text": pieces.append,
            "max_steps": MAX_STEPS,
            "select": self.select,
            "temperature": 0,
            "max_tokens" if self.api == "chat" else "max_output_tokens": 48,
        }
        client = openai_client(self.endpoint, self.is_async)
        with self.governor.session(chat, user=user):
            run = oa.arun_tools if self.is_async else oa.run_tools
            result = run(client, self.governor, **options)
            result = wait(result) if self.is_async else result
        self.chats[user, chat] = result.messages
        assert "".join(pieces).endswith(result.text)
        return result.text


class Hook(Driver):
    def ask(self, question, user=None, chat="chat"):
        if (user, chat) not in self.chats:
            self.chats[user, chat] = oa.ToolHook(self.governor.session(chat, user=user), self.functions), []
        hook, messages = self.chats[user, chat]
        messages.append({"role": "user", "content": question})
        hook.new_turn()
        for _ in range(MAX_STEPS):
            reply = openai_client(self.endpoint).chat.completions.create(
                model=self.endpoint.model,
                messages=messages,
                tools=hook.definitions(),
                temperature=0,
                max_tokens=48,
            )
            message = reply.choices[0].message
            messages.append(message)
            if not message.tool_calls:
                return message.content
            messages += wait(hook.arun(reply.choices[0])) if self.is_async else hook.run(reply)
            if hook.stopped:
                messages.append({"role": "assistant", "content": hook.final_message})
                return hook.final_message
        raise AssertionError("the run did not end")


class SdkRunner(Driver):
    def build(self):
        self.functions = [as_async(each) if self.is_async else each for each in self.functions]
        definitions = oa.ToolHook(self.governor.session(), self.functions).definitions("responses")
        registered = sdk.AsyncRegisteredFunction if self.is_async else sdk.RegisteredFunction
        self.registered = oa.govern_functions(
            [
                registered(definition, lambda arguments, function=function: function(**arguments))
                # A budget adds the definition of its paging tool, which comes last.
                for definition, function in zip(definitions, self.functions, strict=False)
            ],
            self.governor,
        )

    def ask(self, question, user=None, chat="chat"):
        kind = sdk.AsyncResponsesToolRunner if self.is_async else sdk.ResponsesToolRunner
        params = {"model": self.endpoint.model, "input": [{"role": "user", "content": question}]}
        with self.governor.session(chat, user=user) as session:
            session.new_turn()
            client = openai_client(self.endpoint, self.is_async)
            result = kind(functions=self.registered).run(client, params, max_steps=MAX_STEPS)
            return (wait(result) if self.is_async else result).output_text


def _forms(name, driver, *, sync=True, streams=True, **options):
    return {
        "-".join([name, *["async"] * (is_async and sync), *["stream"] * stream]): functools.partial(
            driver, is_async=is_async, stream=stream, **options
        )
        for is_async in ([False, True] if sync else [True])
        for stream in ([False, True] if streams else [False])
    }


DRIVERS = {
    **_forms("langchain", LangChain),
    **_forms("langchain-all-three", LangChain, streams=False, everything=True),
    **_forms("langchain-toolnode", LangGraphToolNode, streams=False),
    "langgraph-stream": functools.partial(LangGraph, stream=True),
    "langgraph-async": functools.partial(LangGraph, is_async=True),
    **_forms("llamaindex", LlamaIndex, sync=False),
    **_forms("llamaindex-react", LlamaIndex, sync=False, kind=li.GovernedReActAgent),
    **_forms("llamaindex-workflow", LlamaIndex, sync=False, streams=False, in_workflow=True),
    **_forms(
        "llamaindex-react-workflow",
        LlamaIndex,
        sync=False,
        streams=False,
        kind=li.GovernedReActAgent,
        in_workflow=True,
    ),
    **_forms("llamaindex-tools", LlamaIndexTools, sync=False, streams=False),
    **_forms("llamaindex-spec", LlamaIndexTools, sync=False, streams=False, as_spec=True),
    **_forms("pydantic-ai", PydanticAI, sync=False),
    **_forms("openai-agents", OpenAIAgents, sync=False),
    "openai-agents-responses-stream": functools.partial(OpenAIAgents, stream=True, api="responses"),
    **_forms("openai-chat", RunTools),
    **_forms("openai-responses", RunTools, api="responses"),
    **_forms("openai-hook", Hook, streams=False),
    **_forms("openai-runner", SdkRunner, streams=False),
}
