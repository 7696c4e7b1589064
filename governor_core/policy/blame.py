"""Classifies a failure as the fault of the model, the transport or the tool."""

import contextlib
import errno
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

from governor_core._util import imports

_MAX_READ = 2000
_MAX_CAUSES = 6
_SHORTEST_QUOTE = 4
_URL = re.compile(r"https?://\S+")
_NETWORK_ERRNOS = {errno.ENETDOWN, errno.ENETUNREACH, errno.ENETRESET, errno.EHOSTUNREACH, errno.EHOSTDOWN}
_TRANSPORT_CLASS = re.compile(
    r"Timeout|Connect(?:ion)?(?:Error|Closed|Lost|Failure)|Disconnected|^gaierror|NetworkError|RemoteProtocol"
    r"|RateLimit|Throttl|Unavailable|Overloaded|DeadlineExceeded|(?:Closed|Broken)Resource|IncompleteRead"
    r"|ChunkedEncoding"
)
_MISTAKE_CLASS = re.compile(r"(?<!Module)NotFound|DoesNotExist|Validation|BadRequest|Is(?:Not)?ADirectory")
_STATUS = re.compile(
    r"(?i)\b(?:http(?:/[\d.]+)?|status|status.code|code|error)\W{1,4}([45]\d\d)\b(?![.\d]\d)"
)
_TRANSPORT = re.compile(
    r"(?i)timed out|timeouterror|connection ?(?:refused|reset|closed|error|aborted|lost|failed)"
    r"|(?:could not|cannot|failed to|unable to) connect|unreachable|disconnected"
    r"|(?:service|server|temporarily) unavailable"
    r"|bad gateway|gateway time|too many requests|rate.?limit|internal server error|overloaded"
    r"|name resolution|service not known|network error|\bE(?:CONNRE(?:SET|FUSED)|TIMEDOUT|NOTFOUND)\b"
)
_CONFIGURATION = re.compile(
    r"(?i)api.?key|credential|unauthori[sz]ed|authenticat|invalid.auth|(?:access|invalid|expired).token"
    r"|no module named"
)
_MISTAKE = re.compile(
    r"(?i)not.?found|no such|does(?: not|n't) exist|already|invalid|not (?:a )?valid|validation|bad argument"
    r"|unknown (?!error|exception|failure)|must be|should be|cannot be|required|missing|unexpected keyword"
    r"|not allowed|insufficient|not enough|out of range|no (?:\w{1,20} )?(?:results?|match|found)"
)
_NOTHING_FOUND = re.compile(
    r"(?i)\s{0,20}(?:\[\s{0,5}\]\s{0,5}$|no (?:\w{1,20} )?(?:results?|matches|found)\b|not(?:hing)? found)"
)


class Fault(StrEnum):
    """Whose fault a failure is."""

    MODEL = "model"  # bad arguments, or a thing that is not there
    TRANSPORT = "transport"  # the tool is unreachable or overloaded, perhaps only for now
    TOOL = "tool"


def fault_of(error: object, args: Mapping[str, Any]) -> Fault:
    """Classifies an exception or an error result, by its type or status code and then by its text."""
    with contextlib.suppress(Exception):  # an exception's own attributes can raise
        for each in _causes(error):
            if fault := _by_type(each, args):
                return fault
    text = _URL.sub(" ", text_of(error))
    for value in args.values():  # an argument that the error quotes must not decide its class
        if isinstance(value, str) and len(value) >= _SHORTEST_QUOTE and len(value) < len(text):
            text = re.sub(re.escape(value), " ", text, flags=re.IGNORECASE)
    return _by_text(text)


def found_nothing(result: object) -> bool:
    """Returns whether a result is an empty list, or a short text such as "No results"."""
    if isinstance(result, str):
        return len(result) <= 200 and bool(_NOTHING_FOUND.match(result))
    return type(result) in (list, tuple) and not result


def text_of(error: object) -> str:
    """Returns the start of a failure's text, even if its `__str__` raises."""
    try:
        text = f"{type(error).__name__}: {error}" if isinstance(error, BaseException) else str(error)
    except Exception:
        return type(error).__name__
    return text[:_MAX_READ]


def retry_after(error: object, now: float) -> float:
    """Returns the delay in seconds that a failure asks for, as by `Retry-After`, or 0."""
    with contextlib.suppress(Exception):
        for each in _causes(error):
            headers = _member(each, "headers") or _member(_member(each, "response"), "headers") or {}
            named = {str(name).lower(): value for name, value in headers.items()}
            if "retry-after-ms" in named:
                return max(0.0, float(named["retry-after-ms"]) / 1000)
            if (asked := named.get("retry-after", _member(each, "retry_after"))) is not None:
                return max(0.0, _as_seconds(asked, now))
    return 0.0


def _as_seconds(asked: Any, now: float) -> float:
    try:
        return float(asked.total_seconds() if hasattr(asked, "total_seconds") else asked)
    except ValueError:
        return float(imports.load("email.utils").parsedate_to_datetime(asked).timestamp() - now)


def _causes(error: object) -> Iterator[object]:
    """Yields a failure and then its causes."""
    for _ in range(_MAX_CAUSES):
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        elif isinstance(error, BaseException):
            reason = getattr(error, "reason", None)  # urllib keeps the cause here
            error = error.__cause__ or (reason if isinstance(reason, BaseException) else None)
        else:
            return


def _by_type(error: object, args: Mapping[str, Any]) -> Fault | None:
    holders = (error, _member(error, "response"), _member(error, "error"))
    for holder in holders:
        for name in ("status_code", "status", "code"):
            if isinstance(status := _member(holder, name), int) and 400 <= status < 600:
                return _by_status(status)
    if not isinstance(error, BaseException):
        return None
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    if _TRANSPORT_CLASS.search(names) or getattr(error, "errno", None) in _NETWORK_ERRNOS:
        return Fault.TRANSPORT
    if isinstance(error, KeyError):  # the model's fault only if the missing key is one of its arguments
        asked_for = [str(value) for value in args.values() if isinstance(value, str | int)]
        return Fault.MODEL if error.args and str(error.args[0]) in asked_for else None
    is_mistake = type(error) is LookupError or isinstance(error, NotADirectoryError | FileExistsError)
    return Fault.MODEL if is_mistake or _MISTAKE_CLASS.search(names) else None


def _by_text(text: str) -> Fault:
    if status := _STATUS.search(text):
        return _by_status(int(status[1]))
    if _TRANSPORT.search(text):
        return Fault.TRANSPORT
    if _CONFIGURATION.search(text):
        return Fault.TOOL
    if _MISTAKE.search(text):
        return Fault.MODEL
    return Fault.TRANSPORT if "timeout" in text.lower() else Fault.TOOL


def _by_status(status: int) -> Fault:
    if status in (408, 425, 429) or (status >= 500 and status not in (501, 505)):
        return Fault.TRANSPORT
    return Fault.MODEL if status in (400, 404, 409, 410, 413, 414, 416, 422) else Fault.TOOL


def _member(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
