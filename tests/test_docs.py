"""The samples in the README and the docs run, each page in order in one namespace."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from governor_core import Governor, Read, Write
from tests.support.drivers import chat_openai, openai_client, openai_like
from tests.support.scripted_server import call

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()
]


def get_order(order_id: str) -> str:
    """Gets an order's status."""
    return "shipped"


def cancel_order(order_id: str) -> str:
    """Cancels an order."""
    return "cancelled"


@pytest.mark.filterwarnings("ignore:The declaration", "ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
async def test_samples_run(page, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.on("Where is order 7?", call("get_order", order_id="7"))
    names = {
        "gov": Governor({"get_order": Read(share="user"), "cancel_order": Write()}),
        "model": chat_openai(server.endpoint),
        "llm": openai_like(server.endpoint),
        "client": openai_client(server.endpoint),
        "model_name": "scripted",
        **{each.__name__: each for each in (get_order, cancel_order, Read, Write)},
    }
    for sample in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        result = eval(compile(sample, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            await result
        assert "shipped" in names.pop("answer", "shipped")
