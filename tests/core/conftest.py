import pytest

from governor_core import Governor


@pytest.fixture
def make(clock):
    """Makes governors on the test's clock, and closes them."""
    made = []

    def make(tools=None, **options):
        made.append(Governor(tools, **{"clock": clock, **options}))
        return made[-1]

    yield make
    for gov in made:
        gov.close()
