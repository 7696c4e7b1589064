import ast
import importlib
from pathlib import Path

import pytest

from governor_adapters import FunctionTool
from governor_core import Governor, GovernorWarning, Read
from governor_core.adapter import Binding, render

ROOT = Path(__file__).parents[2]
PUBLIC = {
    "governor_core",
    "governor_core.adapter",
    "governor_core.adapter.mcp",
    "governor_core.inbound",
    "governor_core.transcript",
}


def nodes_under(folder):
    return [
        (path, node)
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
    ]


def test_adapters_import_only_public_names_of_the_core():
    for path, node in nodes_under("adapters"):
        if isinstance(node, ast.Import):
            assert all(each.name in PUBLIC for each in node.names if "governor_core" in each.name), path
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("governor_core"):
            assert node.module in PUBLIC, path
            public = importlib.import_module(node.module).__all__
            assert all(
                each.name in public or f"{node.module}.{each.name}" in PUBLIC for each in node.names
            ), path


def test_adapters_read_private_attributes_only_of_their_own_objects():
    nodes = [(path, node) for path, node in nodes_under("adapters") if path.name != "_compat.py"]
    attributes = [(path, node) for path, node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for _, node in attributes if isinstance(node.ctx, ast.Store)}
    own |= {node.name for _, node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)} | {
        "_replace"
    }
    own |= {getattr(node.target, "id", None) for _, node in nodes if isinstance(node, ast.AnnAssign)}
    private = [
        (path.name, node.attr) for path, node in attributes if node.attr[0] == "_" and node.attr[1] != "_"
    ]
    assert private and not [each for each in private if each[1] not in own]


async def test_a_binding_borrows_the_user_on_whom_the_tools_agree():
    gov = Governor()
    agent, alice, asked = Binding(gov), Binding(gov, user="alice"), Binding(gov, user=lambda context: context)
    borrowed = agent.borrow_user([alice, asked, Binding(Governor(), user="carol")])
    assert borrowed.find_user("alice") == await borrowed.afind_user("alice") == "alice"
    with pytest.warns(GovernorWarning, match="different users"):
        assert borrowed.find_user("bob") is None
    assert agent.user is None and borrowed.borrow_user([]) is agent and alice.borrow_user([asked]) is alice


def test_a_user_function_cannot_be_skipped():
    with pytest.raises(TypeError, match="called without one"):
        Binding(Governor(), user=lambda context: "alice").run()


def test_a_function_tool_converts_arguments_and_reports_bad_ones():
    def double(number: int) -> int:
        return number * 2

    tool, run = FunctionTool(double), Binding(Governor({"double": Read()})).run()
    first, again, bad = (run.call(tool.call({"number": each})) for each in ("2", 2, "two"))
    assert (first.value, again.status) == (4, "cached")
    assert render(bad).is_error and "bad arguments for double" in bad.value
