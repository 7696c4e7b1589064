"""Reads and writes JSON-RPC messages without changing a digit of any number."""

import json
import os
import re
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

INVALID_REQUEST, INTERNAL_ERROR, CONNECTION_CLOSED = -32600, -32603, -32000
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
SERVER_KEY = "io.modelcontextprotocol/serverInfo"

_MAX_DIGITS = 600  # Python may be set to refuse longer integers
_MARK = os.urandom(16).hex()
_MARKED = re.compile(f'"{_MARK}([^"]*)"')


class Unreadable(Exception):
    """A line is past a limit, so the request that it makes or answers cannot be known."""


def _integer(digits: str) -> int | bytes:
    return digits.encode() if len(digits) > _MAX_DIGITS or digits == "-0" else int(digits)


def _fraction(digits: str) -> float | bytes:
    return number if repr(number := float(digits)) == digits else digits.encode()


def _value(digits: str) -> float | Decimal | bytes:
    try:
        exact = Decimal(digits)
    except InvalidOperation:  # its exponent is out of range
        return digits.encode()
    return number if Decimal(repr(number := float(digits))) == exact else exact


_SPELT = json.JSONDecoder(parse_int=_integer, parse_float=_fraction, parse_constant=str.encode)
_BY_VALUE = json.JSONDecoder(parse_int=_integer, parse_float=_value)
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda digits: _MARK + digits.decode())


def parse(line: bytes) -> Any:
    """Returns a line's value, or None if it is not JSON. Raises `Unreadable`.

    A number that Python would print differently, such as 1.50, is kept as its bytes, which `line_of` writes.
    """
    return _decode(_SPELT, line)


def parse_by_value(line: bytes) -> Any:
    """Like `parse`, but 1.50 is 1.5, and a number that no float holds is a `Decimal`."""
    return _decode(_BY_VALUE, line)


def _decode(decoder: json.JSONDecoder, line: bytes) -> Any:
    try:
        return decoder.decode(line.decode(errors="surrogateescape").removeprefix("\ufeff"))
    except ValueError:
        return None
    except RecursionError:
        raise Unreadable("a line whose JSON is nested too deeply") from None


def line_of(message: object) -> bytes:
    return _MARKED.sub(r"\1", _ENCODER.encode(message)).encode()


def key_of(request_id: object) -> object:
    """Returns a dict key for an id of any type, under which 1, 1.0, true and "1" all differ."""
    return request_id if type(request_id) in (str, int) else line_of(request_id)


def error(request_id: object, code: int, message: str) -> Json:
    return {
        "jsonrpc": "2.0",
        "id": request_id,
        "error": {"code": code, "message": f"governor mcp: {message}"},
    }


def member(holder: object, *path: str) -> Json:
    """Returns the object at a path, or an empty one where a peer sent something else."""
    for name in path:
        holder = holder.get(name) if isinstance(holder, dict) else None
    return holder if isinstance(holder, dict) else {}


def is_message(value: object) -> bool:
    """Tells a JSON-RPC message from other JSON, such as a line of a log."""
    return isinstance(value, dict) and (
        value.get("jsonrpc") == "2.0" or ("id" in value and ("result" in value or "error" in value))
    )
