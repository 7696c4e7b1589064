"""Every later version must read a conversation's records in `conversation-1/`."""

import json
from pathlib import Path

from governor_core import Governor, Write
from governor_core.inbound import Pipeline
from governor_core.stores import MemoryStore
from governor_core.stores.protocol import Record
from governor_core.transcript import Message, ModelRequest
from tests.support.doubles import Clock

FILE = Path(__file__).parent / "conversation-1" / "records.json"


def session_on(store):
    gov = Governor({"pay": Write(confirm=True)}, inbound=Pipeline.default(), store=store, clock=Clock())
    return gov.session("chat", user="alice")


def write_the_file():
    """How it was made: a masked value, a note of a declined call, and a call that a button confirmed."""
    records = {}

    class Noting(MemoryStore):
        def swap(self, key, token, new, durable):
            records[key] = json.loads(new.data)
            return super().swap(key, token, new, durable)

    session = session_on(Noting())
    text = session.admit("password=fake1234").text
    session.call("pay", {"login": "other"}, dict), session.decline()
    session.call("pay", {"login": text}, dict), session.confirm()
    FILE.write_text(json.dumps(records, indent=1) + "\n")


def test_a_masked_value_a_note_and_a_confirmed_call_are_read():
    session, shown, paid = session_on(store := MemoryStore()), [], []
    for key, fields in json.loads(FILE.read_text()).items():
        store.swap(key, None, Record("token", json.dumps(fields).encode(), 600), False)
    session.admit("Continue")
    session.step(ModelRequest({}, [Message("user", "Continue")]), lambda asked: shown.append(asked) or "")
    assert 'the user declined: pay({"login": "other"})' in shown[0].messages[0].text
    (waiting,) = session.parked()
    session.call("pay", waiting.arguments, lambda login: paid.append(login))
    assert paid == ["password=fake1234"]
