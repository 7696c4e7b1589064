import pytest

from governor_core import Catalogue, Selection
from governor_core.embedding import MiniLM

TOOLS = [
    {"name": "get_weather", "description": "The forecast for a city."},
    {"name": "cancelOrder", "description": "Stops a purchase."},
    {"name": "search_a", "description": "Searches the web."},
    {"name": "search_b", "description": "Searches the web."},
    {"name": "convert", "parameters": {"properties": {"target_currency": {"description": "An ISO code"}}}},
    {"type": "function", "function": {"name": "translate", "description": "翻译文本"}},
]


@pytest.fixture
def gov(make):
    return make()


@pytest.fixture
def catalogue():
    return Catalogue(TOOLS)


def fail(gov, tool):
    for _ in range(20):
        gov.health.record(tool, "failure")


@pytest.mark.parametrize(
    ("request_", "tool"),
    [
        ("Forecasts for Oslo?", "get_weather"),
        ("cancelling my orders", "cancelOrder"),
        ("to another currency", "convert"),
        ("请翻译这个", "translate"),
    ],
)
def test_names_descriptions_and_parameters_are_searched(gov, catalogue, request_, tool):
    assert gov.select(request_, catalogue, k=2)[0] == tool


@pytest.mark.parametrize("request_", ["", "the", "zzz", "\ud800 \x00"])
async def test_k_names_come_even_if_nothing_matches(gov, catalogue, request_):
    assert (
        len(await gov.aselect(request_, catalogue, k=3)) == 3
        and len(gov.select(request_, catalogue, 99)) == 6
    )
    assert gov.select(request_, Catalogue([])) == [] and gov.select(request_, Catalogue([{"name": "a"}])) == [
        "a"
    ]


def test_health_chooses_among_equals_before_the_cut_and_buries_no_only_tool(gov, catalogue):
    assert gov.select("search the web", catalogue, k=1) == ["search_a"]
    fail(gov, "search_a"), fail(gov, "get_weather")
    assert gov.select("search the web", catalogue, k=1) == ["search_b"]
    assert gov.select("the weather forecast, on the web", catalogue, k=1) == ["get_weather"]


def test_a_key_says_whose_health_counts(gov):
    fail(gov, "mcp:one:search"), gov.health.record("mcp:two:search", "success")
    tools = [{"name": "search", "key": "one:search"}, {"name": "search_", "key": "two:search"}]
    assert gov.select("search", Catalogue(tools), k=1) == ["search_"]


def test_it_learns_and_keeps_each_tools_last_ten_requests(gov, catalogue):
    catalogue.learn("I want my money back", "cancelOrder")
    assert gov.select("money back", catalogue, k=1) == ["cancelOrder"]
    for number in range(10):
        catalogue.learn(f"refund {number}", "cancelOrder")
    assert gov.select("money back", catalogue, k=1) != ["cancelOrder"] and len(catalogue.history) == 10


def test_history_does_not_crowd_out_a_tool_that_has_none(gov):
    others = [{"name": f"tool{number}", "description": "Does things."} for number in range(8)]
    catalogue = Catalogue([*others, TOOLS[0]])
    for tool in others:
        catalogue.learn("plan a trip tomorrow to Oslo", tool["name"])
    assert "get_weather" in gov.select("forecast for a trip tomorrow to Oslo", catalogue, k=2)


def test_a_hybrid_search_finds_by_meaning(gov, minilm_folder):
    catalogue = Catalogue(TOOLS, embedder=MiniLM(minilm_folder))
    assert gov.select("how many yen is ten dollars", catalogue, k=1) == ["convert"]
    catalogue.learn("the shoes were a mistake", "cancelOrder")
    assert gov.select("those boots were an error", catalogue, k=1) == ["cancelOrder"]


@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda gov: Catalogue(TOOLS[0]), "list of dicts"),
        (lambda gov: Catalogue([print]), "catalogue_of"),
        (lambda gov: Catalogue([{"description": "x"}]), "the name of tool 1"),
        (lambda gov: Catalogue(TOOLS * 2), "two tools are named 'get_weather'"),
        (lambda gov: Catalogue(TOOLS, embedder=lambda texts: [[1]]), "one vector"),
        (lambda gov: Catalogue(TOOLS).learn("x", "cancel_order"), "Did you mean 'cancelOrder'"),
        (lambda gov: gov.select("x", TOOLS), "Catalogue"),
        (lambda gov: gov.select("x", Catalogue(TOOLS), k=0), "k must be"),
        (lambda gov: Selection(catalogue=TOOLS), "Catalogue"),
    ],
)
def test_bad_input_is_named(gov, attempt, named):
    with pytest.raises((TypeError, ValueError, LookupError), match=named):
        attempt(gov)


def test_if_the_embedder_fails_on_a_request_words_alone_decide(gov, caplog):
    catalogue = Catalogue(TOOLS, embedder=lambda texts: [[1]] * len(TOOLS))
    assert gov.select("the forecast", catalogue, k=1) == ["get_weather"] and "words alone" in caplog.text
