import logging
import shutil
import subprocess
import traceback
import warnings

import pytest
import redis
import redis.asyncio

from governor_core import Governor, GovernorWarning, Read, StoreError, Write
from governor_core.stores import RedisStore
from governor_core.stores.redis import connections
from tests.support.doubles import Counter, eventually, in_thread
from tests.support.redis_server import PATIENT, RedisServer, cluster, free_port
from tests.support.workers import ORDER


@pytest.fixture
def server(own_server):
    return own_server


def patient(server):
    return f"{server.url}?{PATIENT}"


def get(gov, value, order=7):
    return gov.session(user="alice").call("get", {"order": order}, Counter(value))


def write(gov, name="cancel", result="ok"):
    return gov.session(user="alice").call(name, ORDER, Counter(result))


def assert_works(gov):
    eventually(lambda: get(gov, "old").status == "cached")
    write(gov)
    assert get(gov, "new").value == "new"


def test_a_hit_is_one_round_trip(server, start, monkeypatch):
    gov = start(patient(server))
    get(gov, "old")
    sent, send = [], connections._Connection.send
    monkeypatch.setattr(connections._Connection, "send", lambda *given: sent.append(given[1]) or send(*given))
    assert get(gov, "new").status == "cached" and [len(commands) for commands in sent] == [1]


def test_keys_are_prefixed_and_expire_and_clearing_touches_only_our_own(server, start):
    shop, wildcard = start(patient(server), namespace="shop"), start(patient(server), namespace="s*")
    for gov in (shop, wildcard):
        write(gov, "refund")
        get(gov, "old")
    keys = server.client.keys()
    assert len(keys) == 6 and all(
        key.startswith((b"shop:", b"s%2A:")) and server.client.ttl(key) > 0 for key in keys
    )
    server.client.set("shop:someone else's", 1)
    wildcard.clear()
    assert server.client.dbsize() == 6 and (get(shop, "new").value, get(wildcard, "new").value) == (
        "old",
        "new",
    )


@pytest.mark.parametrize(
    "store",
    [
        lambda server: f"unix://{server.socket}",
        lambda server: server.url.replace("redis", "valkey").replace(
            "/0", "/3?client_name=agents&max_marks=100"
        ),
        lambda server: redis.Redis("127.0.0.1", server.port, decode_responses=True, protocol=3),
        lambda server: redis.Redis(unix_socket_path=server.socket),
        lambda server: redis.asyncio.Redis(host="127.0.0.1", port=server.port, db=2),
    ],
    ids=["unix socket", "options", "client", "client on a socket", "async client"],
)
def test_ways_to_name_the_server(shared_server, start, store):
    assert_works(start(store(shared_server)))


def test_tls(program, start, tmp_path):
    if shutil.which("openssl") is None:
        pytest.skip("openssl is not installed")
    cert, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    with RedisServer(
        "--tls-port",
        port,
        "--tls-cert-file",
        cert,
        "--tls-key-file",
        key,
        "--tls-auth-clients",
        "no",
        program=program,
    ):
        assert_works(start(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={cert}&{PATIENT}"))
        client = redis.asyncio.Redis(host="127.0.0.1", port=port, ssl=True, ssl_ca_certs=str(cert))
        assert_works(start(RedisStore(client, timeout=20), namespace="async"))
        assert get(start(f"rediss://127.0.0.1:{port}/0"), "untrusted").reason == "the store is failing"


def test_a_cluster_of_three(program, start):
    with cluster(program) as nodes:
        servers = [
            nodes[0].url,
            redis.RedisCluster("127.0.0.1", nodes[1].port),
            redis.asyncio.RedisCluster("127.0.0.1", nodes[2].port),
        ]
        for namespace in "abcdef":
            first, *others = (start(RedisStore(each, timeout=20), namespace=namespace) for each in servers)
            assert_works(first)
            assert {get(each, "unused").value for each in others} == {"new"}
            assert [write(each, "refund").status for each in others] == ["executed", "already_done"]
            assert first.stats().size == 1
        assert all(node.client.dbsize() for node in nodes)


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_an_outage_fails_no_call_and_its_writes_show_afterwards(server, start, fault):
    gov, other = start(server.url), start(patient(server))
    eventually(lambda: get(gov, "old").status == "cached")
    server.client.save()

    def during_the_outage():
        return write(gov).value, get(gov, "new").value, write(gov, "refund").status

    if fault == "frozen":
        with server.frozen():
            assert in_thread(during_the_outage).result(timeout=20) == ("ok", "new", "refused")
    else:
        server.kill()
        assert during_the_outage() == ("ok", "new", "refused")
        server.start()
    assert get(gov, "new").value == "new"
    eventually(lambda: get(other, "new").value == "new")
    eventually(lambda: get(gov, "new").status == "cached")


def test_a_server_that_is_down_at_the_start_is_used_once_it_is_up(server, start):
    server.kill()
    gov = start(server.url)
    assert get(gov, "old").value == "old"
    server.start()
    assert_works(gov)


def test_a_restart_from_an_old_snapshot_serves_nothing_old_and_is_reported(server, start, caplog):
    gov = start(patient(server))
    get(gov, "old")
    server.client.save()
    write(gov)
    server.kill()
    server.start()
    assert server.client.dbsize() == 2
    assert [get(each, "new").value for each in (start(patient(server)), gov)] == ["new", "new"]
    eventually(lambda: get(gov, "new") and "may have lost once-only records" in caplog.text)


@pytest.mark.parametrize("loss", ["everything", "the bookkeeping"])
def test_a_read_in_flight_across_a_loss_is_not_stored(server, start, gate, loss):
    gov = start(patient(server))
    slow = in_thread(gov.session().call, "get", ORDER, gate.before("old"))
    gate.reached()
    write(gov)
    server.client.delete(*server.client.keys("*" if loss == "everything" else "*books"))
    gate.open()
    slow.result()
    assert get(gov, "new").value == "new"


def test_a_flush_does_not_end_the_grace_of_a_write_that_may_still_land(server, start):
    gov, other = start(patient(server)), start(patient(server))
    with pytest.raises(TimeoutError):
        write(gov, result=TimeoutError())
    server.client.flushall()
    assert [get(gov, "old").status for _ in range(2)] == ["executed"] * 2
    eventually(lambda: "may still land" in get(other, "old").reason)


@pytest.mark.parametrize("policy", ["allkeys-random", "volatile-ttl"])
def test_eviction_costs_hits_and_not_freshness(program, start, policy):
    with RedisServer("--maxmemory", "2mb", "--maxmemory-policy", policy, program=program) as server:
        with pytest.warns(GovernorWarning, match=f"{policy}.*once-only"):
            gov = start(patient(server))
        session, versions = gov.session(), [0] * 10
        for n in range(600):
            server.client.set(f"filler {n}", "x" * 20_000, ex=10**7)
            if n % 3 == 0:
                versions[n % 10] += 1
                session.call("cancel", {"order": n % 10}, Counter())
            assert get(gov, versions[n % 10], n % 10).value == versions[n % 10]
        assert server.client.info()["evicted_keys"] > 300 and gov.stats().hits


def test_a_full_server_that_evicts_nothing_still_takes_invalidations(server, start):
    gov, other = start(patient(server)), start(patient(server))
    get(gov, "old")
    server.client.config_set("maxmemory", 1)
    write(gov)
    assert get(other, "new").value == "new"
    assert write(gov, "refund").status == "refused"


def test_there_is_no_warning_of_eviction_without_once_only_writes(program, start):
    with (
        RedisServer("--maxmemory-policy", "allkeys-lru", program=program) as server,
        warnings.catch_warnings(record=True) as caught,
    ):
        start(patient(server), {"get": Read(), "cancel": Write()})
    assert not caught


GARBAGE = {
    "bytes": lambda client, key: client.set(key, b"\x80\x04garbage"),
    "a likely header": lambda client, key: client.set(key, b"00000000 abc 999999999 x\n[]\nvsold"),
    "a list": lambda client, key: client.delete(key) and client.rpush(key, "x"),
    "a hash": lambda client, key: (
        client.delete(key) and client.hset(key, mapping={"tick": "x", "format": "?"})
    ),
}


@pytest.mark.parametrize("spoil", GARBAGE.values(), ids=GARBAGE)
@pytest.mark.parametrize("kind", ["entry", "books", "record"])
def test_garbage_under_one_of_our_keys_is_a_miss_and_never_a_second_payment(
    shared_server, start, kind, spoil
):
    gov = start(patient(shared_server))
    write(gov, "refund")
    get(gov, "old")
    (key,) = shared_server.client.keys(f"*:governor:{kind}*")
    spoil(shared_server.client, key)
    assert gov.stats().size <= 1
    repeat = write(gov, "refund")
    if kind == "record":
        assert repeat.status == "refused" and len(gov.unsettled()) == 1
        gov.settle(repeat.attempt_id, applied=False)
        assert write(gov, "refund").status == "executed"
    assert [get(gov, "new").status for _ in range(2)] == ["executed", "cached"]


def test_bookkeeping_is_bounded(server, start):
    gov = start(patient(server) + "&max_marks=50")
    get(gov, "old", 0)
    for order in range(400):
        gov.invalidate(f"order:{order}")
    assert server.client.hlen(*server.client.keys("*books")) < 200 and get(gov, "new", 0).value == "new"


def test_a_newer_format_is_refused_and_left_untouched(server, start):
    start(patient(server))
    (books,) = server.client.keys()
    server.client.hset(books, "format", 2)
    before = server.client.hgetall(books)
    with pytest.raises(StoreError, match="newer store format"):
        start(patient(server))
    assert server.client.hgetall(books) == before


def test_no_password_reaches_a_log_an_error_or_a_repr(program, start, caplog):
    caplog.set_level(logging.DEBUG)
    shown = []
    with (
        RedisServer(password="hunter2", program=program) as right,
        RedisServer("--rename-command", "AUTH", "", program=program) as no_auth,
    ):
        assert_works(start(patient(right)))
        for url in (
            right.url + "?password=hunter2x",
            right.url.replace("2@", "2x@"),
            no_auth.url + "?password=hunter2",
        ):
            store = RedisStore(url)
            gov = start(store)
            shown += [repr(store), repr(vars(store)), repr(gov), write(gov, "refund").reason]
    for url in (
        "redis://me:hunter2/x@127.0.0.1:1",
        "redis://127.0.0.1:1#hunter2@127.0.0.1:1",
        "redis://127.0.0.1:1/hunter2@127.0.0.1:1",
        "redis://127.0.0.1:1?hunter2=1",
        "reddis://:hunter2@127.0.0.1:1",
    ):
        with pytest.raises(ValueError) as raised:
            Governor(store=url)
        shown += traceback.format_exception(raised.value, limit=0)
    assert "the store is failing" in caplog.text and "hunter2" not in f"{caplog.text} {shown}"


def test_a_sentinel_client_is_refused_with_the_reason():
    with pytest.raises(TypeError, match="Sentinel"):
        Governor(store=redis.Sentinel([("127.0.0.1", 1)]).master_for("primary"))
