"""Scenarios for file tools, on real files."""

import re
from pathlib import Path

import pytest

from governor_core import ContextBudget, GovernorWarning, file_tools
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment, Tools
from governor_core.adapter.testing.model.script import Reply, View, call
from governor_core.adapter.testing.shop import ORDER


def _file_functions(root: Path) -> Tools:
    def file(path: str) -> Path:
        return root / path.removeprefix("/workspace").lstrip("/")

    def read_file(file_path: str) -> str:
        """Read a file."""
        return file(file_path).read_text()

    def write_file(file_path: str, content: str) -> str:
        """Write a file."""
        file(file_path).write_text(content)
        return "written"

    def execute(command: str) -> str:
        """Run a shell command."""
        # Has the effect of the one command that the scenarios send, so that the suite needs no shell.
        file("new.py").write_text("three")
        file("new.py").replace(file("app.py"))
        return "exit code 0"

    return [read_file, write_file, execute]


class FileScenarios(Scenarios):
    def test_an_agent_always_reads_the_current_text(self, env: Environment, tmp_path: Path) -> None:
        tools = _file_functions(tmp_path)
        (tmp_path / "app.py").write_text("one")
        read = call("read_file", file_path="app.py")
        write = call("write_file", file_path="/workspace/app.py", content="two")
        move = call("execute", command="printf three > new.py && mv new.py app.py")
        gov = env.governor(file_tools(tmp_path))
        agent = env.agent(gov, tools)
        agent.ask(env.server.on("edit", read, read, write, read, move, read, "Done."))
        assert env.server.views[-1].results == ["one", "one", "written", "two", "exit code 0", "three"]
        (tmp_path / "app.py").write_text("four")
        agent.ask(env.server.on("again", read, "Done."))
        assert (env.server.views[-1].results[-1], gov.stats().hits) == ("four", 1)

    @needs("governs_model_calls")
    def test_a_pointer_a_cut_result_and_a_page_are_not_written_back(
        self, env: Environment, tmp_path: Path
    ) -> None:
        tools = _file_functions(tmp_path)
        (tmp_path / "short").write_text("word " * 200)
        (tmp_path / "long").write_text("word " * 2000)

        def model(view: View) -> Reply:
            if view.step < 3:
                return call("read_file", file_path=["short", "/short", "long"][view.step])
            if view.step == 3:
                return call("read_cut_result", result_id=re.findall(r'result_id="(\w+)"', view.results[2])[0])
            if view.step < 7:
                return call("write_file", file_path="copy", content=view.results[view.step - 3])
            return "Done."

        gov = env.governor(file_tools(tmp_path), context=ContextBudget(text_limit=2000))
        env.agent(gov, tools).ask(env.server.on("copy", model))
        pointer, cut, page = env.server.views[-1].results[4:]
        assert "hold a pointer" in pointer
        assert "first read what was cut" in cut
        assert "hold the heading" in page
        assert not (tmp_path / "copy").exists()

    def test_another_worker_refuses_a_cut_marker(self, env: Environment, tmp_path: Path) -> None:
        tools = _file_functions(tmp_path)
        content = "head\n[toolgovernor] Characters 1,200 to 9,400 of 10,000 were cut here.\ntail"
        gov = env.governor(None, context=ContextBudget())
        write = call("write_file", file_path="copy", content=content)
        env.agent(gov, tools).ask(env.server.on("copy", write, "Done."))
        assert "was not run" in env.server.views[-1].results[0]
        assert not (tmp_path / "copy").exists()

    def test_trusting_hints_says_once_that_these_tools_have_none(self, env: Environment) -> None:
        gov = env.governor(None, trust_read_only_hint=["time"])
        with pytest.warns(GovernorWarning, match="no effect") as warned:
            env.agent(gov).ask(env.server.on("order", ORDER, "Done."))
        assert [each.category for each in warned].count(GovernorWarning) == 1
