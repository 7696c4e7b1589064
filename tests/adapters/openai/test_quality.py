import json

import pytest

from governor_adapters.openai import catalogue_of, run_tools
from governor_core import Batch, Breaker, Governor, GovernorWarning, Read, Replay, Selection
from tests.support.drivers import openai_client
from tests.support.scripted_server import call


def search_a(query: str) -> str:
    """Searches the web."""
    return "Error: HTTP 503" if query == "down" else "from a"


def search_b(query: str) -> str:
    """Searches the web."""
    return "from b"


def get_weather(city: str) -> str:
    """Gets the forecast."""
    return "sunny"


TOOLS = [search_a, search_b, get_weather]


@pytest.fixture
def run(server):
    def run(gov, messages, **options):
        given = {"model": "scripted", "tools": TOOLS, "select": 1, "user": "alice", **options}
        return run_tools(openai_client(server.endpoint), gov, messages=messages, **given)

    return run


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
def test_the_offered_list_is_byte_identical_while_health_changes_even_across_workers(run, server, store_url):
    server.on("Search the web", "Done.")
    with Governor(store=store_url) as one, Governor(store=store_url) as other:
        messages = []
        for turn in range(20):
            gov = (one, other)[turn % 2]
            gov.health.reset()
            for _ in range(9):
                gov.health.record("search_b" if turn % 3 else "search_a", "failure")
            messages = run(gov, [*messages, {"role": "user", "content": "Search the web"}]).messages
        assert len({json.dumps(view.body["tools"]) for view in server.views}) == 1
        run(other, "Search the web")
    assert (server.views[0].offered, server.views[-1].offered) == (["search_b"], ["search_a"])


def test_tools_that_the_request_names_or_the_server_runs_are_offered(run, server):
    server.on("The forecast?", "Fine."), server.on("earlier", call("search_a", query="x"))
    earlier = run(Governor(), "earlier", api="responses", select=None).messages
    forced = {"type": "function", "name": "search_b"}
    asked = [*earlier, {"role": "user", "content": "The forecast?"}]
    run(Governor(), asked, api="responses", tools=[*TOOLS[::-1], {"type": "web_search"}], tool_choice=forced)
    assert server.views[-1].offered == ["web_search", "get_weather", "search_a", "search_b"]


def test_an_open_breakers_equivalent_is_added(run, server):
    gov = Governor({"search_*": Read(breaker=Breaker(failures=1, equivalents=["search_a", "search_b"]))})
    run(gov, server.on("Search the web", call("search_a", query="down")))
    assert [view.offered for view in server.views] == [["search_a"], ["search_a", "search_b"]]


def test_only_a_tool_that_served_well_learns_the_request(run, server):
    catalogue = catalogue_of(TOOLS)
    for learn, question, query in (
        (True, "web down", "down"),
        (False, "web unlearned", "x"),
        (True, "web news", "x"),
    ):
        select = Selection(1, catalogue=catalogue, learn=learn)
        run(Governor(), server.on(question, call("search_a", query=query)), select=select)
    assert catalogue.history == [("web news", "search_a")]


def test_selection_and_replay_work_together(run, server):
    gov = Governor({"get_weather": Read(share="user")}, replay=Replay())
    question = server.on("The forecast?", call("get_weather", city="Oslo"))
    assert [run(gov, question).replayed_steps for _ in range(3)] == [0, 2, 2]


def test_if_the_search_fails_every_tool_is_offered_and_an_event_says_so(run, server):
    gov, events = Governor(), []
    gov.subscribe(events.append)
    with pytest.warns(GovernorWarning, match="Did you mean 'get_weather'"):
        run(
            gov,
            server.on("q", "Fine."),
            select=Selection(1, pinned="get_wether", embedder=lambda texts: 1 / 0),
        )
    assert len(server.views[0].offered) == 3 and "ZeroDivisionError" in events[0].reason


@pytest.mark.parametrize("store_url", ["memory", "sqlite"], indirect=True)
def test_a_step_of_twenty_calls_is_one_request_however_short_the_window(run, server, store_url, monkeypatch):
    monkeypatch.setattr("governor_core.execution.batch._MAX_EXTRA_WAIT", 20)
    sizes = []
    batch = Batch(lambda calls: sizes.append(len(calls)) or [each["city"] for each in calls], window=0)
    with Governor({"get_weather": Read(batch=batch, share="user")}, store=store_url) as gov:
        run(gov, server.on("one", call("get_weather", city="0")), select=None)
        cities = [*map(str, range(21)), "7"]  # one is cached, and one is a duplicate
        asked = [*(call("get_weather", city=city) for city in cities), call("get_weather", town="wrong")]
        said = json.loads(run(gov, server.on("all", asked), select=None).text)
    assert said[:-1] == cities and sizes == [1, 20]


def test_two_conversations_that_open_alike_keep_their_own_lists(run, server):
    gov = Governor()
    first = run(gov, server.on("Search the web", "One."))
    for _ in range(9):
        gov.health.record("search_a", "failure")
    run(gov, server.on("Search the web", "Two."))
    run(gov, [*first.messages, {"role": "user", "content": server.on("The forecast?", "Fine.")}])
    assert [view.offered for view in server.views] == [
        ["search_a"],
        ["search_b"],
        ["search_a", "get_weather"],
    ]
