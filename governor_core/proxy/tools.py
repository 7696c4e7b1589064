"""Keeps what a server has said of its tools, and describes them to the governor."""

import dataclasses
import os
from collections.abc import Sequence

from governor_core.adapter import Binding, Tool
from governor_core.keys import digests, marks
from governor_core.policy.effects import Read
from governor_core.proxy.wire import SERVER_KEY, Json, member

_MAX_DESCRIBED = 4096


class ServerTools:
    """`address` is a digest of the server's command and folder, which stays the same across restarts."""

    def __init__(self, binding: Binding, command: Sequence[str]) -> None:
        self._binding, self._services = binding, binding._engine.services
        self.address = digests.fingerprint([list(command), os.getcwd()])
        # The environment may hold an account's key, so two equal commands can reach different data.
        self._origin = (tuple(command), os.getcwd(), tuple(sorted(os.environ.items())))
        self._server: str | None = None
        self._listed: dict[str, Json] = {}
        self._described: dict[tuple[str, ...], Tool] = {}
        self._generation = ""
        self._shared_reads: set[str] = set()

    def learn(self, method: object, result: Json) -> None:
        """Reads the server's name and its tools from a result that passes by."""
        name = (member(result, "serverInfo") or member(result, "_meta", SERVER_KEY)).get("name")
        if isinstance(name, str) and self._server is None:
            self._server, self._described = name, {}
        if method != "tools/list" or not isinstance(tools := result.get("tools"), list):
            return
        listed = {each["name"]: each for each in tools if isinstance(member(each).get("name"), str)}
        if any(self._listed.get(name, each) != each for name, each in listed.items()):
            self.forget_results()
        self._listed |= listed
        self._described = {}
        if not result.get("nextCursor"):
            self._binding.register([self.describe(name, ()) for name in self._listed])

    def forget_results(self) -> None:
        """Stops serving what was stored until now, or is being read now, as the server may have changed."""
        self._generation, self._described = os.urandom(16).hex(), {}
        if self._shared_reads:  # other proxies, and this one after a restart, know of no new generation
            client, changed = self._services.client, tuple(map(marks.of_tool, self._shared_reads))
            client.enqueue(client.hold(changed, "invalidate()").end())

    def describe(self, name: str, format: tuple[str, ...]) -> Tool:
        if (tool := self._described.get((name, *format))) is None:
            if len(self._described) >= _MAX_DESCRIBED:
                self._described = {}
            listed = self._listed.get(name)
            schema = member(listed, "inputSchema")
            # The schema is no part of the key, as a client may list the tools only after its first call.
            tool = self._described[name, *format] = dataclasses.replace(
                Tool.describe(name, {}, function=self._origin, format=(*format, self._generation)),
                json_schema=schema,
                parameters=frozenset(member(schema, "properties")) if "properties" in schema else None,
                server=self._server or "default",
                read_only_hint=member(listed, "annotations").get("readOnlyHint") is True,
            )
            policy = self._services.declarations.fixed_policy(tool)
            if isinstance(policy, Read) and policy.share != "session":
                self._shared_reads.add(name)
        return tool

    def has_output_schema(self, name: str) -> bool:
        return bool(member(self._listed.get(name), "outputSchema"))
