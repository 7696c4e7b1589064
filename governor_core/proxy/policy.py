"""Makes the proxy's governor. A host's own edits bypass the proxy, so a read has no default `ttl` here."""

import warnings
from typing import Any

from governor_core.api import policy_file
from governor_core.api.governor import Governor
from governor_core.errors import GovernorWarning
from governor_core.proxy.wire import member

_HINTS = "trust_read_only_hint"
_MAX_NAMED = 5


def governor_from(path: str | None) -> Governor:
    """Raises `OSError`, `PolicyError` or `StoreError`."""
    if path is None:
        return Governor()
    options = policy_file.read(path, Governor, (), edit=_without_default_ttl)
    return Governor({name: each for name, each in options.pop("tools", {}).items() if each}, **options)


def _without_default_ttl(table: dict[str, Any]) -> None:
    trusted = table.get(_HINTS)
    names = ["*"] if trusted is True else [trusted] if isinstance(trusted, str) else trusted
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        table[_HINTS] = {name: {} for name in names}
    reads = {
        **{
            f"tools.{name}": each
            for name, each in member(table, "tools").items()
            if member(each).get("effect") == "read"
        },
        **{
            f"{_HINTS}.{name}": each for name, each in member(table, _HINTS).items() if isinstance(each, dict)
        },
    }
    unstated = [key for key, read in reads.items() if not read.keys() & {"ttl", "etag"}]
    for key in unstated:
        reads[key]["ttl"] = 0
    if unstated:
        named = ", ".join(unstated[:_MAX_NAMED]) + (" and others" if unstated[_MAX_NAMED:] else "")
        warnings.warn(
            f"No ttl is set for {named}, so equal calls merge but no result is stored: a host can change "
            "things without passing this proxy. Set ttl to the seconds for which an old result will do.",
            GovernorWarning,
            stacklevel=2,
        )
