"""Decides which MCP servers' read-only hints are trusted, and warns if the option has no effect."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from governor_core._util import validate
from governor_core.errors import Warnings
from governor_core.policy.effects import Read
from governor_core.policy.tool import BUILTIN, HookLevel, Tool

Trust: TypeAlias = bool | str | Iterable[str] | Mapping[str, Read]

_OPTION = "trust_read_only_hint"
_DEFAULT_READ = Read()


def reads_by_server(trusted: object) -> dict[str, Read]:
    """Returns the `Read` for each server that the option names. Raises `TypeError` or `ValueError`."""
    if isinstance(trusted, bool):
        return {}
    if not isinstance(trusted, Mapping):
        return dict.fromkeys(validate.texts(_OPTION, trusted), _DEFAULT_READ)
    for server, read in trusted.items():
        if not isinstance(read, Read):
            raise TypeError(f"{_OPTION} must give {server!r} a Read, such as Read(ttl=60); got {read!r}")
    return {validate.text(f"each server's name in {_OPTION}", name): read for name, read in trusted.items()}


class TrustedHints:
    """Applies the `trust_read_only_hint` option to undeclared tools."""

    def __init__(self, trusted: Trust, warnings: Warnings) -> None:
        self._reads = reads_by_server(trusted)
        self._for_any_server = _DEFAULT_READ if trusted is True else self._reads.pop("*", None)
        self._unchecked = set(self._reads)
        self._has_seen_an_agent = False
        self._warnings = warnings
        if trusted is True:
            warnings.once(
                f"{_OPTION}=True caches every read-only MCP tool for {_DEFAULT_READ.ttl:.0f} s, but "
                "read-only does not mean stable: a clock is read-only too. Give each server its own Read, "
                "as in {'docs': Read(ttl=600), 'time': Read(ttl=0)}."
            )

    def read_for(self, tool: Tool) -> Read | None:
        """Returns the declaration that an undeclared tool gets from its hint, if any."""
        if not self._has_seen_an_agent and tool.level is HookLevel.WRAPPER and tool.name not in BUILTIN:
            self.check_against([tool])  # a retriever's tools are known only from their calls
        return self._reads.get(tool.server or "", self._for_any_server) if tool.read_only_hint else None

    def check_against(self, tools: Sequence[Tool]) -> None:
        """Warns if the option does not fit an agent's tools."""
        if not tools or not (self._reads or self._for_any_server):
            return
        self._has_seen_an_agent = True
        servers = sorted({tool.server for tool in tools if tool.server})
        if not servers and not any(tool.read_only_hint for tool in tools):
            named = f" from {', '.join(map(repr, self._reads))}" if self._reads else ""
            self._warnings.once(
                f"{_OPTION} has no effect on this agent, because none of its tools carries an MCP server's "
                f"hints{named}. LangChain's MCP tools carry them; LlamaIndex's and OpenAI's cannot. "
                "Declare the tools by name instead, as in {'get_*': Read(ttl=60)}."
            )
            return
        unchecked, self._unchecked = self._unchecked, set()
        self._warnings.once_each(
            sorted(unchecked.difference(servers)),
            lambda name: (
                f"{_OPTION} names the server {name!r}, which matches none of this agent's tools. "
                f"Their servers are {servers}.{validate.suggestion(name, servers)}"
            ),
            f"servers in {_OPTION} match none of this agent's tools",
        )
