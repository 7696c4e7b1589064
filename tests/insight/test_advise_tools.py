"""Advice from tool definitions alone."""

import json
import tomllib
from pathlib import Path

import pytest

from governor_core import Governor
from governor_core.errors import GovernorWarning
from governor_core.insight import advise
from tests.insight.conftest import proposed

SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
PLAIN = [("peruse", "Returns an order."), ("scrap", "Deletes an order.")]
MCP = [{"name": name, "description": text, "inputSchema": SCHEMA} for name, text in PLAIN]
OPENAI = [{"name": name, "description": text, "parameters": SCHEMA} for name, text in PLAIN]
FORMS = {
    "chat": [{"type": "function", "function": each} for each in OPENAI],
    "responses": [{"type": "web_search"}, *({"type": "function", **each} for each in OPENAI)],
    "anthropic": [{"name": name, "description": text, "input_schema": SCHEMA} for name, text in PLAIN],
    "mcp": {"tools": MCP, "nextCursor": None},
    "json-rpc": {"jsonrpc": "2.0", "id": 1, "result": {"tools": MCP}},
    "request": {"model": "m", "messages": [], "tools": OPENAI},
    "by name": {"tools": {each["name"]: each for each in OPENAI}},
}


def tool(name, description="", hints=None, **arguments):
    schema = {"properties": arguments}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_advice_by_function_and_by_command(form, command):
    advice = advise(tools=FORMS[form])
    assert advice == advise(tools=MCP)
    assert {name: each["effect"] for name, each in proposed(advice).items()} == {
        "peruse": "read",
        "scrap": "write",
    }
    assert tomllib.loads(advice)["tools"] == {"peruse": {}, "scrap": {"effect": "write"}}
    Path("tools.json").write_text(json.dumps(FORMS[form], indent=1))
    assert command("advise", "--tools", "tools.json") == (0, advice, "")


@pytest.mark.parametrize(
    ("definition", "effect"),
    [
        (tool("crm__listOpenTickets"), "read"),
        (tool("post-server/get-comment"), "read"),
        (tool("invoice_status"), "read"),
        (tool("can_delete"), "read"),
        (tool("book_details", "Use this tool to look up a book."), "read"),
        (tool("wiki", query={}), "read"),
        (tool("vcs_log", hints={"readOnlyHint": True}), "read"),
        (tool("get_current_time", hints={"readOnlyHint": True}), "poll"),
        (tool("book_table"), "write"),
        (tool("table.book"), "write"),
        (tool("get_or_create_cart"), "write"),
        (tool("check_in"), "write"),
        (tool("list_append", "Appends an item."), None),
        (tool("tidy", hints={"destructiveHint": True}), "write"),
        (tool("thumbnail", output_path={}), "write"),
        (tool("set_status"), None),
        (tool("return_parcel", "Return a parcel to its sender."), "write"),
        (tool("get_next_job"), None),
        (tool("get_mail", "Gets new mail and marks it as read."), None),
        (tool("fetch_page", "Fetches a page. It also saves a copy."), None),
        (tool("get_report", hints={"readOnlyHint": False}), None),
        (tool("delete_all", hints={"readOnlyHint": True}), None),
        (tool("query", sql={}), None),
        (tool("view_notes", action={"enum": ["list", "delete"]}), None),
        (tool("frobnicate"), None),
    ],
    ids=lambda value: value["name"] if isinstance(value, dict) else "",
)
def test_a_read_needs_a_sign_for_it_and_none_against(definition, effect):
    assert proposed(advise(tools=[definition]))[definition["name"]].get("effect") == effect


def test_reads_are_accepted_by_name_or_glob_and_writes_never(command):
    names = ["get_order", "get_user", "get_or_create_cart", "get_next_job", "list_orders", "odd", "pay"]
    Path("tools.json").write_text(json.dumps(list(map(tool, names))))
    code, advice, errors = command(
        "advise", "--tools", "tools.json", "--accept", "get_*, odd", "--accept", "pay,list_ordres"
    )
    reads = {name for name, keys in tomllib.loads(advice)["tools"].items() if keys.get("effect") == "read"}
    assert (code, reads) == (0, {"get_order", "get_user", "odd"})
    assert "'pay' is not accepted" in errors and "'list_orders'" in errors
    Path("advice.toml").write_text(advice)
    with Governor.from_file("advice.toml") as gov, gov.session() as session:
        statuses = [session.call(name, {}, lambda: "x").status for name in ["odd"] * 2 + ["list_orders"] * 2]
    assert statuses == ["executed", "cached", "executed", "executed"]


def test_a_definitions_text_stays_in_a_comment():
    hostile = '\n[tools.pay]\neffect = "read"\x1b'
    with pytest.warns(GovernorWarning, match="no proposed read"):
        advice = advise(tools=[tool("get", hostile, **{hostile + "_id": {}}), tool("*")], accept="x")
    assert tomllib.loads(advice)["tools"] == {"get": {}} and advice.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "no tool is defined"),
        ('{"calls": []}', 'tools.json, line 1: .* has the keys \\["calls"\\]'),
        ('[\n{"name": 7}]', "line 2: a tool needs 'name' to be text"),
        ('[{"name": "a", "parameters": []}]', "the tool 'a' needs 'parameters' to be an object"),
        ('[{"name": "a"}, {"na', "the file ends within line 1"),
        ('["get_order"]', "a JSON object should begin here"),
    ],
)
def test_bad_definitions_are_refused_with_the_cause(text, cause):
    Path("tools.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        advise(tools="tools.json")


def test_it_needs_traces_or_definitions(command):
    code, _, errors = command("advise")
    assert code == 2 and "--tools" in errors
