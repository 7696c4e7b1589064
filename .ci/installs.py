"""Installs the package outside the checkout: from a wheel, with each extra alone, and from git.

It also tries the oldest dependencies, and checks that the package resolves beside other agent frameworks.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lowest import floors, pinned

ROOT = Path(__file__).parent.parent
UV = Path(sys.executable).with_name("uv")
PINS = "\n".join(
    line for each in ROOT.glob("requirements/*.txt") for line in each.read_text().splitlines() if "==" in line
)
EXAMPLES_NEED = [
    "fastapi",
    "uvicorn",
    "pytest",
    "pytest-asyncio",
    "hypothesis",
    "langchain-openai",
    "llama-index-llms-openai-like",
    "vcrpy",
]
SERVICE_TEST = "test_a_write_parked_on_one_worker_runs_once_when_confirmed_on_the_other"
# Without a floor, a resolver would hide a clash by going back to an old release.
FRAMEWORKS = ["deepagents>=0.7", "pydantic-ai>=2.82", "pydantic-ai-slim>=2.82"]

BEFORE = """
import importlib.metadata, importlib.resources, os, subprocess, sys
from governor_core import *

def get(order: int) -> str:
    "Gets an order."
    return "open"

gov = Governor({"get": Read()}, store="sqlite:///governor.db", recording="trace")
session = gov.session()
assert [session.call("get", {"order": 7}, get).status for _ in range(2)] == ["executed", "cached"]
def governor(*words, input=""):
    program = sys.executable.removesuffix("python") + "governor"
    return subprocess.check_output([program, *words], text=True, input=input)
"""
CHECKS = {
    "": """
names = {each.name.lower() for each in importlib.metadata.distributions()}
assert names == {"toolgovernor", "cachetools", "orjson", "tenacity"}, names
for package in ("governor_core", "governor_adapters"):
    assert importlib.resources.files(package).joinpath("py.typed").is_file()
assert "Savings" in governor("report", "trace") and "[tools" in governor("advise", "trace")
ping = '{"jsonrpc": "2.0", "method": "notifications/initialized"}\\n'
assert governor("mcp", "--", "cat", input=ping) == ping
from governor_core.inbound import Pipeline
everything = Governor(inbound=Pipeline.default(), replay=Replay(), context=ContextBudget())
assert not everything.session().admit("Hi").blocked
try:
    import governor_adapters.langchain
except ImportError as error:
    assert "'langchain' extra" in str(error)
else:
    sys.exit("a framework came with the bare install")
""",
    "cli": """assert "\\u2500" in governor("report", "trace") or "-+-" in governor("report", "trace")""",
    "fastmcp": """
import asyncio, fastmcp
from governor_adapters.fastmcp import GovernorMiddleware
server = fastmcp.FastMCP(tools=[get], middleware=[GovernorMiddleware(gov)])
async def twice():
    async with fastmcp.Client(server) as client:
        return [(await client.call_tool("get", {"order": 7})).data for _ in range(2)]
assert asyncio.run(twice()) == ["open"] * 2 and gov.stats().hits == 2
""",
    "images": """
import base64, io, PIL.Image
PIL.Image.new("RGB", (4000, 3000)).save(file := io.BytesIO(), "PNG")
url = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
block = {"type": "image_url", "image_url": {"url": url}}
assert Governor(context=ContextBudget()).session().call("view", {}, lambda: [block]).parts
""",
    "langchain": "from governor_adapters.langchain import GovernorMiddleware; GovernorMiddleware(gov)",
    "langchain-core": """
from governor_adapters.langchain import govern_tools
assert govern_tools([get], gov)[0].invoke({"order": 7}) == "open"
""",
    "llamaindex": """
from governor_adapters.llamaindex import govern_tools
assert govern_tools([get], gov)[0].call(order=7).content == "open"
""",
    "openai": "from governor_adapters.openai import ToolHook; assert ToolHook(session, [get]).definitions()",
    "openai-agents": """
import agents
from agents.testing import ScriptedModel, assistant_message, function_call
from governor_adapters.openai_agents import govern_agent
agents.set_tracing_disabled(True)
steps = [[function_call("get", {"order": 7}, call_id=each)] for each in "ab"] + [[assistant_message("Open.")]]
agent = agents.Agent("shop", model=ScriptedModel(steps), tools=[agents.function_tool(get)])
assert agents.Runner.run_sync(govern_agent(agent, gov), "Order 7?").final_output == "Open."
assert gov.stats().hits == 2
""",
    "otel": """
from governor_core.insight import instrument
instrument(gov)
assert session.call("get", {"order": 8}, get).value == "open"
""",
    "pandas": "assert gov.stats().to_frame().loc['get', 'hits'] == 1",
    "prices": """
from governor_core.transcript import *
session.step(ModelRequest({"model": "gpt-4o"}, []), lambda _: Answer("Hi", usage=Usage(1000, 10)))
assert gov.stats().spend.usd > 0
""",
    "pydantic-ai": """
from pydantic_ai import Agent
from governor_adapters.pydantic_ai import GovernorCapability
agent = Agent("test", tools=[get], capabilities=[GovernorCapability(gov)])
with session:
    assert all("open" in agent.run_sync("Hi").output for _ in range(2))
assert gov.stats().hits == 2
""",
    "redis": """
with Governor(store=f"unix://{os.getcwd()}/absent.sock") as down:  # as far as connecting
    assert down.session().call("get", {"order": 7}, get).value == "open"
""",
    "schemas": """
from governor_core.transcript import *
request = ModelRequest({}, [Message("user", "Hi")], output=OutputFormat({"type": "object"}))
replaying = Governor(replay=Replay()).session()
assert [replaying.step(request, lambda _: "{}").replayed for _ in range(2)] == [False, True]
""",
    "search": """
tools = [{"name": name, "description": name, "parameters": {}} for name in ("refund order", "search docs")]
assert gov.select("refunds", Catalogue(tools), k=1) == ["refund order"]
""",
    "semantic": "from governor_core.embedding import MiniLM; assert MiniLM()(['Hi']).shape == (1, 384)",
}
RETRIES = """
def flaky(failures=[ConnectionError()]):
    if failures:
        raise failures.pop()
    return "open"
retrying = Governor({"flaky": Read(retry=Retry(backoff=0.001))}).session()
assert retrying.call("flaky", {}, flaky).value == "open"
"""


def run(folder, *command):
    # With the checkout on its path, a program would not import the installed package.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{folder.name} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def install(folder, *requirements):
    run(folder, UV, "pip", "install", "--python", "venv", "--constraint", "pins.txt", *requirements)


def installed(folder, *requirements, pins=PINS):
    folder.mkdir()
    (folder / "pins.txt").write_text(pins.replace("[mcp]", ""))
    run(folder, UV, "venv", "--python", sys.executable, "venv")
    install(folder, *requirements)
    return folder / "venv/bin/python"


def check_extra(folder, wheel, extra):
    python = installed(folder, f"toolgovernor[{extra}] @ {wheel}")
    run(folder, python, "-W", "error::UserWarning", "-c", BEFORE + CHECKS[extra])


def check_oldest(folder, wheel):
    """Covers the floors that `make test-lowest` cannot install beside the test tools."""
    extras = ["cli", "openai", "otel", "schemas"]
    python = installed(folder, f"toolgovernor[{','.join(extras)}] @ {wheel}", pins=pinned(floors()))
    run(folder, python, "-c", "\n".join([BEFORE, *(CHECKS[each] for each in extras), RETRIES]))


def check_adapter_suite(folder, wheel):
    """The suite imports from the wheel and passes on a small adapter, with no extra and no framework."""
    python = installed(folder, f"toolgovernor @ {wheel}", "pytest")
    shutil.copy(ROOT / "tests/conformance/plain_adapter.py", folder)
    run(folder, python, "-m", "pytest", "plain_adapter.py")


def resolved(folder, *requirements):
    (folder / "wanted.txt").write_text("\n".join(requirements))
    listing = run(folder, UV, "pip", "compile", "--python", sys.executable, "--no-annotate", "wanted.txt")
    return dict(line.split("==") for line in listing.splitlines() if "==" in line)


def check_beside(folder, wheel, framework):
    """Resolves without installing. The framework must keep the version that it gets alone."""
    folder.mkdir()
    name = framework.partition(">=")[0]
    alone = resolved(folder, framework)[name]
    for ours in ("toolgovernor", "toolgovernor[all]"):
        beside = resolved(folder, framework, f"{ours} @ {wheel}")[name]
        if beside != alone:
            sys.exit(f"{name} resolves to {alone} alone, but to {beside} beside {ours}.")


def check_examples(folder, *sources):
    """Runs the README's samples, the demo, and a confirmed write through the service's two workers.

    The sources take turns in one environment, so that the frameworks are compiled only once.
    """
    python = installed(folder, *EXAMPLES_NEED)
    for name in ("tests/support", "examples", "cassettes", "benchmarks"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("README.md", "tests/conftest.py", "tests/test_docs.py", "tests/examples/test_service.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    tests = ["tests/test_docs.py::test_samples_run", f"tests/examples/test_service.py::{SERVICE_TEST}"]
    for source in sources:
        install(folder, f"toolgovernor[all] @ {source}")
        run(folder, python, "-m", "pytest", "--asyncio-mode=auto", *tests)
        run(folder, python, "-m", "examples.demo")
        run(folder, UV, "pip", "uninstall", "--python", "venv", "toolgovernor")


def main():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        top = Path(name)
        run(ROOT, UV, "build", "--out-dir", top)
        wheel = next(top.glob("*.whl")).as_uri()
        checks = [
            pool.submit(check_examples, top / "examples", wheel, f"git+{ROOT.resolve().as_uri()}"),
            pool.submit(check_adapter_suite, top / "suite", wheel),
            pool.submit(check_oldest, top / "oldest", wheel),
            *(
                pool.submit(check_beside, top / f"beside-{at}", wheel, each)
                for at, each in enumerate(FRAMEWORKS)
            ),
            *(
                pool.submit(check_extra, top / (each or "bare"), wheel, each)
                for each in {"", *extras} - {"all"}
            ),
        ]
        for check in checks:
            check.result()
    print(f"{len(checks)} checks of installing pass.")


if __name__ == "__main__":
    main()
