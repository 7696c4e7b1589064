import pytest

from governor_core import Governor

ON_EVERY_STORE = (
    "test_freshness",
    "test_freshness_machine",
    "test_nesting",
    "test_flights",
    "test_once",
    "test_once_options",
    "test_once_machine",
    "test_events",
    "test_replay",
    "test_answers",
    "test_caps",
    "test_confirm",
    "test_inbound_state",
    "test_health",
    "test_retries",
    "test_near_matches",
    "test_shadow",
    "test_verify",
)


def pytest_generate_tests(metafunc):
    if "store_url" in metafunc.fixturenames:
        everywhere = metafunc.module.__name__.rpartition(".")[2] in ON_EVERY_STORE
        everywhere = everywhere and not metafunc.definition.get_closest_marker("memory_only")
        metafunc.parametrize(
            "store_url", ["memory", "sqlite", "redis"] if everywhere else ["memory"], indirect=True
        )


@pytest.fixture
def make(clock, store_url):
    """Makes governors on the test's clock and store, and closes them."""
    made = []

    def make(tools=None, **options):
        made.append(Governor(tools, **{"clock": clock, "store": store_url, **options}))
        return made[-1]

    yield make
    for gov in made:
        gov.close()
