"""Builds a tool's health key, `backend:server:name`, and resolves its shorter forms."""

from collections.abc import Collection, Iterable

from governor_core.policy.effects import Effect
from governor_core.policy.tool import Tool

_MAX_PART = 200


def key_of(tool: Tool, policy: Effect | None) -> str:
    backend = (policy and policy.backend) or ("mcp" if tool.server is not None else "python")
    server = (policy and policy.server) or tool.server or "default"
    return f"{backend}:{_clean(server).replace(':', '_')}:{_clean(tool.name)}"


def parts_of(key: str) -> list[str]:
    return key.split(":", 2)


def short_forms(key: str) -> tuple[str, str, str]:
    """Returns the three names that may refer to a key: all of it, `server:name` and `name`."""
    _, server, name = parts_of(key)
    return key, f"{server}:{name}", name


def completed(name: str) -> str:
    """Builds a full key from a partial one, using the default backend and server."""
    parts = _clean(name).split(":", 2)
    return ":".join([*["python", "default"][: 3 - len(parts)], *parts])


def only(name: str, candidates: Collection[str]) -> str | None:
    """Returns the one key that a name refers to, or None. Raises `LookupError` if it is ambiguous."""
    if name in candidates:
        return name
    if len(candidates) > 1:
        raise LookupError(f"{name!r} could be any of {_listed(candidates)}; give more of its key")
    return next(iter(candidates), None)


def _listed(keys: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(keys)))


def _clean(part: str) -> str:
    return part[:_MAX_PART].encode(errors="replace").decode()
