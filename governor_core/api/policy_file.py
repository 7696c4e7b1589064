"""Reads a policy file in format 1, which is TOML whose keys are the options of the Python classes."""

import difflib
import functools
import inspect
import json
import os
import tomllib
import warnings
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from governor_core import inbound
from governor_core.context.settings import Cap, ContextBudget, ImageTool
from governor_core.errors import GovernorWarning, PolicyError
from governor_core.inbound import Pipeline, Profile
from governor_core.policy import toml_limits
from governor_core.policy.effects import Effect, Poll, Read, Running, Write
from governor_core.policy.files import file_tools
from governor_core.policy.hints import reads_by_server
from governor_core.policy.loop_settings import Loops
from governor_core.policy.resilience import Breaker, Retry
from governor_core.prompt_cache.settings import PromptCache
from governor_core.read_ahead.settings import ReadAhead
from governor_core.replay.settings import NearMatch, Replay
from governor_core.spend.prices import Price
from governor_core.spend.settings import SpendLimit
from governor_core.stores.urls import store_from
from governor_core.telemetry.recording.settings import Recording

FORMAT = 1

Key: TypeAlias = tuple[str, ...]
Reader: TypeAlias = Callable[[Key, Any], Any]

_MAX_BYTES = 16 * 1024 * 1024
_MAX_QUOTED = 1000
_EFFECTS: dict[str, Callable[..., Effect]] = {"read": Read, "poll": Poll, "write": Write}
_FUNCTION_OPTIONS = frozenset(
    "clock is_error is_mistake etag batch mask hooks choose on_answer classifier redact normalise".split()
)


class _InvalidKey(Exception):
    """An error at one key of the file. `read` adds the path and raises it as `PolicyError`."""

    def __init__(self, key: Key, problem: str) -> None:
        key, problem = tuple(part[:_MAX_QUOTED] for part in key), problem[:_MAX_QUOTED]
        parts = [part if part.isidentifier() else ascii(part).replace("'", '"') for part in key]
        super().__init__(f"{'.'.join(parts)}: {problem}" if parts else problem)


def read(
    path: str | os.PathLike[str],
    governor: Callable[..., Any],
    overridden: Collection[str],
    edit: Callable[[dict[str, Any]], None] = lambda table: None,
) -> dict[str, Any]:
    """Returns the file's options as keyword arguments for `governor`. Raises `OSError` or `PolicyError`.

    `edit` may change the file's table first, for a caller that has other defaults.
    """
    try:
        table = _parse_toml(Path(path).expanduser())
        if not table:  # a failed copy can leave an empty file, and once-only writes would then repeat
            warnings.warn(
                f"{os.fspath(path)} sets nothing, so it declares no tool.", GovernorWarning, stacklevel=3
            )
        version = table.pop("format", FORMAT)
        if type(version) is not int or version != FORMAT:
            raise _InvalidKey(
                ("format",), f"this toolgovernor reads format {FORMAT}, and the file has {version!r}"
            )
        edit(table)
        nested = {
            "tools": _for_each_value(_declaration),
            "replay": _replay,
            "read_ahead": _reader_for(ReadAhead),
            "inbound": _pipeline,
            "context": _context,
            "limits": _limits,
            "loops": _loops,
            "prices": _for_each_value(_reader_for(Price)),
            "prompt_cache": _reader_for(PromptCache),
            "recording": _recording,
            "files": _file_tools,
            "trust_read_only_hint": _trusted_servers,
        }
        found = _options((), table, [*_parameters(governor), "files"], nested)
        if "files" in found:
            found["tools"] = {**found.pop("files"), **found.get("tools", {})}
        # Each option is validated alone, so that the error can name it. This opens no store.
        for name in found.keys() - {"store", "tools", *nested}:
            _construct((name,), governor, {name: found[name]}).close()
        if "store" in found and "store" not in overridden:
            found["store"] = _construct(("store",), functools.partial(store_from, found["store"]), {})
        return found
    except _InvalidKey as wrong:
        raise PolicyError(f"{os.fspath(path)}: {wrong}") from None


def _parse_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise _InvalidKey((), f"it is larger than {_MAX_BYTES >> 20} MiB")
    try:
        text = data.decode(json.detect_encoding(data))
        if problem := toml_limits.exceeded(text):
            raise _InvalidKey((), problem)
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _InvalidKey((), f"line {line} is not UTF-8; save the file as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _InvalidKey((), f"it is not valid TOML: {error}") from None


def _options(key: Key, given: object, known: Collection[str], nested: Mapping[str, Reader]) -> dict[str, Any]:
    """Checks a table's keys against `known`, and converts the values that have a reader in `nested`."""
    found = {}
    for name, value in _table(key, given).items():
        if name not in known:
            raise _InvalidKey(
                (*key, name), f"there is no such key.{_suggestion(name, set(known) - _FUNCTION_OPTIONS)}"
            )
        if name in _FUNCTION_OPTIONS:
            raise _InvalidKey((*key, name), "it takes a function, so give it in Python")
        found[name] = nested[name]((*key, name), value) if name in nested else value
    return found


def _reader_for(make: Callable[..., Any], **nested: Reader) -> Reader:
    """Returns a reader that calls `make` with a table's keys as its options."""
    return lambda key, given: _construct(key, make, _options(key, given, _parameters(make), nested))


def _construct(key: Key, make: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    """Calls `make`, and reports any error in its options at `key`."""
    try:
        return make(**given)
    except (TypeError, ValueError, OverflowError, RecursionError, FileNotFoundError) as error:
        raise _InvalidKey(key, str(error)) from None


def _for_each_value(reader: Reader) -> Reader:
    """Returns a reader that applies `reader` to every value of a table."""
    return lambda key, given: {
        name: reader((*key, name), value) for name, value in _table(key, given).items()
    }


def _declaration(key: Key, given: object) -> Effect | None:
    """Reads one tool's table. Returns None for an empty one, which leaves the tool undeclared."""
    rest = dict(_table(key, given))
    if not rest:
        return None
    if "effect" not in rest:
        misspelt = difflib.get_close_matches("effect", rest, n=1)
        problem = "there is no such key. Did you mean 'effect'?" if misspelt else "it needs effect"
        raise _InvalidKey((*key, *misspelt), problem + ' = "read", "poll" or "write"' * (not misspelt))
    effect = rest.pop("effect")
    if not isinstance(effect, str) or effect not in _EFFECTS:
        problem = f"it must be 'read', 'poll' or 'write'; got {effect!r}.{_suggestion(str(effect), _EFFECTS)}"
        raise _InvalidKey((*key, "effect"), problem)
    kind, nested = _EFFECTS[effect], {"retry": _reader_for(Retry), "breaker": _reader_for(Breaker)}
    declared: Effect = _construct(
        key, kind, _options(key, rest, [*_parameters(kind), *Running.__annotations__], nested)
    )
    return declared


def _file_tools(key: Key, given: object) -> Any:
    found = _options(key, given, _parameters(file_tools), {})
    if "root" not in found:
        raise _InvalidKey(key, 'it needs root = "the folder that the tools work in"')
    return _construct(key, file_tools, found)


def _trusted_servers(key: Key, given: object) -> object:
    """Reads `trust_read_only_hint`. As a table, it gives the options of a `Read` for each server."""
    if isinstance(given, dict):
        given = _for_each_value(lambda key, read: _declaration(key, {"effect": "read", **_table(key, read)}))(
            key, given
        )
    _construct(key, reads_by_server, {"trusted": given})
    return given


def _near_match(*, model: str | None = None, **options: Any) -> NearMatch:
    if model is None:
        return NearMatch(**options)
    from governor_core.embedding import MiniLM

    return NearMatch(MiniLM(model), **options)


def _near(key: Key, given: object) -> Any:
    return _construct(key, _near_match, _options(key, given, ("model", "threshold"), {}))


def _image_tool(key: Key, given: object) -> Any:
    return given if isinstance(given, str) else _reader_for(ImageTool)(key, given)


def _limits(key: Key, given: object) -> list[SpendLimit]:
    if not isinstance(given, list):
        raise _InvalidKey(key, "it must be a list of tables, each under the heading [[limits]]")
    return [_reader_for(SpendLimit)((*key, str(number)), each) for number, each in enumerate(given, 1)]


def _loops(key: Key, given: object) -> Any:
    """Reads `loops`. TOML has no None, so `stop_at = false` stands for it."""
    if isinstance(given, bool):
        return given
    if not isinstance(given, dict):
        raise _InvalidKey(key, f"it must be true, false or a table such as {{ stop_at = 8 }}; got {given!r}")
    return _reader_for(Loops, stop_at=_none_if_false, stop_similar_at=_none_if_false)(key, given)


def _none_if_false(key: Key, given: object) -> object:
    return None if given is False else given


def _recording(key: Key, given: object) -> Any:
    return _reader_for(Recording)(key, {"path": given} if isinstance(given, str) else given)


def _pipeline(key: Key, given: object) -> Pipeline:
    """Reads `[inbound]`, where each default step has a table of options, or `false` to remove it."""
    pipeline = Pipeline.default()
    for name, value in _options(key, given, pipeline.names, {}).items():
        if value is False:
            pipeline.remove(name)
        elif value is not True:
            step = _reader_for(getattr(inbound, name), profiles=_for_each_value(_reader_for(Profile)))
            pipeline.replace(name, step((*key, name), value))
    return pipeline


_replay = _reader_for(Replay, near=_near)
_context = _reader_for(
    ContextBudget, image_tools=_for_each_value(_image_tool), caps=_for_each_value(_reader_for(Cap))
)


def _table(key: Key, given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _InvalidKey(key, f"it must be a table, such as {{}} or one with a heading; got {given!r}")
    return given


@functools.lru_cache(maxsize=64)
def _parameters(make: Callable[..., Any]) -> tuple[str, ...]:
    parameters = inspect.signature(make).parameters.values()
    return tuple(each.name for each in parameters if each.kind is not each.VAR_KEYWORD)


def _suggestion(name: str, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(name[:_MAX_QUOTED].lower(), sorted(known), n=1, cutoff=0)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
