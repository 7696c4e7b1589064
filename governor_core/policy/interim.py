"""Recognises the results with which an MCP server says that a call is not finished."""

import enum

_TASK_STATUSES = ("working", "input_required", "completed", "failed", "cancelled")
_TASK_FIELDS = frozenset("taskid status statusmessage createdat lastupdatedat ttl pollinterval meta".split())
_PLAIN = frozenset({str, bytes, int, float, bool, list, tuple, type(None)})
_TELLING_KEYS = frozenset({"resultType", "result_type", "task"})


class Interim(enum.Enum):
    """Why a result is not the call's last."""

    INPUT_REQUIRED = enum.auto()  # the client answers a question, and makes the call again
    TASK = enum.auto()  # the work goes on in the background


def interim_of(result: object) -> Interim | None:
    """Takes a result as JSON data or as an object of the MCP SDK. Returns None for any final result."""
    if type(result) in _PLAIN or (type(result) is dict and _TELLING_KEYS.isdisjoint(result)):
        return None
    if _text(result, "resultType", "result_type") == "input_required":
        return Interim.INPUT_REQUIRED
    return None if task_id_in(result) is None else Interim.TASK


def task_id_in(result: object) -> str | None:
    """Returns the id in a task handle, of the 2025-11-25 protocol or of the later tasks extension."""
    task = _member(result, "task")
    if _text(result, "resultType", "result_type") == "task":
        return _text(task or result, "taskId", "task_id")
    # An application may have tasks of its own, so the older handle is known by its exact fields.
    names, status = {str(name).replace("_", "").lower() for name in _fields(task)}, _text(task, "status")
    is_handle = status == "working" or (status in _TASK_STATUSES and {"lastupdatedat", "ttl"} <= names)
    return _text(task, "taskId", "task_id") if is_handle and names <= _TASK_FIELDS else None


def _text(holder: object, *names: str) -> str | None:
    return next((found for name in names if isinstance(found := _member(holder, name), str)), None)


def _member(holder: object, name: str) -> object:
    return _fields(holder).get(name)


def _fields(holder: object) -> dict[object, object]:
    # An object's own fields only: `getattr` could run a lazy object's code, or search a DataFrame.
    if isinstance(holder, dict):
        return holder
    try:
        return dict(object.__getattribute__(holder, "__dict__"))
    except Exception:
        return {}
