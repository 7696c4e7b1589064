import re
from pathlib import Path

import pytest

from governor_core import Governor, GovernorWarning, PolicyError, Read, Retry, Write
from governor_core.policy.tool import Tool

PAGE = (Path(__file__).parents[2] / "docs/policy-file.md").read_text()
DOCUMENTED = re.search(r"## A fuller file.*?```toml\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content, *args, **options):
        Path("governor.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Governor.from_file("governor.toml", *args, **options)

    return load


def declared(gov, name):
    return gov._engine.services.declarations.policy_for(Tool(name), {})[0]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "bom", "powershell"],
)
def test_the_documented_file(load, saved):
    with load(saved(DOCUMENTED)) as gov:
        settings, options = gov._engine.services.config, gov._engine.capabilities.options
        assert declared(gov, "get_order") == Read(
            ttl=60, resources="order:{order_id}", share="user", retry=Retry()
        )
        assert declared(gov, "cancel_order") == Write(
            resources=["order:{order_id}", "balance:{$user}"], confirm=True
        )
        assert gov.session().admit("x" * 8001).blocked and "bot_loop_guard" not in gov.inbound.names
        assert (settings.namespace, options.replay.ttl, options.context.caps["search_*"].limit) == (
            "shop",
            3600,
            50,
        )
    assert Path("governor.db").exists()


def test_python_is_laid_over_it(load):
    gov = load(DOCUMENTED, {"get_o*": Read(ttl=1), "cancel_order": Write()}, store="memory://", replay=None)
    assert (declared(gov, "get_order").ttl, declared(gov, "get_user").ttl, declared(gov, "cancel_order")) == (
        1,
        60,
        Write(),
    )
    assert gov._engine.capabilities.replay is None and not Path("governor.db").exists()


def test_profiles_and_an_empty_table(load):
    gov = load('[tools.a]\n[inbound.mcp_profile]\ndefault = "shop"\nprofiles.shop.tools = "a"')
    assert gov.session().call("a", {}, lambda: 1).reason == "not declared"
    assert gov.session().call("b", {}, lambda: 1).status == "refused"


def test_an_empty_file_draws_a_warning(load):
    with pytest.warns(GovernorWarning, match="sets nothing"):
        load("")


def test_near_matches_from_a_folder(load, minilm_folder):
    gov = load(f"[replay.near]\nthreshold = 0.95\nmodel = '{minilm_folder}'")
    assert gov._engine.capabilities.options.replay.near.threshold == 0.95


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            '[tools."get_*"]\neffect = "read"\ntll = 60',
            "tools.\"get_*\".tll: there is no such key. Did you mean 'ttl'?",
        ),
        (
            '[tools.a]\neffect = "raed"',
            "tools.a.effect: it must be 'read', 'poll' or 'write'; got 'raed'. Did you mean 'read'?",
        ),
        ('[tools.a]\nefect = "read"', "tools.a.efect: there is no such key. Did you mean 'effect'?"),
        ("[tools.a]\nttl = 60", "tools.a: it needs effect"),
        ('[tools.a]\neffect = "read"\nttl = "60"', "tools.a: Read(ttl=) must be seconds"),
        ('[tools.a]\neffect = "read"\nshare = "users"', "Did you mean 'user'?"),
        ('[tools.a]\neffect = "read"\nis_error = "x"', "tools.a.is_error: it takes a function"),
        ('[tools.a]\neffect = "write"\nretry = {}', "tools.a: a write that failed"),
        ('[tools.a]\neffect = "read"\nretry = 3', "tools.a.retry: it must be a table"),
        ("[tool.a]", "tool: there is no such key. Did you mean 'tools'?"),
        ("grace = true", "grace: grace must be seconds"),
        ('store = "sqlite"', "store"),
        ("[inbound.io_guard]", "Did you mean 'io_guardrail'?"),
        ('[replay.near]\nmodel = "nowhere"', "replay.near: 'nowhere' must hold"),
        ("format = 2", "reads format 1, and the file has 2"),
        ("[tools]\n[tools]", "it is not valid TOML: Cannot declare ('tools',) twice (at line 2"),
        (b"# ok\n# caf\xe9", "line 2 is not UTF-8"),
        ('"\\u001b[2J" = 1', '"\\x1b[2J": there is no such key'),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_nearest_valid_one(load, content, said):
    with pytest.raises(PolicyError) as raised:
        load(content)
    assert str(raised.value).startswith("governor.toml: ") and said in str(raised.value)


COSTLY = {
    "dotted key": ("a." * 30_000 + "a = 1", "line 1 has a key of more than 16 dotted parts"),
    "quoted heading": ("\n[" + "'a' . \"#\"." * 3000 + "a]", "line 2 has a key of more than 16"),
    "key after strings": ('x = ["""\n"""", \'\'\'"\'\'\', {' + "a." * 99 + "a = 1}]", "line 2 has a key"),
    "number": ("grace = " + "1" * 5000, "line 1 has a number"),
    "lines": ("\n" * 1_000_001, "more than 1,000,000 lines"),
    "values": ("a = [" + "1," * 500_000 + "]", "more than 500,000 keys"),
}


@pytest.mark.parametrize("form", COSTLY)
def test_a_file_that_is_costly_to_parse_is_refused_unparsed(load, form, monkeypatch):
    monkeypatch.delattr("tomllib.loads")
    with pytest.raises(PolicyError, match=COSTLY[form][1]):
        load(COSTLY[form][0])


def test_dots_in_strings_and_comments_are_no_key(load):
    name = "a." * 50
    gov = load(f'# {name}\n[tools."{name}"]\neffect = "read"\nversion = """\\"""\n{name}"""')
    session = gov.session()
    assert [session.call(name, {}, lambda: 1).status for _ in range(2)] == ["executed", "cached"]


@pytest.mark.parametrize("content", ["grace = " + "9" * 900, f'"{"k" * 50_000}" = 1'], ids=["number", "key"])
def test_a_huge_value_gives_a_short_policy_error(load, content):
    with pytest.raises(PolicyError) as raised:
        load(content)
    assert len(str(raised.value)) < 2000
