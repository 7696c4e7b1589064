"""A real MCP server, for a test to start over stdio."""

import itertools
import os

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("notes")
notes, reads = {}, itertools.count(1)


@server.tool(annotations={"readOnlyHint": True})
def read_note(title: str) -> str:
    if title not in notes:
        raise ToolError("no such note")
    return f"{notes[title]} (read {next(reads)})"


@server.tool(annotations={"readOnlyHint": True})
def process_id() -> int:
    return os.getpid()


@server.tool(annotations={"idempotentHint": True})
def write_note(title: str, text: str) -> str:
    notes[title] = text
    return "saved"


if __name__ == "__main__":
    server.run(show_banner=False, log_level="CRITICAL")
