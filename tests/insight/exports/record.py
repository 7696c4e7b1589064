"""Writes the exports in this folder with the real instrumentation packages. Nothing leaves the machine.

Run `python -m tests.insight.exports.record` in a throw-away environment that has toolgovernor and:

    langchain langfuse langsmith pydantic-ai-slim openai-agents opentelemetry-exporter-otlp-proto-http
    opentelemetry-instrumentation-langchain openinference-instrumentation-langchain
    openinference-instrumentation-openai-agents

Each export holds the calls of `SCRIPT`, made in the session "chat-1" by the user "ann".
"""

import contextlib
import gzip
import http.server
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

SCRIPT = [
    ("get_order", {"order_id": "7"}),
    ("get_order", {"order_id": "8"}),
    ("get_order", {"order_id": "7"}),
    ("move_order", {"order_id": "7", "days": 2}),
    ("get_order", {"order_id": "7"}),
    ("get_order", {"order_id": "9"}),  # this one raises
]
DAYS = {"7": 1, "8": 1}


def get_order(order_id: str) -> dict:
    """Gets an order."""
    return {"order_id": order_id, "day": DAYS[order_id]}


def move_order(order_id: str, days: int) -> str:
    """Delays an order."""
    DAYS[order_id] += days
    return "moved"


def run_langchain(*callbacks, **metadata):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    replies = (
        AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call_{number}"}])
        for number, (name, args) in enumerate(SCRIPT)
    )
    config = {"callbacks": list(callbacks), "metadata": metadata, "configurable": {"thread_id": "chat-1"}}
    with contextlib.suppress(KeyError):
        create_agent(Model(messages=replies), [get_order, move_order]).invoke({"messages": "hi"}, config)


def tracing():
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    return provider, spans


def otlp(spans):
    """One export for each span, as they end, which is the hardest order to read."""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    return [MessageToDict(encode_spans([span])) for span in spans.get_finished_spans()]


def openinference():
    from openinference.instrumentation import using_user
    from openinference.instrumentation.langchain import LangChainInstrumentor

    provider, spans = tracing()
    LangChainInstrumentor().instrument(tracer_provider=provider)
    with using_user("ann"):
        run_langchain()
    console = [json.loads(span.to_json()) for span in spans.get_finished_spans()]
    return {"openinference": otlp(spans), "openinference-console": console}


def openinference_agents():
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
    from openai.types.responses import ResponseFunctionToolCall
    from openinference.instrumentation import using_attributes
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    script = enumerate(SCRIPT)

    class Scripted(Model):
        stream_response = None

        async def get_response(self, *given, **options):
            number, (name, args) = next(script)
            call = ResponseFunctionToolCall(
                type="function_call", name=name, arguments=json.dumps(args), call_id=f"call_{number}"
            )
            return ModelResponse([call], Usage(), None)

    provider, spans = tracing()
    OpenAIAgentsInstrumentor().instrument(tracer_provider=provider, exclusive_processor=True)
    tools = [function_tool(each, failure_error_function=None) for each in (get_order, move_order)]
    with using_attributes(session_id="chat-1", user_id="ann"), contextlib.suppress(Exception):
        Runner.run_sync(Agent("shop", model=Scripted(), tools=tools), "hi")
    return {"openinference-agents": otlp(spans)}


def openllmetry():
    from opentelemetry.instrumentation.langchain import LangchainInstrumentor

    provider, spans = tracing()
    LangchainInstrumentor().instrument(tracer_provider=provider)
    run_langchain(user_id="ann")
    return {"openllmetry": otlp(spans)}


def langfuse():
    from langfuse import Langfuse
    from langfuse.langchain import CallbackHandler
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    spans = InMemorySpanExporter()
    client = Langfuse(public_key="pk", secret_key="sk", span_exporter=spans)
    run_langchain(CallbackHandler(), langfuse_session_id="chat-1", langfuse_user_id="ann")
    client.flush()
    return {"langfuse": otlp(spans)}


def langsmith():
    from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

    def flat(run):
        yield json.loads(run.model_dump_json(exclude={"child_runs", "events", "serialized"}, fallback=str))
        for child in run.child_runs:
            yield from flat(child)

    run_langchain(collector := RunCollectorCallbackHandler(), user_id="ann")
    return {"langsmith": list(flat(collector.traced_runs[0]))[::-1]}  # the API lists the newest first


def pydantic_ai():
    from pydantic_ai import Agent, InstrumentationSettings, ModelResponse, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from governor_core import Governor
    from governor_core.insight import instrument

    provider, spans = tracing()
    instrument(gov := Governor(), tracer_provider=provider, values=True)
    session, script = gov.session("chat-1", user="ann"), iter(SCRIPT)
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    agent = Agent(FunctionModel(lambda *_: ModelResponse([ToolCallPart(*next(script))])))

    @agent.tool_plain(name="get_order")
    def get(order_id: str) -> dict:
        return session.call("get_order", {"order_id": order_id}, get_order).value

    @agent.tool_plain(name="move_order")
    def move(order_id: str, days: int) -> str:
        return session.call("move_order", {"order_id": order_id, "days": days}, move_order).value

    with contextlib.suppress(KeyError):
        agent.run_sync("hi")
    return {"pydantic-ai-with-ours": otlp(spans)}


def without_tracebacks(value):
    """Tracebacks name the folders of the machine."""
    if isinstance(value, dict):
        return {key: without_tracebacks(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(without_tracebacks, value))
    return re.sub(r"(?s)Traceback \(most recent.*", "", value) if isinstance(value, str) else value


if __name__ == "__main__":
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for setting in ("LANGFUSE_BASE_URL", "LANGSMITH_ENDPOINT", "OPENAI_BASE_URL"):
        os.environ[setting] = f"http://127.0.0.1:{server.server_port}"  # it refuses and logs any request
    writers = [openinference, openinference_agents, openllmetry, langfuse, langsmith, pydantic_ai]
    for writer in writers:
        if not sys.argv[1:]:  # each package patches its process for good
            subprocess.run([sys.executable, "-m", __spec__.name, writer.__name__], check=True)
        elif writer.__name__ in sys.argv:
            for name, values in writer().items():
                text = "".join(json.dumps(each) + "\n" for each in without_tracebacks(values))
                Path(__file__).with_name(f"{name}.jsonl.gz").write_bytes(
                    gzip.compress(text.encode(), mtime=0)
                )
