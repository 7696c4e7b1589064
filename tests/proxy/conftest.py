import asyncio
import json

import pytest

from governor_core.proxy.policy import governor_from
from governor_core.proxy.relay import Relay


class Peer:
    """One end of a relay, played by the test. It is also the relay's writer to that end."""

    def __init__(self):
        self.lines, self.to_relay = asyncio.Queue(), None

    def send(self, line):
        self.lines.put_nowait(line)

    async def drain(self):
        pass

    async def say(self, line=None, **message):
        await self.to_relay(line or json.dumps({"jsonrpc": "2.0", **message}).encode())

    async def line(self):
        return await asyncio.wait_for(self.lines.get(), 10)

    async def hear(self):
        return json.loads(await self.line())


class Link:
    """A relay between a client and a server that the test plays, line by line."""

    def __init__(self, governor):
        self.governor, self.client, self.server = governor, Peer(), Peer()
        self.relay = Relay(governor, "ann", ["server"], self.server, self.client)
        self.client.to_relay, self.server.to_relay = self.relay.from_client, self.relay.from_server
        self.sent, self._ids = [], iter(range(100, 1000))

    async def ask(self, request_id, name="get", arguments=None, **params):
        params = {"name": name, "arguments": {} if arguments is None else arguments, **params}
        await self.client.say(id=request_id, method="tools/call", params=params)

    async def call(self, name="get", arguments=None, *, answers=(), **params):
        """Returns a call's response. The server gives `answers`, and then the count of its calls as text."""
        await self.ask(request_id := next(self._ids), name, arguments, **params)
        answers = list(answers)

        async def serve():
            while True:
                self.sent.append(request := await self.server.hear())
                counted = {"result": {"content": [{"type": "text", "text": str(len(self.sent))}]}}
                await self.server.say(id=request["id"], **(answers.pop(0) if answers else counted))

        serving = asyncio.create_task(serve())
        try:
            response = await self.client.hear()
        finally:
            serving.cancel()
        assert response["id"] == request_id
        return response

    async def text(self, *args, **options):
        content = (await self.call(*args, **options))["result"]["content"]
        return "\n".join(block["text"] for block in content)

    async def exchange(self, method, result, **params):
        """Passes a request that is not a call, and its response."""
        await self.client.say(id=(request_id := next(self._ids)), method=method, params=params)
        await self.server.hear()
        await self.server.say(id=request_id, result=result)
        await self.client.hear()


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "governor.toml").write_text(text)
        return str(tmp_path / "governor.toml")

    return write


@pytest.fixture
async def link(policy):
    """Makes a link from a policy file's text, from a governor, or with no policy."""
    made = []

    def make(given=None):
        is_file = given is None or isinstance(given, str)
        made.append(Link(governor_from(given and policy(given)) if is_file else given))
        return made[-1]

    yield make
    for each in made:
        await each.relay.close("the test is over")
        each.governor.close()
