"""The commands that start an MCP server. They load the proxy only when they run."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from governor_core.insight.command.on_stores import UsageError

MAX_LINE_MIB = 64


def split_off_server(words: Sequence[str]) -> tuple[list[str], list[str] | None]:
    """Splits a command line at the `--` that a server's command follows, if it has one."""
    words = list(words)
    if words[:1] not in (["mcp"], ["advise"]) or "--" not in words:
        return words, None
    at = words.index("--")
    first = words[at + 1] if words[at + 1 :] else ""
    is_trace = first == "-" or (os.path.isfile(first) and not os.access(first, os.X_OK))
    return (words, None) if words[0] == "advise" and is_trace else (words[:at], words[at + 1 :])


def mcp(options: Namespace) -> int:
    from governor_core.proxy.serving import serve

    if options.misplaced or not options.server:
        raise UsageError("give the server's command after --, as in: governor mcp -- uvx mcp-server-git")
    if options.max_line < 1:
        raise UsageError("--max-line must be 1 or more")
    return serve(options.server, options.policy, options.user, options.max_line)


def tools_of(command: Sequence[str]) -> list[Any]:
    from governor_core.proxy.listing import list_tools

    if not command:
        raise UsageError("give the server's command after --")
    return list_tools(command, MAX_LINE_MIB)
