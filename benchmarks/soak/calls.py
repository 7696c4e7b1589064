"""The tools, the service behind them, and one random call with what it adds to the history."""

import asyncio
import contextlib
import json
import os
import re
import time
import zlib

from benchmarks.soak.history import Kind
from governor_core import NotApplied, Read, Write, idempotency_key

USERS = 8
TOOLS = {
    "get": Read(ttl=3600, resources="item:{item}", share="everyone"),
    "get_for_user": Read(ttl=3600, resources="item:{item}", share="user"),
    "get_for_session": Read(ttl=3600, resources="item:{item}", share="session"),
    "put": Write(resources="item:{item}"),
    "pay": Write(resources="item:{item}", once_within=90),
    "refund": Write(resources="item:{item}", once_within=90, once_scope="everyone"),
}
_WEIGHTS = (60, 17, 8, 10)  # of all but the once-only writes
_INVOICES_A_SECOND = 4
# Long enough for an attempt to be settled and made again, and far shorter than its window.
_INVOICE_LIFE = 12


class Service:
    """An item's version is the length of its file, so a write is one atomic append that survives a kill.

    Payments are listed by idempotency key. Unlike a real gateway, it does not use the key to drop a repeat.
    """

    def __init__(self, folder):
        self._folder = folder

    def version(self, item):
        return os.stat(f"{self._folder}/item-{item}").st_size

    def bump(self, item):
        file = os.open(f"{self._folder}/item-{item}", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        try:
            os.write(file, b".")
            return os.lseek(file, 0, os.SEEK_CUR)
        finally:
            os.close(file)

    def put(self, kind, key, text):
        """Keeps the first text, as a link's target, since a link is made in one step."""
        with contextlib.suppress(FileExistsError):
            os.symlink(text, f"{self._folder}/{kind}-{key}")

    def get(self, kind, key):
        with contextlib.suppress(FileNotFoundError):
            return os.readlink(f"{self._folder}/{kind}-{key}")


def number_of(key):
    return zlib.crc32(key.encode())


class Call:
    """Every private result and every error names its owner, so that a leak shows."""

    def __init__(self, governor, service, history, options, chance, request=None):
        """`request` is the text that an earlier call left with the service, to make that call again."""
        self._service, self._history = service, history
        resources, once = options.resources, sum(_WEIGHTS) * options.once_only / (1 - options.once_only)
        (self._tool,) = chance.choices(list(TOOLS), (*_WEIGHTS, 0.8 * once, 0.2 * once))
        user, invoice = chance.randrange(USERS), None
        if request:
            self._tool, user, invoice = json.loads(request)
        self._user, conversation = f"user-{user}", f"chat-{user}-{chance.randrange(2)}"
        self._session = governor.session(conversation, user=self._user)
        self._owner = {"get": "", "get_for_session": conversation}.get(self._tool, self._user)
        self._is_read, self._payment = self._tool.startswith("get"), None
        # Half of the calls go to a few hot items or to the newest invoices, where races are likely.
        is_hot = chance.random() < 0.5
        self._item = chance.randrange(max(1, resources // 50) if is_hot else resources)
        self._arguments = {"item": self._item}
        if self._tool in ("pay", "refund"):
            age = chance.uniform(0, 0.25 if is_hot else _INVOICE_LIFE)
            invoice = invoice or int((time.monotonic() - age) * _INVOICES_A_SECOND)
            self._item = invoice * 37 % resources
            self._arguments = {"item": self._item, "invoice": invoice}
            self._payment = invoice * (USERS + 1) + (user if self._tool == "pay" else USERS)
            self._request = json.dumps([self._tool, user, invoice])
        # A once-only write is slower, so that a fault often finds one running, and fails more often.
        self._seconds = chance.uniform(0, options.once_seconds) if self._payment else 0.001
        self._luck = chance.random() * (1 if self._payment else 20)
        self._landed, self._has_ended = None, False

    def make(self):
        with self._noting():
            self._note(self._session.call(self._tool, self._arguments, self._run))

    async def amake(self, in_thread):
        with self._noting():
            tool = self._run if in_thread else self._arun
            self._note(await self._session.acall(self._tool, self._arguments, tool))

    def _run(self, item, invoice=None):
        version = self._start()
        time.sleep(self._seconds)  # room for a write to land during a read
        return self._finish(version)

    async def _arun(self, item, invoice=None):
        version = self._start()
        await asyncio.sleep(self._seconds)
        result = self._finish(version)
        await asyncio.sleep(0)  # room to be cancelled after taking effect
        return result

    def _start(self):
        if self._payment:
            self._service.put("request", idempotency_key(), self._request)
        return self._service.version(self._item)

    def _finish(self, version):
        if self._is_read:
            return [self._owner, version]
        if self._luck < 0.02:
            raise NotApplied(f"{self._user} declined")
        if self._luck < 0.04:
            raise ConnectionError(f"the request of {self._user} was lost")
        if self._payment:
            self._service.put("payer", idempotency_key(), self._user)
            self._history.note(Kind.PAID, self._payment, number_of(idempotency_key()), self._began)
        self._landed = self._service.bump(self._item)
        self._history.note(Kind.LANDED, self._item, self._landed, self._began)
        self._note_if_written()  # a cancelled call's thread outlives it
        if self._luck < 0.06:
            raise ConnectionError(f"the reply to {self._user} was lost")
        return [self._owner, self._landed]

    @contextlib.contextmanager
    def _noting(self):
        self._began = time.monotonic()
        try:
            yield
        except (NotApplied, ConnectionError) as error:
            self._check_text(str(error))
            self._history.note(Kind.WRITE)
        except asyncio.CancelledError:
            self._history.note(Kind.CANCELLED)
        self._has_ended = True
        self._note_if_written()

    def _note_if_written(self):
        if self._has_ended and self._landed:
            self._history.note(Kind.WROTE, self._item, self._landed, self._began)

    def _note(self, outcome):
        ran = outcome.status == "executed"
        if outcome.has_value and outcome.value[0] != self._owner:
            self._history.note(Kind.LEAKED)
        self._check_text(f"{outcome.reason} {outcome.notice}")
        if "the store is failing" in outcome.reason or "cannot be recorded" in outcome.reason:
            self._history.note(Kind.FAILING, began=self._began)
        if self._is_read:
            self._history.note(Kind.READ if ran else Kind.HIT, self._item, outcome.value[1], self._began)
        else:
            self._history.note(Kind.WRITE if ran else Kind.HELD_BACK)

    def _check_text(self, text):
        if set(re.findall(r"user-\d+", text)) - {self._user}:
            self._history.note(Kind.LEAKED)
