"""The MCP SDK's client, through the command, before real servers and in both eras of the protocol."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types

from governor_core.insight.command.main import main

BIN = Path(sys.executable).parent
ASKING = Path(__file__).parents[1] / "support" / "asking_server.py"
ERAS = pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])


def client_of(policy, *server, **options):
    words = ["mcp", "--policy", policy, "--", *map(str, server)]
    command = StdioServerParameters(command=str(BIN / "governor"), args=words, env=dict(os.environ))
    return Client(command, **options)


def text(result):
    return "\n".join(block.text for block in result.content)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_OPTIONAL_LOCKS", "0")  # or `git status` itself changes the folder
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "init", "-q", repo := tmp_path / "repo"], check=True)
    subprocess.run(["git", *identity, "commit", "-qm", "First", "--allow-empty"], cwd=repo, check=True)
    return repo


@ERAS
async def test_git(policy, repo, tmp_path, mode, version):
    file = policy(f"""
        recording = "{tmp_path}/day.jsonl"
        files = {{ root = "{repo}", search = ["git_status"], arguments = ["repo_path"] }}
        tools.git_log = {{ effect = "read", ttl = 600 }}
        tools.git_commit = {{ effect = "write", once_within = 600 }}
    """)
    async with client_of(file, BIN / "mcp-server-git", mode=mode) as client:

        async def git(tool, **arguments):
            return text(await client.call_tool(f"git_{tool}", {"repo_path": str(repo), **arguments}))

        assert (client.protocol_version, client.server_info.name) == (version, "mcp-git")
        assert await git("log") == await git("log")
        assert "nothing to commit" in await git("status") and "nothing to commit" in await git("status")
        (repo / "notes.txt").write_text("an edit that the proxy does not see")
        assert "notes.txt" in await git("status")
        await git("add", files=["notes.txt"])
        assert "Second" not in await git("log")
        first, repeat = [await git("commit", message="Second") for _ in "12"]
        assert repeat.startswith(first) and "already done" in repeat
        assert (await git("log")).count("Second") == 1
    assert (tmp_path / "day.jsonl").read_text().count('"hit"') == 2


async def test_time_with_a_drafted_policy(policy, tmp_path, capsys):
    server = BIN / "mcp-server-time"
    assert await asyncio.to_thread(main, ["advise", "--accept", "*", "--", str(server)]) == 0
    draft = capsys.readouterr().out
    assert '\neffect = "read"\nttl = 0\n' in draft
    file = policy(f'recording = "{tmp_path}/day.jsonl"\n' + draft.replace("\nttl = 0", "\nttl = 60"))
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    async with client_of(file, server) as client:
        first, second = [await client.call_tool("convert_time", noon) for _ in "12"]
        assert first == second and "21:00" in text(first)
        for zone in ("UTC", "UTC", "Nowhere"):
            result = await client.call_tool("get_current_time", {"timezone": zone})
            assert result.is_error == (zone == "Nowhere")
    assert (tmp_path / "day.jsonl").read_text().count('"hit"') == 1


@ERAS
async def test_progress_structured_content_questions_and_cancellation(policy, mode, version):
    asked, progress = [], asyncio.Queue()

    async def answer(context, params):
        asked.append(params.message)
        content = {"card": "visa"} if params.message == "Which card?" else {"value": True}
        return types.ElicitResult(action="accept", content=content)

    async def note(*report):
        progress.put_nowait(report[:2])

    file = policy("""
        tools.get = { effect = "read", ttl = 60 }
        tools.pay = { effect = "write", once_within = 600, confirm = true }
    """)
    async with client_of(file, sys.executable, ASKING, mode=mode, elicitation_callback=answer) as client:
        assert client.protocol_version == version
        got = [await client.call_tool("get", progress_callback=note) for _ in "12"]
        assert [each.structured_content for each in got] == [{"run": 1}] * 2
        assert await progress.get() == (1, 2)

        assert text(await client.call_tool("pay", {"order": 7})) == "paid 7 with visa in run 2"
        assert asked == ['Allow pay with {"order": 7}?', "Which card?"]
        repeat = await client.call_tool("pay", {"order": 7})
        assert "already done" in text(repeat) and "run 2" in repeat.structured_content["result"]

        waiting = asyncio.create_task(client.call_tool("wait", progress_callback=note))
        await progress.get()
        waiting.cancel()
        assert text(await client.call_tool("was_cancelled", read_timeout_seconds=30)) == "true"
