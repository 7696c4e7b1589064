"""The shipped suite passes with every adapter, in its framework's real agent."""

import pytest

from governor_core.adapter.testing import AdapterSuite
from tests.conformance.every_driver import on_every_driver


class OnOurStores(AdapterSuite):
    @pytest.fixture
    def store(self, store_url):
        return store_url


globals().update(on_every_driver(OnOurStores))
