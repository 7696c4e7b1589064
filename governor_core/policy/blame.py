"""Classifies a failure as the fault of the model, the transport or the tool."""

import contextlib
import datetime
import re
from collections.abc import Iterator, Mapping
from typing import Any

from governor_core._util import imports
from governor_core.policy import client_errors, error_results
from governor_core.policy.client_errors import Fault as Fault
from governor_core.policy.members import member

_MAX_READ = 2000
_MAX_CAUSES = 6
_SHORTEST_QUOTE = 4
_MILLISECOND_HEADERS = ("retry-after-ms", "grpc-retry-pushback-ms")
_URL = re.compile(r"https?://\S+")
# The patterns for a failure's text are compiled at the first failure, by `re`, to keep the import quick.
_STATUS = (
    r"(?i)\b(?:http(?:/[\d.]+)?|status|status.?code|code|error)\W{1,4}([45]\d\d)\b(?![.\d]\d)"
    r"|\b([45]\d\d) (?:client|server) error"
)
_RPC_CODE = r"(?i)(?:json-rpc|mcp) error (-32\d\d\d)"
_CLASS_NAME = r"\b[A-Z]\w{1,60}(?:Error|Exception|Timeout)\b"
_TRANSPORT = (
    r"(?i)timed out|timeouterror|deadline.exceeded|socket (?:hang ?up|closed)|broken pipe|fetch failed"
    r"|connection ?(?:was )?(?:refused|reset|closed|error|aborted|lost|failed|broken|issue|timeout)"
    r"|connection terminated"
    r"|(?:could not|couldn't|cannot|can't|failed to|unable to) connect|unreachable|disconnected"
    r"|(?:service|server|temporarily)[ _](?:(?:is|may be|currently) ){0,2}unavailable|statuscode\.unavailable"
    r"|bad gateway|gateway time|too many requests|requests too quickly|rate.?limit|throttled"
    r"|internal server error|overloaded|name resolution|service not known|network error"
    r"|(?:peer|remote end|other side) closed|session (?:was closed|terminated)|premature close"
    r"|incomplete (?:chunked )?read|response ended prematurely|unexpected eof(?! while parsing)"
    r"|\bE(?:CONN(?:RESET|REFUSED|ABORTED)|TIMEDOUT|NOTFOUND|PIPE|AI_AGAIN|(?:HOST|NET)UNREACH)\b"
)
_CONFIGURATION = (
    r"(?i)api.?key|credential|unauthori[sz]ed|authenticat|invalid.auth|(?:access|invalid|expired).token"
    r"|no module named|certificate.verif|insufficient_quota"
)
_MISTAKE = (
    r"(?i)not.?found|no such|does(?: not|n't) exist|already|invalid|not (?:a )?valid|validation|bad argument"
    r"|unknown (?!error|exception|failure)|must be|should be|cannot be|required|missing|unexpected keyword"
    r"|not allowed|insufficient|not enough|declined|out of range|no (?:\w{1,20} )?(?:results?|match|found)"
)
_BROKEN = (
    r"(?i)internal|unexpected (?:error|exception)|unknown (?:error|exception|failure)|went wrong|crash|panic"
    r"|segmentation|corrupt|\bdisk\b|no space left|out of memory|database|operationalerror|backend|upstream"
    r"|\bserver\b|not configured|not installed|traceback|nonetype|has no attribute|before assignment"
    r"|is not defined|cannot read propert|null ?pointer|(?:type|attribute|name|zerodivision|runtime)error"
    r"|(?:failed|unable) to (?:fetch|retrieve|load|launch|start|initiali[sz]e)"
)
_SAYS_NOTHING = (
    r"(?i)^\w{1,80}:|\berror (?:executing|calling) tool \S+"
    r"|\b(?:\w{0,40}(?:error|exception)s?|failed|failure|an|has|occurred|success|ok|status|message|false|true)\b"
)
_WORD = r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]+"
_NOTHING_FOUND = re.compile(
    r"(?i)\s{0,20}(?:\[\s{0,5}\]\s{0,5}$|no (?:\w{1,20} )?(?:results?|matches|found)\b|not(?:hing)? found)"
)


def fault_of(error: object, args: Mapping[str, Any]) -> Fault:
    """Classifies an exception or an error result, by its type or status code and then by its text.

    A tool is blamed only on evidence. One that refuses a call, and says why, is working.
    """
    with contextlib.suppress(Exception):  # an exception's own attributes can raise
        if _has_bad_certificate(error):
            return Fault.TOOL
        for each in _causes(error):
            if fault := client_errors.by_client(each) or _by_lookup(each, args):
                return fault
    text = _URL.sub(" ", text_of(error))
    for value in args.values():  # an argument that the error quotes must not decide its class
        if isinstance(value, str) and len(value) >= _SHORTEST_QUOTE and len(value) < len(text):
            text = re.sub(re.escape(value), " ", text, flags=re.IGNORECASE)
    return _by_text(text) or (Fault.MODEL if _is_refusal(error) else Fault.TOOL)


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
            headers = client_errors.headers_of(each)
            for asked, unit in (
                *((headers.get(name), 0.001) for name in _MILLISECOND_HEADERS),
                (headers.get("retry-after"), 1),
                (member(each, "retry_after"), 1),
            ):
                with contextlib.suppress(TypeError, ValueError):  # it is absent or malformed
                    return max(0.0, _as_seconds(asked, now) * unit)
    return 0.0


def _as_seconds(asked: Any, now: float) -> float:
    try:
        return float(asked.total_seconds() if hasattr(asked, "total_seconds") else asked)
    except ValueError:
        date: datetime.datetime = imports.load("email.utils").parsedate_to_datetime(asked)
        # An HTTP date is in GMT, though the asctime form does not say so.
        return date.replace(tzinfo=date.tzinfo or datetime.UTC).timestamp() - now


def _causes(error: object) -> Iterator[object]:
    """Yields a failure and then its causes. For JSON text, it yields the value."""
    if not isinstance(error, BaseException):
        yield error_results.readings_of(error)[-1]
        return
    for _ in range(_MAX_CAUSES):
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        elif isinstance(cause := member(error, "__cause__") or member(error, "reason"), BaseException):
            error = cause  # urllib and urllib3 keep it in `reason`
        else:
            return


def _has_bad_certificate(error: object) -> bool:
    """Clients report this as a failure to connect, but no retry mends it."""
    return any("CERTIFICATE_VERIFY_FAILED" in text_of(each) for each in _causes(error))


def _by_lookup(error: object, args: Mapping[str, Any]) -> Fault | None:
    if isinstance(error, KeyError):  # the model's fault only if the missing key is one of its arguments
        asked_for = [str(value) for value in args.values() if isinstance(value, str | int)]
        return Fault.MODEL if error.args and str(error.args[0]) in asked_for else None
    return Fault.MODEL if type(error) is LookupError else None


def _by_text(text: str) -> Fault | None:
    if (code := re.search(_RPC_CODE, text)) and (fault := client_errors.by_rpc_code(int(code[1]))):
        return fault
    if any(map(client_errors.TRANSPORT_CLASS.search, re.findall(_CLASS_NAME, text))):
        return Fault.TRANSPORT
    is_transport = re.search(_TRANSPORT, text)
    if status := re.search(_STATUS, text):
        number = int(status[1] or status[2])
        return Fault.TRANSPORT if number == 403 and is_transport else client_errors.by_status(number)
    if is_transport:
        return Fault.TRANSPORT
    if re.search(_CONFIGURATION, text):
        return Fault.TOOL
    if re.search(_MISTAKE, text):
        return Fault.MODEL
    if "timeout" in text.lower():
        return Fault.TRANSPORT
    return Fault.TOOL if code or re.search(_BROKEN, text) else None


def _is_refusal(error: object) -> bool:
    """Whether a failure gives a reason, and is not one of the exceptions that Python raises for a bug."""
    kind = type(error)
    is_builtin = isinstance(error, BaseException) and kind.__module__ == "builtins"
    if is_builtin and kind not in (Exception, ValueError, AssertionError):
        return False
    # Two words make a reason, as do two characters of a script that has no spaces.
    return len(re.findall(_WORD, re.sub(_SAYS_NOTHING, " ", text_of(error)))) >= 2
