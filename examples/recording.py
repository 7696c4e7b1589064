"""Records a model's replies with vcrpy and plays them back, for the demo and the tests."""

import contextlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

import vcr

from governor_core.transcript import own_kind_of

CASSETTES = Path(__file__).resolve().parent.parent / "cassettes"
SOURCE = CASSETTES / "source.json"
# Every request is filed under this address, so that no real host is recorded.
PLAYBACK_URL = "http://127.0.0.1:1/v1"
# The first form is that of the cassettes which 0.1.0 recorded.
_MAYBE_ID = re.compile(rb'call_[0-9a-f]{24}\b|(?<=")[0-9A-Za-z]{9}(?=")')


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str = "none"


def recorded_endpoint():
    return Endpoint(PLAYBACK_URL, json.loads(SOURCE.read_text(encoding="utf-8"))["model"])


@contextlib.contextmanager
def cassette(name, *, record=False):
    """Plays the named cassette, in which each reply plays once. With `record`, makes it anew."""
    path = CASSETTES / f"{name}.yaml"
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    try:
        with vcr.use_cassette(
            str(draft if record else path),
            record_mode="all" if record else "none",
            match_on=["method", "path", "body"],
            before_record_request=_anonymous_request,
            before_record_response=_anonymous_response,
            decode_compressed_response=True,
        ) as tape:
            yield tape
        if record:  # only now, so that a failed recording costs nothing
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _anonymous_request(request):
    operation = "responses" if request.path.endswith("/responses") else "chat/completions"
    body = _numbered(request.body if isinstance(request.body, bytes) else request.body.encode())
    return type(request)(
        request.method, f"{PLAYBACK_URL}/{operation}", body, {"Content-Type": "application/json"}
    )


def _numbered(body):
    """A replayed call gets a random id, which is filed as its number."""
    numbers = {}

    def number(found):
        if not (found[0].startswith(b"call_") or own_kind_of(found[0].decode())):
            return found[0]
        return b"replayed_%d" % numbers.setdefault(found[0], len(numbers))

    return _MAYBE_ID.sub(number, body)


def _anonymous_response(response):
    kept = {name: value for name, value in response["headers"].items() if name.lower() == "content-type"}
    return {**response, "headers": kept}
