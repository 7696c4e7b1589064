# ruff: noqa: RUF001
"""What `io_guardrail` masks, and how a tool gets it back."""

import dataclasses
import functools
import json
import re
from urllib.parse import quote, quote_plus

import pydantic
import pytest

from governor_core import Read, Write
from governor_core.inbound import Pipeline, io_guardrail
from tests.support.placeholders import unnumbered

# Put together here, so that no scanner takes them for real keys.
RANDOM = "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
NPM, TELEGRAM, OPENAI = f"npm_{RANDOM}", f"123456789:AA{RANDOM[:33]}", f"sk-{RANDOM}"
DECLARED = {
    "send": Write(once_within=600),
    "find": Read(share="everyone", resources="customer:{to}"),
    "update": Write(resources="customer:{to}"),
}


@pytest.fixture
def build(make):
    return lambda **options: make(
        DECLARED, inbound=Pipeline.default(io_guardrail(personal_data="mask", **options))
    )


@pytest.fixture
def gov(build):
    return build()


@pytest.fixture
def ann(gov):
    return gov.session("chat", user="ann")


class Tool(list):
    def __call__(self, to):
        self.append(to)
        return "ok"


@pytest.mark.parametrize(
    "text",
    [
        "self.api_key = api_key",
        "Unexpected token: export",
        "X25519PrivateKey = bindings.openssl.X25519PrivateKey",
        "Authorization: Basic authentication",
        "password = getpass.getpass()",
        "connect(password=password, token=self._token)",
        "    user, password = 'Wile', name",
        '{"password": "Enter your password"}',
        "next_page_token: Cg9hYmMxMjM0NTY3",
        "postgres://user:${PASSWORD}@db/app",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The password is incorrect, and the token is expired.",
    ],
)
def test_code_and_prose_are_unchanged(ann, text):
    assert ann.admit(text).text == text


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("password={}，请帮我重启服务器", "fake1234"),
        ("密码是{}谢谢", "fake1234"),
        ("我的密钥{}不能用", OPENAI),
        ("//registry.test/:_authToken={}\r\nnext", NPM),
        ("Use {}.", TELEGRAM),
        ("Authorization: Basic {} fails", "dXNlcjpwYXNz"),
        ("https://files.test/a?sig={}", "abcdefghij"),
        ("https://api.telegram.test/bot{}/getMe", TELEGRAM),
        ("See https://files.test/a.pdf?sv=1&sig={}&se=2, please", f"{RANDOM}%3D"),
        ('{{"password": "{}", "user": "ann"}}', "correct horse 9"),
        ("Server=db;Password={};Port=5", "s3cr3t!x"),
        ("(redis://app:{}@cache:6379)", "s3cr3t"),
    ],
)
def test_the_secret_alone_is_masked_and_a_tool_gets_it_back(ann, around, secret):
    masked, tool = ann.admit(around.format(secret)).text, Tool()
    assert unnumbered(masked) == around.format("[secret]")
    ann.call("send", {"to": masked}, tool)
    assert tool == [around.format(secret)]


@pytest.mark.every_store
def test_values_are_told_apart_and_restored_on_any_worker(ann, build, gov, store_url):
    first, second, again = ann.admit("a@shop.test b@shop.test a@shop.test").text.split()
    assert first == again == ann.admit("a@shop.test").text != second
    there, tool = (gov if store_url == "memory://" else build()).session("chat", user="ann"), Tool()
    there.call("send", {"to": [{"cc": second}, f"<{first}>"]}, tool)
    assert tool == [[{"cc": "b@shop.test"}, "<a@shop.test>"]]


@pytest.mark.parametrize("who", [{"user": "bob"}, {"user": None}, {"id": "other", "user": "ann"}])
def test_another_session_gets_no_value(ann, gov, who):
    to, tool = ann.admit("a@shop.test").text, Tool()
    stranger = gov.session(**{"id": "chat", **who})
    stranger.admit("b@shop.test")
    assert stranger.call("send", {"to": to}, tool).status == "refused"
    assert "placeholder" in stranger.call("find", {"to": to}, tool).notice and tool == [to]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda to: to[1:-1],
        lambda to: "[email]",
        lambda to: "[email-00000000]",
        lambda to: f"%5B{to[1:-1]}%5D",
        lambda to: f"\\{to[:-1]}\\]",
        lambda to: to.upper(),
        lambda to: f"{to[:-3]}]",
        lambda to: to.replace("-", "\u2011"),
        lambda to: to.replace("-", "\\-"),
        lambda to: to.replace("-", ": "),
        lambda to: to.replace("-", ""),
    ],
)
def test_a_spoilt_placeholder_never_reaches_a_write(ann, spoil):
    tool = Tool()
    outcome = ann.call("send", {"to": spoil(ann.admit("a@shop.test").text)}, tool)
    assert outcome.status == "refused" and "ask the user" in outcome.notice and not tool


def test_text_that_only_looks_like_a_placeholder_is_written(ann):
    assert ann.call("send", {"to": "[email]\nhost=x"}, Tool()).status == "executed"
    ann.admit("a@shop.test")
    assert (
        ann.call("send", {"to": "users[email], secret-1a2b3c4d, [phone 12345678]"}, Tool()).status
        == "executed"
    )


@pytest.mark.parametrize(("keep", "wait"), [(60, 61), (0, 0)])
def test_a_value_that_is_not_kept_is_not_restored(build, clock, keep, wait):
    session, tool = build(keep=keep).session("chat"), Tool()
    to = session.admit("a@shop.test").text
    clock.advance(wait)
    assert session.call("send", {"to": to}, tool).status == "refused" and not tool


def test_the_cache_resources_and_once_only_go_by_the_real_value(ann, gov):
    to, tool = ann.admit("a@shop.test").text, Tool()
    other = gov.session("other", user="ann")
    ann.call("find", {"to": to}, tool)
    assert other.call("find", {"to": "a@shop.test"}, tool).status == "cached"
    other.call("update", {"to": "a@shop.test"}, tool)
    assert ann.call("find", {"to": to}, tool).status == "executed"
    assert [ann.call("send", {"to": each}, tool).status for each in (to, "a@shop.test")] == [
        "executed",
        "already_done",
    ]


def test_a_value_stays_out_of_results_errors_events_and_health(ann, gov):
    events = []
    gov.subscribe(events.append, values=True)
    secret = ann.admit("password=fake1234").text.partition("=")[2]

    def fail(to):
        ann.call("inner", {"to": to}, lambda to: to)
        raise OSError(f"{to} is wrong")

    echoed = ann.call("find", {"to": secret}, lambda to: {"used": to, "order": f"9{to}9"}).value
    assert echoed == {"used": secret, "order": "9fake12349"}
    with pytest.raises(OSError, match=re.escape(f"{secret} is wrong")):
        ann.call("update", {"to": secret}, fail)
    shown = repr([(each.arguments, each.result) for each in events] + [gov.health.of("update")])
    assert secret in shown and "fake1234" not in shown.replace("9fake12349", "")


def test_a_blocked_secret_stays_out_of_events(make):
    gov, events = make(inbound=Pipeline([io_guardrail(secrets="block")])), []
    gov.subscribe(events.append, values=True)
    assert gov.session().admit("password=fake1234").blocked and "fake1234" not in events[0].result


def test_the_store_does_not_hold_a_value_in_plain_text(make, tmp_path):
    gov = make(store=f"sqlite:///{tmp_path}/masked.db", inbound=Pipeline.default())
    gov.session("chat").admit("password=fake1234")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("masked.db*"))
    assert b"[secret-" in stored and b"fake1234" not in stored


def test_a_subagent_is_shown_the_placeholder_and_its_tool_gets_the_value(ann, gov):
    secret, tool = ann.admit("password=fake1234").text.partition("=")[2], Tool()

    def delegate(task):
        inner = gov.session()
        tool.append(inner.admit(task).text)
        inner.call("send", {"to": tool[0]}, tool)

    ann.call("delegate", {"task": f"Use {secret}"}, delegate)
    assert tool == [f"Use {secret}", "Use fake1234"]


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    email: str


class Model(pydantic.BaseModel):
    email: str


@pytest.mark.parametrize("kind", [Frozen, Model])
async def test_a_value_is_restored_in_a_copy_of_a_record(ann, kind):
    given, tool = kind(email=(await ann.aadmit("a@shop.test")).text), Tool()
    await ann.acall("change", {"to": given}, functools.partial(tool))
    assert tool == [kind(email="a@shop.test")] != [given]


def test_a_decorated_function_gets_values_however_they_are_passed(ann, gov):
    got = []

    @gov.govern(Write())
    def mail(to, /, *others, cc=None, **headers):
        got.append((to, others, cc, headers))

    to = ann.admit("a@shop.test").text
    with ann:
        mail(to, to, cc=to, bcc=to)
    assert got == [("a@shop.test", ("a@shop.test",), "a@shop.test", {"bcc": "a@shop.test"})]


def test_a_parked_call_holds_the_placeholder_and_runs_with_the_value(make):
    session = make({"send": Write(confirm=True)}, inbound=Pipeline.default()).session("chat")
    args, tool = {"to": session.admit("password=fake1234").text}, Tool()
    session.call("send", args, tool)
    assert [each.arguments for each in session.confirm()] == [args]
    session.call("send", args, tool)
    assert tool == ["password=fake1234"]


def test_while_the_store_fails_a_secret_is_masked_and_no_write_gets_its_placeholder(ann, gov, monkeypatch):
    def down(*arguments):
        raise OSError("down")

    monkeypatch.setattr(type(gov._engine.services.client.store), "read", down)
    masked, tool = ann.admit("password=fake1234").text, Tool()
    assert unnumbered(masked) == "password=[secret]"
    assert "the store is failing" in ann.call("update", {"to": masked}, tool).reason and not tool


@pytest.mark.parametrize("write", [json.dumps, repr, quote, quote_plus])
def test_a_value_that_a_tool_has_escaped_is_masked(ann, write):
    secret = ann.admit("password: 'fäke\\12 3@4'").text.split("'")[1]
    assert ann.call("find", {"to": secret}, lambda to: write(to)).value.strip("'\"") == secret


class Declined(Exception):
    def __init__(self, to):
        self.to = to

    def __str__(self):
        return f"{self.to} was declined"


@pytest.mark.parametrize("error", [Declined, functools.partial(OSError, 2, "No such file")])
def test_a_value_in_an_errors_attribute_is_masked(ann, error):
    def fail(to):
        raise error(to)

    address = ann.admit("a@shop.test").text
    with pytest.raises(Exception, match=re.escape(address)):
        ann.call("update", {"to": address}, fail)
