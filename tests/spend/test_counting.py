import json

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pytest import approx

from governor_core import ContextBudget, Replay
from governor_core.chain.step import Saving
from governor_core.engine.step_chain import STEP_STAGES, StepStage
from governor_core.insight import instrument, report
from governor_core.quality import totals
from governor_core.transcript import Answer, Message, ModelRequest, ToolUse, Usage
from tests.support.doubles import Counter
from tests.support.spending import DIME, PRICES, request, step


def test_a_call_is_counted_in_full(make, clock):
    gov = make(prices=PRICES)

    def ask(_):
        clock.advance(2)
        return Answer("Hello", usage=Usage(10_000, 100, 6000, 2000, reasoning_tokens=40))

    gov.session().step(request(), ask)
    for spend in (gov.stats().spend, gov.stats().spend.models["m"]):
        assert (spend.input_tokens, spend.cached_tokens, spend.cache_write_tokens) == (10_000, 6000, 2000)
        assert (spend.output_tokens, spend.reasoning_tokens, spend.seconds, spend.model_calls) == (
            100,
            40,
            2,
            1,
        )
        assert spend.usd == approx(0.02 + 0.006 + 0.025 + 0.01)


async def test_the_plain_token_fields_of_an_answer_are_counted(make):
    gov = make(prices=PRICES)
    await gov.session().astep(request(), lambda _: Answer("Hello", input_tokens=5000, output_tokens=500))
    assert gov.stats().spend.usd == approx(0.1)


def test_what_is_unknown_is_never_zero(make):
    gov = make(prices=PRICES)
    step(gov.session(), None)
    assert (gov.stats().spend.usd, gov.stats().spend.input_tokens) == (None, None)
    step(gov.session(), model="our-own")
    assert (gov.stats().spend.usd, gov.stats().spend.input_tokens) == (None, 5000)
    step(gov.session())
    with pytest.raises(OSError):
        gov.session().step(request(), lambda _: Counter(OSError())())
    spend = gov.stats().spend
    assert (spend.usd, spend.models["our-own"].usd, spend.unpriced_models) == (0.1, None, ("our-own",))
    assert (spend.model_calls, spend.calls_without_usage, spend.calls_without_price, spend.failed_calls) == (
        4,
        1,
        1,
        1,
    )


def test_the_model_that_answered_is_the_one_that_is_priced(make):
    gov = make()
    step(gov.session(), Usage(10**5, model="gpt-4o-mini"), model="gpt-4o")
    assert {name: each.usd for name, each in gov.stats().spend.models.items()} == {
        "gpt-4o-mini": approx(0.015)
    }


def test_only_a_listener_that_asks_gets_spend_events(make):
    gov, plain, asked = make(prices=PRICES, replay=Replay()), [], []
    gov.subscribe(plain.append)
    end = gov.subscribe(asked.append, spend=True)
    for _ in range(2):
        step(gov.session(user="alice"))
    end()
    step(gov.session(user="bob"))
    assert [event.kind for event in plain] == ["miss", "hit", "miss"]
    assert [event.kind for event in asked] == ["spend", "miss", "hit", "saving"]
    assert (asked[0].user, asked[0].model, asked[0].usd) == ("alice", "m", 0.1)
    assert (gov.stats().calls, gov.stats().tools, gov.stats().replay.tokens_saved) == (0, {}, 5500)


def test_counting_goes_on_while_the_governor_is_off(make):
    gov = make(prices=PRICES, enabled=False)
    step(gov.session())
    assert gov.stats().spend.usd == 0.1


@pytest.mark.parametrize(
    ("model", "usage", "saved"),
    [
        ("m", DIME, 0.055),  # its input would have been read from the cache
        ("m", Usage(1000, 500), 0.06),  # too short to be cached
        ("claude-x", DIME, 0.1),  # it caches only if asked, and was not
        ("claude-x", Usage(5000, 500, 0, 5000), 0.055),
    ],
)
def test_a_replayed_step_spends_nothing_and_saves_what_it_would_have_cost(make, model, usage, saved):
    gov = make(prices={"*": PRICES["m"]}, replay=Replay())
    assert [step(gov.session(user="alice"), usage, model).replayed for _ in range(2)] == [False, True]
    spend = gov.stats().spend
    assert (spend.model_calls, spend.saved["replay"].model_calls, spend.usd_saved) == (1, 1, approx(saved))


def test_shadow_mode_pays_for_a_step_that_it_would_have_replayed(make):
    gov = make(prices=PRICES, replay=Replay(), shadow=True)
    for _ in range(2):
        step(gov.session(user="alice"))
    stats = gov.stats()
    assert (stats.spend.model_calls, stats.spend.saved, stats.replay.tokens_saved) == (2, {}, 5500)


@pytest.mark.parametrize(("cached", "rate"), [(0, 10), (5000, 1)])
def test_removed_text_is_priced_like_the_text_that_was_sent(make, cached, rate):
    gov, messages = make(prices=PRICES, context=ContextBudget()), [Message("user", "Hi")]
    for id in "ab":
        messages += [
            Message("assistant", calls=[ToolUse("get", {}, id)]),
            Message("tool", "x " * 2000, call_id=id),
        ]
    gov.session().step(ModelRequest({"model": "m"}, messages), lambda _: Answer(usage=Usage(5000, 1, cached)))
    saved = gov.stats().spend.saved["context"]
    assert 900 < saved.input_tokens < 1000 and saved.usd == approx(saved.input_tokens * rate / 1e6)


def test_a_capability_reports_the_providers_discount_by_name(make):
    async def caching(call_next, step):
        step.savings.append(Saving("ours", provider_cache=True))
        return await call_next(step)

    gov = make(prices=PRICES)
    gov._engine.use_stages(steps=[*STEP_STAGES, StepStage("ours", False, False, lambda *_: caching)])
    step(gov.session(), Usage(10_000, 1, 0, 10_000))
    assert gov.stats().spend.saved["ours"].usd == approx(-0.025)
    step(gov.session(), Usage(10_000, 1, 10_000))
    assert gov.stats().spend.saved["ours"].usd == approx(0.09 - 0.025)


def test_a_recording_gives_the_same_figures(make, tmp_path):
    gov = make(prices=PRICES, replay=Replay(), recording=tmp_path / "trace")
    session = gov.session(user="alice")
    for options in ({}, {}, {"usage": None, "text": "a"}, {"model": "our-own"}):
        step(session, **options)
    session.call("get", {}, dict)
    assert report(tmp_path / "trace").stats.spend == gov.stats().spend
    assert report(tmp_path / "trace").stats.replay.tokens_saved == 5500
    assert json.loads((tmp_path / "trace").read_text().splitlines()[0])["usd"] == 0.1


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
def test_the_stores_totals_add_up_workers_in_a_record_that_older_ones_leave_alone(make):
    for _ in range(2):
        with make(prices=PRICES) as gov:
            step(gov.session())
    gov = make()
    assert report(gov).stats.spend.models["m"].usd == approx(0.2)
    assert totals.read(gov._engine.services.client.store)[0] == {}


def test_opentelemetry(make):
    gov, spans, reader, tracing = (
        make(prices=PRICES),
        InMemorySpanExporter(),
        InMemoryMetricReader(),
        TracerProvider(),
    )
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    instrument(gov, tracer_provider=tracing, meter_provider=MeterProvider([reader]))
    with tracing.get_tracer("app").start_as_current_span("agent"):
        step(gov.session(user="alice"))
        step(gov.session(), None)
    (span,) = spans.get_finished_spans()
    known, unknown = (event.attributes for event in span.events)
    assert (known["gen_ai.usage.input_tokens"], known["toolgovernor.cost"]) == (5000, 0.1)
    assert "user.id" not in known and not {"gen_ai.usage.input_tokens", "toolgovernor.cost"} & set(unknown)
    metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    sums = {each.name: sum(point.value for point in each.data.data_points) for each in metrics}
    assert (sums["toolgovernor.cost"], sums["toolgovernor.model_calls"]) == (0.1, 2)
    assert "toolgovernor.operations" not in sums
