"""The samples in the README and the docs run, each page in order in one namespace."""

import ast
import contextlib
import inspect
import re
import shlex
from pathlib import Path

import pytest

from governor_core import Governor, Read, Write
from governor_core.insight.command.main import main
from tests.support.drivers import chat_openai, openai_client, openai_like
from tests.support.openai_agents import model_for
from tests.support.scripted_server import call

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def get_order(order_id: str) -> str:
    """Gets an order's status."""
    return "shipped"


def cancel_order(order_id: str) -> str:
    """Cancels an order."""
    return "cancelled"


def run_in_shell(line):
    """`.ci/run` runs the installs, and the tests of the benchmarks and the examples run those."""
    program, *words = shlex.split(line, comments=True)
    if program == "governor" and ">" in words:
        with open(words[-1], "w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
            assert main(words[:-2]) == 0
    elif program == "governor":
        assert main(words) == 0
    elif program == "python":
        assert words[0] == "-m" and (ROOT / words[1].replace(".", "/") / "__main__.py").exists()
    elif program == "make":
        assert f"\n{words[0]}: " in (ROOT / "Makefile").read_text() if (ROOT / "Makefile").exists() else words
    else:
        assert (program, words[0]) == ("pip", "install")


@pytest.mark.filterwarnings("ignore:PromptCache adds nothing")  # the scripted server is no known provider
@pytest.mark.filterwarnings("ignore:The declaration", "ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
async def test_samples_run(page, server, tmp_path, monkeypatch, request, capsys):
    monkeypatch.chdir(tmp_path)
    server.on("Where is order 7?", call("get_order", order_id="7"))
    server.on("Where is my latest order?", call("latest_order"), call("get_order", order_id="W1007"))
    server.on("Cancel order 7.", call("cancel_order", order_id="7"))
    names = {
        "model": chat_openai(server.endpoint),
        "llm": openai_like(server.endpoint),
        "client": openai_client(server.endpoint),
        "model_name": "scripted",
        "agent_model": model_for(server.endpoint),
    }
    if page.name != "README.md":
        names["gov"] = Governor({"get_order": Read(share="user"), "cancel_order": Write()})
        names |= {each.__name__: each for each in (get_order, cancel_order, Read, Write)}
    if "MiniLM(" in page.read_text():
        Path("minilm").symlink_to(request.getfixturevalue("minilm_folder"))
    for language, sample in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.DOTALL):
        assert language in ("python", "toml", "sh", "text")
        if language == "toml":
            so_far = Path("governor.toml").read_text() if sample.startswith("# Add") else ""
            Path("governor.toml").write_text(so_far + sample)
            Governor.from_file("governor.toml").close()
        for line in sample.splitlines() if language == "sh" else ():
            run_in_shell(line)
        if language == "text" and page.name == "tutorial.md":  # what the reader is told to expect
            is_policy = sample.startswith("[tools")
            printed = Path("governor.toml").read_text() if is_policy else capsys.readouterr().out
            assert [line for line in sample.splitlines() if line not in printed] == []
        if language == "python" and (source := re.match(r"# (examples/\S+)\n", sample)):
            assert sample[source.end() :] in (ROOT / source[1]).read_text()
        elif language == "python":
            result = eval(compile(sample, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            if inspect.iscoroutine(result):
                await result
            assert "shipped" in names.pop("answer", "shipped")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert heading in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
