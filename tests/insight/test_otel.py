import asyncio

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import SpanKind, StatusCode

from governor_core import Governor, Read, Replay
from governor_core.insight import instrument
from governor_core.transcript import Message, ModelRequest
from tests.support.doubles import Counter


class Watched:
    def __init__(self):
        self.gov = Governor({"get": Read(share="user")}, replay=Replay())
        self.session = self.gov.session("private chat", user="private user")
        self.exporter, self.reader, provider = (
            InMemorySpanExporter(),
            InMemoryMetricReader(),
            TracerProvider(),
        )
        provider.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.tracer = provider.get_tracer("app")
        self.end = instrument(self.gov, tracer_provider=provider, meter_provider=MeterProvider([self.reader]))

    @property
    def spans(self):
        return self.exporter.get_finished_spans()

    def family(self):
        names = {span.context.span_id: span.name for span in self.spans}
        return [(span.name, names[span.parent.span_id]) for span in self.spans if span.parent]

    def points(self):
        scope = self.reader.get_metrics_data().resource_metrics[0].scope_metrics[0]
        return next(each for each in scope.metrics if each.name == "toolgovernor.operations").data.data_points

    def counts(self):
        names = ("toolgovernor.operation", "toolgovernor.result")
        return {tuple(point.attributes[name] for name in names): point.value for point in self.points()}


@pytest.fixture
def watched():
    return Watched()


def test_calls_lookups_and_stores_are_children_of_the_callers_span(watched):
    def get():
        with watched.tracer.start_as_current_span("backend"):
            return "open"

    with watched.tracer.start_as_current_span("agent"):
        for _ in range(2):
            watched.session.call("get", {}, get)
    call, lookup = ("execute_tool get", "agent"), ("toolgovernor.cache_lookup", "execute_tool get")
    assert watched.family() == [
        lookup,
        ("backend", call[0]),
        ("toolgovernor.cache_store", call[0]),
        call,
        lookup,
        call,
    ]
    hit = watched.spans[-2]
    assert hit.kind is SpanKind.INTERNAL and hit.attributes["gen_ai.operation.name"] == "execute_tool"
    assert (hit.attributes["gen_ai.tool.name"], hit.attributes["toolgovernor.result"]) == ("get", "hit")
    assert watched.counts() == {
        **{
            (operation, result): 1
            for operation in ("cache_lookup", "execute_tool")
            for result in ("hit", "miss")
        },
        ("cache_store", "stored"): 1,
    }


async def test_concurrent_tasks_keep_their_own_parents(watched):
    barrier = asyncio.Barrier(2)

    async def ask(name):
        with watched.tracer.start_as_current_span(name):
            await watched.session.acall(f"of {name}", {}, barrier.wait)

    await asyncio.gather(ask("a"), ask("b"))
    assert sorted(watched.family()) == [("execute_tool of a", "a"), ("execute_tool of b", "b")]


def test_replay_has_one_lookup_a_step(watched):
    with watched.tracer.start_as_current_span("agent"):
        for _ in range(2):
            watched.session.step(
                ModelRequest({"model": "m"}, [Message("user", "Hi")]), lambda request: "Hello"
            )
    assert watched.family() == [
        (f"toolgovernor.replay_{each}", "agent") for each in ("lookup", "store", "lookup")
    ]
    assert watched.counts()["model_step", "hit"] == watched.counts()["replay_lookup", "miss"] == 1


def test_no_value_reaches_a_span(watched):
    watched.session.call("get", {"id": "private"}, Counter("private"))
    with pytest.raises(KeyError):
        watched.session.call("get", {}, Counter(KeyError("private")))
    assert watched.spans[-1].status.status_code is StatusCode.ERROR
    assert watched.spans[-1].attributes["error.type"] == "KeyError"
    assert not any("private" in span.to_json() for span in watched.spans)


def test_made_up_names_are_bounded(watched):
    for number in range(300):
        watched.session.call(f"{number}" + "x" * 1000, {}, Counter())
    assert len(watched.points()) == len({span.name for span in watched.spans}) == 201
    assert max(len(span.name) for span in watched.spans) < 200


def test_it_can_be_ended_and_not_doubled(watched):
    with pytest.raises(ValueError, match="already"):
        instrument(watched.gov)
    watched.end()
    assert watched.session.call("get", {}, Counter()).value == 1 and not watched.spans
