"""Classifies a failure by its client's own types and codes. No client is imported, so classes go by name."""

import errno
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from governor_core.policy.members import member


class Fault(StrEnum):
    """Whose fault a failure is.

    Attributes:
        MODEL: Bad arguments, a thing that is not there, or any other refusal by a tool that works.
        TRANSPORT: The tool is unreachable or overloaded, perhaps only for now. Only this is retried.
        TOOL: The tool is broken or wrongly configured.
    """

    MODEL = "model"
    TRANSPORT = "transport"
    TOOL = "tool"


def _by_name(transport: str = "", model: str = "", tool: str = "") -> dict[str, Fault]:
    groups = {Fault.TRANSPORT: transport, Fault.MODEL: model, Fault.TOOL: tool}
    return {name: fault for fault, names in groups.items() for name in names.split()}


_HTTPX = _by_name(
    "TimeoutException NetworkError RemoteProtocolError ProxyError",
    "InvalidURL UnsupportedProtocol",
    "LocalProtocolError DecodingError TooManyRedirects",
)
_MODEL_CLIENT = _by_name("APIConnectionError")
# For each package, the classes that decide. An exception takes the first of its own classes that is here.
_CLASSES = {
    **dict.fromkeys(("httpx", "httpx2", "httpcore", "httpcore2"), _HTTPX),
    **dict.fromkeys(("openai", "anthropic"), _MODEL_CLIENT),
    "requests": _by_name(
        "ConnectionError Timeout ChunkedEncodingError RetryError",
        "InvalidURL MissingSchema InvalidSchema",
        "TooManyRedirects ContentDecodingError InvalidJSONError",
    ),
    "urllib3": _by_name("TimeoutError ProtocolError ProxyError ResponseError", "LocationValueError"),
    "aiohttp": _by_name(
        "ClientConnectionError ClientPayloadError",
        "InvalidURL NonHttpUrlClientError",
        "ServerFingerprintMismatch ContentTypeError TooManyRedirects",
    ),
    "urllib": _by_name("ContentTooShortError"),
    "http": _by_name("IncompleteRead BadStatusLine", "InvalidURL"),
    "ssl": _by_name("SSLEOFError SSLZeroReturnError"),
    "botocore": _by_name(
        "ConnectionError HTTPClientError IncompleteReadError",
        "ParamValidationError",
        "NoCredentialsError PartialCredentialsError NoRegionError",
    ),
    "anyio": _by_name("ClosedResourceError BrokenResourceError EndOfStream"),
    "mcp": _by_name("ConnectionClosedError RequestTimeoutError SessionNotFoundError"),
    "json": _by_name(tool="JSONDecodeError"),
    "builtins": _by_name(
        "ConnectionError TimeoutError",
        "FileNotFoundError FileExistsError IsADirectoryError NotADirectoryError",
        "ImportError AttributeError NameError MemoryError RecursionError",
    ),
}
# The names that other clients commonly choose. "Unavailable" alone may speak of a seat.
TRANSPORT_CLASS = re.compile(
    r"Timeout|TimedOut|Connect(?:ion)?(?:Error|Closed|Lost|Failure|Reset|Refused)|Disconnected|\bgaierror"
    r"|NetworkError|RemoteProtocol|Rate[lL]imit|Throttl|TooManyRequests|Overloaded|DeadlineExceeded"
    r"|(?:\b|Service|Server|Backend|Temporarily)Unavailable|(?:Closed|Broken)Resource|IncompleteRead"
    r"|ChunkedEncoding|BrokenPipe"
)
_MISTAKE_CLASS = re.compile(r"NotFound|DoesNotExist|Validation|BadRequest")
_NETWORK_ERRNOS = {errno.ENETDOWN, errno.ENETUNREACH, errno.ENETRESET, errno.EHOSTUNREACH, errno.EHOSTDOWN}
_GRPC_CODES = _by_name(
    "UNAVAILABLE DEADLINE_EXCEEDED RESOURCE_EXHAUSTED ABORTED",
    "INVALID_ARGUMENT NOT_FOUND ALREADY_EXISTS FAILED_PRECONDITION OUT_OF_RANGE",
)
# These come before the status: AWS throttles with a 400, OpenAI says "no credit" with a 429, and an error
# in the middle of a stream has a 200.
_TRANSIENT_CODE = re.compile(
    r"(?i)throttl|throughput.?exceeded|(?:request|bandwidth).?limit.?exceeded|too.?many.?requests|slow.?down"
    r"|request.?timeout|prior.?request.?not.?complete|transaction.?in.?progress|rate.?limit|overloaded"
    r"|^(?:server|api|timeout)_error$"
)
_ACCOUNT_CODE = re.compile(
    r"(?i)insufficient_quota|access.?denied|expired.?token|unrecognized.?client|signature|unauthori[sz]ed"
)
_RPC_TIMEOUT, _RPC_MISTAKES = -32001, (-32601, -32602)


def by_client(error: object) -> Fault | None:
    """The fault that a failure's class, code or status shows, or None if they show none."""
    kinds = type(error).__mro__ if isinstance(error, BaseException) else ()
    packages = [kind.__module__.partition(".")[0] for kind in kinds]
    for kind, package in zip(kinds, packages, strict=True):
        if fault := _CLASSES.get(package, {}).get(kind.__name__):
            return fault
    if "grpc" in packages and callable(code := member(error, "code")):
        return _by_grpc_code(code().name, str(member(error, "details")()))
    if "mcp" in packages and (fault := by_rpc_code(member(member(error, "error"), "code"))):
        return fault
    if fault := _by_response(error):
        return fault
    names = " ".join(kind.__name__ for kind in kinds)
    if TRANSPORT_CLASS.search(names) or (isinstance(error, OSError) and error.errno in _NETWORK_ERRNOS):
        return Fault.TRANSPORT
    return Fault.MODEL if _MISTAKE_CLASS.search(names) else None


def by_status(status: int) -> Fault:
    if status in (408, 425, 429) or (status >= 500 and status not in (501, 505)):
        return Fault.TRANSPORT
    return Fault.MODEL if status in (400, 404, 409, 410, 412, 413, 414, 416, 422) else Fault.TOOL


def by_rpc_code(code: object) -> Fault | None:
    """MCP's code for a closed connection is left out, since servers use it for any error."""
    return Fault.TRANSPORT if code == _RPC_TIMEOUT else Fault.MODEL if code in _RPC_MISTAKES else None


def headers_of(error: object) -> dict[str, Any]:
    """The headers of the response that a failure carries, by their names in lower case."""
    response = member(error, "response")
    headers = (
        member(error, "headers")
        or member(response, "headers")
        or member(member(response, "ResponseMetadata"), "HTTPHeaders")
        or {}
    )
    if callable(trailers := member(error, "trailing_metadata")):  # gRPC's
        headers = dict(tuple(trailers() or ()))
    return {str(name).lower(): value for name, value in headers.items()} if hasattr(headers, "items") else {}


def _by_grpc_code(code: str, details: str) -> Fault:
    if code == "RESOURCE_EXHAUSTED" and "larger than max" in details:  # the same message will be as large
        return Fault.TOOL
    return _GRPC_CODES.get(code, Fault.TOOL)


def _by_response(error: object) -> Fault | None:
    response, inner, body = member(error, "response"), member(error, "error"), member(error, "body")
    for holder in (member(response, "Error"), member(body, "error"), body, inner):
        for code in (member(holder, "Code"), member(holder, "code"), member(holder, "type")):
            if isinstance(code, str) and _TRANSIENT_CODE.search(code[:100]):
                return Fault.TRANSPORT
            if isinstance(code, str) and _ACCOUNT_CODE.search(code[:100]):
                return Fault.TOOL
    for holder in (error, response, inner, member(response, "ResponseMetadata")):
        for name in ("status_code", "statusCode", "status", "HTTPStatusCode", "code"):
            if isinstance(status := member(holder, name), int) and 400 <= status < 600:
                return Fault.TRANSPORT if _asks_to_wait(status, headers_of(error)) else by_status(status)
            if isinstance(status, int):
                break  # aiohttp warns of reading `code` beside `status`
    return None


def _asks_to_wait(status: int, headers: Mapping[str, Any]) -> bool:
    """GitHub, for one, limits a rate with a 403."""
    if "retry-after" in headers or "retry-after-ms" in headers:
        return True
    return status == 403 and str(headers.get("x-ratelimit-remaining")) == "0"
