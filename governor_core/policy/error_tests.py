"""The two tests for an error that a tool returns as an ordinary value.

`might_be_error` is wide, and may only keep a result from being reused or a write from being called done.
`surely_failed` is narrow, and alone may make a call count as failed. What it finds, the wide one finds too.
"""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from governor_core.policy import result_data
from governor_core.policy.error_results import MAX_PARSED, block_text, parsed, readings_of
from governor_core.policy.error_words import (
    opens_with_success,
    tells_of_error,
    without_code,
    without_everyday_words,
)
from governor_core.policy.members import member

_MAX_DEPTH = 4
_FIRST_ITEMS = 4
_MAX_FIELDS = 64
_FEW_FIELDS = 2
# A short text is read whole. Of a longer one, only the start and the last line say how the call went.
_SHORT, _HEAD, _TAIL = 400, 200, 120
_MAX_MESSAGE, _MAX_MESSAGE_LINES = 8000, 40
_JSON_STARTS = frozenset('{["')
_TRACEBACK = "Traceback (most recent call last):"

_OPENING = r"""(?x)\s{0,100}(?:
    (?i:error)(?:[ \t]*(?::|!|\r?\n|$)|[ ]-[ ]|[ ]?[(\[][\w -]{1,40}[)\]]:
        |[ ](?:code:?[ ])?-?\d{3,5}(?![\d/-]))
  | (?i:error)[ ](?:while|when|during|occurred|from)\b[^\n]{0,120}:
  | (?i:error)[ ]in[ ](?:tool|call|\w{1,40}_)[^\n]{0,80}:
  | (?i:error)[ ](?!(?:handl|report|logg|track|monitor|correct|check|messag)ing)[a-z]{2,20}ing\b
        (?![ ](?:in|and|with|for|of)\b)[^\n]{0,120}:
  | (?i:exception|fatal(?:[ ]error)?)[ \t]*: | (?:Failed|FAILED|Failure|FAILURE):[ ](?![A-Z]|why|how)
  | [\w.]{1,80}(?:Error|Exception)(?::|\(["'\d)])
  | (?:MCP|HTTP|API|Tool|Input[ ]validation)[ ][Ee]rror(?:[ ]-?\d{3,5})?:
  | (?i:socket[ ]hang[ ]up|(?:the[ ])?(?:tool(?:[ ]call)?|request)[ ]timed[ ]out)[.!]?\s{0,10}$
  | [Ff]ailed[ ]to[ ][a-z]
  | [Uu]nable[ ]to[ ](?:connect|reach|resolve|fetch|retrieve|execute|process|parse|complete|locate)\b
  | (?i:an[ ](?:\w{1,20}[ ])?error[ ](?:has[ ])?occurred|<(?:tool_use_)?error>)
)"""
_LOOSE_OPENING = (
    r"(?i)\s{0,100}(?:error\b|(?:exception|fatal|failure|failed)[ \t]*:|(?:failed|unable) to "
    r"|[\w.]{0,80}(?:error|exception)[:(])"
)
# A field or a figure whose label is a word for an error, such as "Error: none" or "Failed: 0, Passed: 9".
_LABELLED_VALUE = r"""(?ix)\s{0,100}(?:
    (?:error|exception|failed|failure):[ ]?(?:none|null|nil|false|n/a|0)[ .]{0,5}(?:$|[\r\n,;|])
  | (?:failed|failure):[ ]?\d{1,9}[\s,;|]{1,5}(?:passed|succeeded|skipped|total)\b
  | \w{0,80}error:[ ]?-?\d{1,9}\.\d{1,20}%?(?:$|[\r\n,;|])
)"""
_LOG_LINE = r"(?m)^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
_DATED = r"\W{0,100}\w{1,9}\W{1,4}(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)"
_BETWEEN_TRACEBACKS = (_TRACEBACK, "During handling of the above", "The above exception was")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Keys are compared in lower case, without `_`, `-` or spaces. These are all that an error's envelope has.
_ENVELOPE = _names(
    "error errors success ok status statuscode httpstatus code errorcode errortype errormessage type name "
    "kind errordescription message msg detail details description reason hint suggestion help path url "
    "docurl documentationurl requestid traceid timestamp retryafter retryable traceback stack stacktrace "
    "extensions meta headers tool toolname query input args arguments"
)
_ROLES = {
    name: role
    for role, names in {
        "flag": "success ok succeeded successful issuccess sent accepted applied saved",
        "exit": "exitcode exitstatus returncode retcode rc ret",
        "code": "code statuscode httpstatus httpcode httpstatuscode responsecode resultcode",
        "status": "status stat state outcome",
        "inner": "result results response body data output content structuredcontent payload value meta "
        "message messages msg detail details reason note info information warning warnings text stdout "
        "stderr type statustext statusmessage observation",
        "error": "errmsg errcode",
    }.items()
    for name in names.split()
}
_ATTRIBUTES = _names(
    "error errors error_message success ok isError is_error status status_code returncode exit_code message"
)
_QUOTING = _names("message text body content note reason subject")
_NO_ERROR = _names("0 ok none null false success")
_NO_SUCCESS = _names("false no 0")


def might_be_error(value: object, depth: int = 0) -> bool:
    """Whether anything in a result hints at an error: a word, a status, an exit code or a flag."""
    if isinstance(value, bytes):
        value = _decoded(value)
    if isinstance(value, str):
        if inner := _json_in(value, depth):
            return might_be_error(inner[0], depth + 1)
        # The words alone would read "Error: null pointer" as no error, and "Error: None" may be one too.
        if _is_error_message(value) or re.match(_LABELLED_VALUE, value):
            return True
        if len(value) <= _SHORT:
            return tells_of_error(value)
        last_line = value[-_TAIL:].rstrip().rpartition("\n")[2]
        ends = f"{value[:_HEAD]}\n{last_line}"
        return _TRACEBACK in value or (
            tells_of_error(ends) and tells_of_error(without_everyday_words(without_code(ends)))
        )
    if value is None or isinstance(value, int | float) or depth > _MAX_DEPTH:
        return False
    if isinstance(value, list | tuple):
        if any(might_be_error(each, depth + 1) for each in _messages_in(value)):
            return True
        # A longer list is data, unless its items are errors alike.
        return len(value) > 1 and all(might_be_error(each, depth + 1) for each in value[:_FIRST_ITEMS])
    if isinstance(value, BaseException):
        return True
    fields = _fields_of(value)
    is_small = len(fields) <= _FEW_FIELDS
    for key, field in itertools.islice(fields.items(), _MAX_FIELDS):
        role = _role_of(key) if type(key) is str and len(key) <= _SHORT else None
        if role is None and is_small and isinstance(field, str | dict):
            role = "inner"
        if role is not None and _field_hints(role, field, depth):
            return True
    return len(fields) > _MAX_FIELDS and any(
        _field_hints(_role_of(key), fields[key], depth) for key in _ATTRIBUTES if key in fields
    )


def write_might_have_failed(value: object) -> bool:
    """The wide test, but a confirmation may hold a word such as "sorry", as when it quotes what was sent."""
    if not might_be_error(value):
        return False
    result = readings_of(value)[-1]
    if isinstance(result, str) and len(result) <= _MAX_MESSAGE and opens_with_success(result):
        return might_be_error(without_everyday_words(result))
    if type(result) is dict and _has_success_field(result):
        return might_be_error(
            {
                key: without_everyday_words(each) if isinstance(each, str) and key in _QUOTING else each
                for key, each in result.items()
            }
        )
    return True


def _has_success_field(fields: dict[str, Any]) -> bool:
    is_flagged, status = fields.get("success") is True or fields.get("ok") is True, fields.get("status")
    return is_flagged or (isinstance(status, str) and opens_with_success(status))


def surely_failed(value: object, depth: int = 0) -> bool:
    """Whether a result is an error and nothing else, unlike a log, a record or an article that holds one."""
    if isinstance(value, bytes):
        value = _decoded(value)
    if isinstance(value, str):
        inner = _json_in(value, depth)
        return surely_failed(inner[0], depth + 1) if inner else _is_error_message(value)
    if value is None or isinstance(value, int | float) or depth > _MAX_DEPTH:
        return False
    if isinstance(value, list | tuple):
        return any(surely_failed(each, depth + 1) for each in _messages_in(value)[:1])
    if isinstance(value, BaseException):
        return True
    if member(value, "isError") is True:
        return True
    if (text := block_text(value)) is not None:
        return surely_failed(text, depth + 1)
    fields = value if isinstance(value, Mapping) else member(value, "__dict__") or _fields_of(value)
    if len(fields) > _MAX_FIELDS:
        return False
    fields = {_plain(str(key)): field for key, field in fields.items()}
    if "content" in fields and fields.keys() <= {"content", "iserror", "structuredcontent", "meta"}:
        is_blocks = isinstance(fields["content"], list)
        return fields.get("iserror") is True or (is_blocks and surely_failed(fields["content"], depth + 1))
    return _is_error_envelope(fields)


def states_failure(value: object) -> bool:
    """Whether a result says outright that something failed, though it may hold more than the error.

    Only such a result is put to a write's `not_applied`. Words further in may be part of a success.
    """
    value = _unwrapped(value)
    if isinstance(value, list | tuple):
        value = _unwrapped(next(iter(_messages_in(value)), None))
    if isinstance(value, str):
        return re.match(_LOOSE_OPENING, value) is not None
    fields = _fields_of(value)
    flags, status = [fields.get("success"), fields.get("ok")], fields.get("status")
    return not any(flag is True for flag in flags) and (
        any(flag is False for flag in flags)
        or (isinstance(status, str) and status.lower() in ("error", "failed", "failure"))
        or any(_is_real_error(fields.get(name)) for name in ("error", "errors", "isError", "is_error"))
    )


def _is_error_envelope(fields: dict[str, Any]) -> bool:
    """A record that has an `error` field has other fields too, which an envelope does not."""
    others = fields.keys() - _ENVELOPE - {"iserror"} - ({"jsonrpc", "id"} if "jsonrpc" in fields else set())
    if any(_is_set(fields[key]) for key in others) or ("name" in fields and "message" not in fields):
        return False
    status, flags = fields.get("status"), [fields.get("success"), fields.get("ok")]
    if any(flag is True for flag in flags):
        return False
    if isinstance(status, str) and not status.isdigit():
        return status.lower() == "error"  # any other is the state of some thing, such as a job that failed
    error, errors = fields.get("error"), fields.get("errors")
    return (
        fields.get("iserror") is True
        or any(flag is False for flag in flags)
        or ((error is True or isinstance(error, str | Mapping | BaseException)) and _is_real_error(error))
        or (isinstance(errors, list) and bool(errors))
    )


def _is_error_message(text: str) -> bool:
    if len(text) > _MAX_MESSAGE:
        return False
    first, _, rest = text.strip().partition("\n")
    if first.startswith(_TRACEBACK):
        # Each traceback ends with one line, its exception. Any more is a log.
        lines = [line for line in rest.splitlines() if line[:1].strip()]
        return sum(not line.startswith(_BETWEEN_TRACEBACKS) for line in lines) <= text.count(_TRACEBACK)
    if not re.match(_OPENING, text) or re.match(_DATED, text) or re.search(_LOG_LINE, rest):
        return False
    return rest.count("\n") < _MAX_MESSAGE_LINES and not re.match(_LABELLED_VALUE, text)


def _field_hints(role: str | None, field: object, depth: int) -> bool:
    if role == "error":
        return _is_real_error(field)
    if role == "flag":
        return isinstance(field, int | str) and str(field).lower() in _NO_SUCCESS
    if role != "inner" and isinstance(field, str) and len(field) < 10 and field.lstrip("-").isdecimal():
        return _field_hints(role, int(field.lstrip("-")), depth)
    if role == "inner" or not isinstance(field, int):
        return might_be_error(field, depth + 1)
    if role == "status":
        return field is False or field < 0 or 400 <= field < 600
    return field != 0 and (role == "exit" or not 200 <= field < 400)


@functools.lru_cache(maxsize=2048)
def _role_of(key: str) -> str | None:
    return _ROLES.get(_plain(key)) or ("error" if tells_of_error(key) else None)


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _fields_of(value: object) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    names = (
        (*_ATTRIBUTES, "content", "text") if block_text(value) or member(value, "__dict__") else _ATTRIBUTES
    )
    return {name: field for name in names if (field := member(value, name)) is not None}


def _messages_in(items: list[Any] | tuple[Any, ...]) -> Sequence[Any]:
    """A list's only item, a tuple's first, or the texts of the first blocks."""
    if len(items) == 1 or isinstance(items, tuple):
        return items[:1]
    return [text for block in items[:_FIRST_ITEMS] if (text := block_text(block))]


def _is_real_error(error: object) -> bool:
    return _is_set(error) and not (isinstance(error, str) and error[:20].lower() in _NO_ERROR)


def _is_set(field: object) -> bool:
    """Whether a field holds a value, and is neither empty nor a method."""
    if field is None or isinstance(field, str | int | float | list | tuple | Mapping):
        return bool(field)
    return not callable(field)


def _unwrapped(value: object) -> object:
    try:
        return next(iter(result_data.readings(value)), None)
    except Exception:  # an object that raises on access
        return None


def _json_in(text: str, depth: int) -> list[Any]:
    return parsed(text) if depth <= _MAX_DEPTH and text[:100].lstrip()[:1] in _JSON_STARTS else []


def _decoded(data: bytes) -> str:
    return data[:MAX_PARSED].decode(errors="replace") if data[:100].isascii() else ""
