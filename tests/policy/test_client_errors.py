"""What real clients raise, against servers on loopback, and whose fault the governor finds it to be."""

import asyncio
import contextlib
import json
import socket
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from governor_core import Breaker, Read, Retry
from governor_core.execution import retry
from tests.support.doubles import PATIENCE

SHORT = 0.05  # the clients' own timeout, for a server that never answers


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("content-length") or 0))
        status, headers, body = self.server.reply
        if status == "silent":
            self.connection.recv(1)  # until the client gives up
        elif status != "hang up":
            data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
            self.send_response(200 if status == "cut short" else status)
            length = len(data) + 100 * (status == "cut short")
            for name, value in {
                "content-type": "application/json",
                "content-length": length,
                **headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def http():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def closed_port():
    with socket.socket() as bound:  # it is ours, and never listens
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def waits(monkeypatch):
    waits = []

    async def pause(runtime, seconds):
        waits.append(seconds)

    monkeypatch.setattr(retry, "pause", pause)
    return waits


@pytest.fixture
def judge(make, waits):
    """Calls a tool that raises, and gives the fault. Only a transient one may have been acted on."""

    def judge(tool):
        gov = make({"get": Read(retry=Retry(attempts=2, backoff=0), breaker=Breaker(failures=1))})
        with pytest.raises(Exception):  # noqa: B017
            gov.session().call("get", {}, tool)
        faults = [each.fault for each in gov.health.of("get").recent_errors]
        is_open = gov.session().call("get", {}, lambda: "ok").status == "refused"
        assert (len(faults), is_open) == ((2, True) if faults[0] == "transport" else (1, False))
        return faults[0]

    return judge


def with_urllib(url, timeout):
    urllib.request.urlopen(url, timeout=timeout).read()


def with_requests(url, timeout):
    import requests

    requests.get(url, timeout=timeout).raise_for_status()


def with_httpx(url, timeout):
    import httpx

    httpx.get(url, timeout=timeout).raise_for_status()


def with_aiohttp(url, timeout):
    import aiohttp

    async def get():
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(timeout)) as client:
            await (await client.get(url, raise_for_status=True)).read()

    asyncio.run(get())


def with_openai(url, timeout, stream=False):
    import openai

    with openai.OpenAI(base_url=url, api_key="key", max_retries=0, timeout=timeout) as client:
        list(client.chat.completions.create(model="model", messages=[], stream=stream))


def with_anthropic(url, timeout, stream=False):
    import anthropic

    with anthropic.Anthropic(base_url=url, api_key="key", max_retries=0, timeout=timeout) as client:
        list(client.messages.create(model="model", messages=[], max_tokens=1, stream=stream))


@pytest.fixture(scope="module")
def aws():
    import botocore.config
    import botocore.session

    session = botocore.session.Session()

    def client(service, url, timeout=PATIENCE):
        config = botocore.config.Config(
            retries={"total_max_attempts": 1}, read_timeout=timeout, defaults_mode="legacy"
        )
        keys = {"aws_access_key_id": "id", "aws_secret_access_key": "key"}
        return session.create_client(service, "us-east-1", endpoint_url=url, config=config, **keys)

    return client


@pytest.fixture(params=["urllib", "requests", "httpx", "aiohttp", "openai", "anthropic", "botocore"])
def client(request):
    if request.param == "botocore":
        aws = request.getfixturevalue("aws")
        return lambda url, timeout: aws("dynamodb", url, timeout).list_tables()
    return globals()[f"with_{request.param}"]


def test_statuses_and_broken_connections(judge, http, closed_port, client):
    for status, headers, fault in [
        *((each, {}, "transport") for each in (429, 500, 503, "hang up", "cut short", "silent")),
        (403, {"Retry-After": 0}, "transport"),
        (403, {"X-RateLimit-Remaining": 0}, "transport"),
        *((each, {}, "model") for each in (400, 404, 422)),
        *((each, {}, "tool") for each in (401, 403, 501)),
    ]:
        # The words in the body would give another answer, if they were read.
        message = "invalid value" if fault == "transport" else "timed out"
        http.reply = status, headers, {"message": message}
        timeout = SHORT if status == "silent" else PATIENCE
        assert judge(lambda timeout=timeout: client(http.url, timeout)) == fault, (status, headers)
    assert judge(lambda: client(f"http://127.0.0.1:{closed_port}", PATIENCE)) == "transport"


@pytest.fixture
def far_from_greenwich(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_retry_after_in_each_of_its_forms(judge, http, waits, clock, client, far_from_greenwich):
    then = time.gmtime(clock.now + 7)
    dates = [time.strftime(form, then) for form in ("%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT")]
    for asked in ["7", *dates, time.asctime(then), "soon"]:
        http.reply = 429, {"Retry-After": asked}, {}
        judge(lambda: client(http.url, PATIENCE))
    assert waits == [7, 7, 7, 7, 0]


@pytest.mark.parametrize(
    ("status", "code", "fault"),
    [
        (400, "ThrottlingException", "transport"),
        (400, "ProvisionedThroughputExceededException", "transport"),
        (400, "RequestLimitExceeded", "transport"),
        (500, "InternalServerError", "transport"),
        (400, "ResourceNotFoundException", "model"),
        (400, "ConditionalCheckFailedException", "model"),
        (400, "AccessDeniedException", "tool"),
        (400, "ExpiredTokenException", "tool"),
    ],
)
def test_aws_codes_come_before_the_status(judge, http, aws, status, code, fault):
    http.reply = status, {}, {"__type": f"com.amazonaws.dynamodb.v20120810#{code}", "message": "no"}
    assert judge(aws("dynamodb", http.url).list_tables) == fault


def test_arguments_that_botocore_rejects_are_the_models_mistake(judge, http, aws):
    assert judge(lambda: aws("dynamodb", http.url).list_tables(Limit="many")) == "model"


def test_a_429_for_want_of_credit_is_not_retried(judge, http):
    http.reply = 429, {}, {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}
    assert judge(lambda: with_openai(http.url, PATIENCE)) == "tool"


@pytest.mark.parametrize(
    ("client", "kind"), [(with_openai, "server_error"), (with_anthropic, "overloaded_error")]
)
def test_an_error_in_the_middle_of_a_stream(judge, http, client, kind):
    event = json.dumps({"type": "error", "error": {"type": kind, "message": "no"}})
    http.reply = 200, {"content-type": "text/event-stream"}, f"event: error\ndata: {event}\n\n"
    assert judge(lambda: client(http.url, PATIENCE, stream=True)) == "transport"


def test_a_tools_own_exception_is_judged_by_its_cause(judge, http):
    def tool():
        try:
            with_requests(http.url, PATIENCE)
        except OSError as error:
            raise ValueError("the order is not available") from error

    http.reply = 503, {}, {}
    assert judge(tool) == "transport"


@contextlib.contextmanager
def grpc_server():
    """Its one method fails with the code that the request names."""
    import grpc

    def fail(request, context):
        context.set_trailing_metadata([("grpc-retry-pushback-ms", "1500")])
        context.abort(grpc.StatusCode[request.decode()], "the connection timed out, or is invalid")

    with ThreadPoolExecutor(1) as pool:
        handler = grpc.method_handlers_generic_handler(
            "t", {"Fail": grpc.unary_unary_rpc_method_handler(fail)}
        )
        server = grpc.server(pool, [handler])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield port
        finally:
            server.stop(None).wait()


def test_grpc_codes(judge, waits, closed_port):
    import grpc

    def call(port, code):
        with grpc.insecure_channel(f"ipv4:127.0.0.1:{port}") as channel:
            channel.unary_unary("/t/Fail")(code.encode(), timeout=PATIENCE)

    async def acall(port, code):
        async with grpc.aio.insecure_channel(f"ipv4:127.0.0.1:{port}") as channel:
            await channel.unary_unary("/t/Fail")(code.encode(), timeout=PATIENCE)

    faults = {
        **dict.fromkeys(["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"], "transport"),
        **dict.fromkeys(["INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION"], "model"),
        **dict.fromkeys(["PERMISSION_DENIED", "UNIMPLEMENTED", "INTERNAL"], "tool"),
    }
    with grpc_server() as port:
        assert {code: judge(lambda code=code: call(port, code)) for code in faults} == faults
        assert judge(lambda: asyncio.run(acall(port, "UNAVAILABLE"))) == "transport"
    assert waits == [1.5] * 4
    assert judge(lambda: call(closed_port, "OK")) == "transport"
