import pytest

from governor_core.stores import MemoryStore, RedisStore, SQLiteStore
from governor_core.stores.testing import StoreSuite
from tests.support.redis_server import cluster


class TestMemory(StoreSuite):
    def make_store(self):
        return MemoryStore()


class TestSQLite(StoreSuite):
    @pytest.fixture(autouse=True)
    def _file(self, tmp_path):
        self.make_store = lambda: SQLiteStore(tmp_path / "governor.db", timeout=20)


class TestRedis(StoreSuite):
    @pytest.fixture(autouse=True)
    def _redis(self, shared_server):
        self.make_store = lambda: RedisStore(shared_server.url, timeout=20)


@pytest.fixture(scope="module")
def nodes(program):
    with cluster(program) as nodes:
        yield nodes


class TestRedisCluster(StoreSuite):
    @pytest.fixture(autouse=True)
    def _cluster(self, nodes):
        self.make_store = lambda: RedisStore(nodes[0].url, timeout=20)


def test_the_suite_fails_a_store_that_forgets_changes():
    class Forgetful(MemoryStore):
        def end(self, change, grace):
            pass

    suite = StoreSuite()
    suite.make_store = Forgetful
    with pytest.raises(AssertionError):
        suite.test_a_change_makes_stale_what_watches_it_and_nothing_else()
