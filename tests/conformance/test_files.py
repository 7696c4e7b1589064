"""File tools on real files, in every adapter."""

import re
import subprocess

import pytest

from governor_core import ContextBudget, Governor, GovernorWarning, file_tools
from tests.support.scripted_server import call


@pytest.fixture
def tools(tmp_path):
    def file(path):
        return tmp_path / path.removeprefix("/workspace").lstrip("/")

    def read_file(file_path: str) -> str:
        """Read a file."""
        return file(file_path).read_text()

    def write_file(file_path: str, content: str) -> str:
        """Write a file."""
        file(file_path).write_text(content)
        return "written"

    def execute(command: str) -> str:
        """Run a shell command."""
        return f"exit code {subprocess.run(command, shell=True, cwd=tmp_path).returncode}"

    return [read_file, write_file, execute]


def test_an_agent_always_reads_the_current_text(make_agent, server, tools, tmp_path):
    (tmp_path / "app.py").write_text("one")
    read = call("read_file", file_path="app.py")
    write = call("write_file", file_path="/workspace/app.py", content="two")
    move = call("execute", command="printf three > new.py && mv new.py app.py")
    with Governor(file_tools(tmp_path)) as gov:
        agent = make_agent(tools, gov)
        agent.ask(server.on("edit", read, read, write, read, move, read, "Done."), "alice")
        assert server.views[-1].results == ["one", "one", "written", "two", "exit code 0", "three"]
        (tmp_path / "app.py").write_text("four")
        agent.ask(server.on("again", read, "Done."), "alice")
        assert (server.views[-1].results[-1], gov.stats().hits) == ("four", 1)


@pytest.mark.needs_step_door
def test_a_pointer_a_cut_result_and_a_page_are_not_written_back(make_agent, server, tools, tmp_path):
    (tmp_path / "short").write_text("word " * 200)
    (tmp_path / "long").write_text("word " * 2000)

    def model(view):
        if view.step < 3:
            return call("read_file", file_path=["short", "/short", "long"][view.step])
        if view.step == 3:
            return call("read_cut_result", result_id=re.search(r'result_id="(\w+)"', view.results[2])[1])
        if view.step < 7:
            return call("write_file", file_path="copy", content=view.results[view.step - 3])
        return "Done."

    with Governor(file_tools(tmp_path), context=ContextBudget(text_limit=2000)) as gov:
        make_agent(tools, gov).ask(server.on("copy", model), "alice")
    pointer, cut, page = server.views[-1].results[4:]
    assert "hold a pointer" in pointer and "first read what was cut" in cut and "hold the heading" in page
    assert not (tmp_path / "copy").exists()


def test_another_worker_refuses_a_cut_marker(make_agent, server, tools, tmp_path):
    content = "head\n[toolgovernor] Characters 1,200 to 9,400 of 10,000 were cut here.\ntail"
    with Governor(context=ContextBudget()) as gov:
        write = call("write_file", file_path="copy", content=content)
        make_agent(tools, gov).ask(server.on("copy", write, "Done."), "alice")
    assert "was not run" in server.views[-1].results[0] and not (tmp_path / "copy").exists()


def test_trusting_hints_says_once_that_these_tools_have_none(make_agent, server):
    with (
        Governor(trust_read_only_hint=["time"]) as gov,
        pytest.warns(GovernorWarning, match="no effect") as warned,
    ):
        make_agent(governor=gov).ask(server.on("order", call("get_order", order_id="7"), "Done."), "alice")
    assert [each.category for each in warned].count(GovernorWarning) == 1
