"""The private parts of FastMCP and the MCP SDK that the adapter uses."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from fastmcp import Context

_ROUND = ("requestState", "inputResponses")


def stream_of(context: Context) -> object:
    """Returns an object that lasts as long as a stdio or in-memory client is connected, or None."""
    return getattr(getattr(context.session, "_connection", None), "outbound", None)


@contextlib.contextmanager
def round_of(context: Context, params: dict[str, Any]) -> Iterator[None]:
    """Makes `context.request_state` and `context.input_responses` those of `params`.

    FastMCP reads them from the raw request, where a tool would take the governor's question for its own.
    """
    request = context.request_context
    assert request is not None
    raw = request._srctx
    others = {name: value for name, value in (raw.params or {}).items() if name not in _ROUND}
    own = {name: params[name] for name in _ROUND if name in params}
    request._srctx = dataclasses.replace(raw, params=others | own)
    try:
        yield
    finally:
        request._srctx = raw
