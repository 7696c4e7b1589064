"""The commands that tend a store."""

import contextlib
import dataclasses
import json
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from governor_core import stores
from governor_core.api import policy_file
from governor_core.api.governor import Governor
from governor_core.errors import GovernorWarning, StoreError
from governor_core.insight.reporting import attempts_table
from governor_core.outcome import NOTHING
from governor_core.quality import totals
from governor_core.stores.urls import store_from
from governor_core.telemetry.display import terminal

_SQLITE = b"SQLite format 3\0"


class Misuse(Exception):
    """The command line is wrong."""


def invalidate(options: Namespace) -> None:
    if not options.tool and (options.arguments is not None or not options.resources):
        raise Misuse("name a RESOURCE or a --tool; --arguments goes with --tool")
    try:
        arguments = None if options.arguments is None else {**json.loads(options.arguments)}
    except (ValueError, TypeError):
        raise Misuse('--arguments must be a JSON object, such as \'{"order_id": "7"}\'') from None
    if arguments is not None and options.policy is None:
        raise Misuse("--arguments needs --policy, which says what the tool's key leaves out")
    with opened(options) as governor:
        governor.invalidate(options.resources, tool=options.tool, arguments=arguments)
    print(f"Invalidated, in the namespace {governor._engine.services.config.namespace!a}.")


def clear(options: Namespace) -> None:
    with opened(options) as governor:
        governor.clear()
    print(f"Cleared the namespace {governor._engine.services.config.namespace!a}.")


def attempts(options: Namespace) -> None:
    with opened(options) as governor:
        found = governor.unsettled()
    if options.json:
        print(json.dumps(list(map(dataclasses.asdict, found)), indent=2))
    else:
        terminal.show([attempts_table(found)], sys.stdout)


def settle(options: Namespace) -> None:
    result = NOTHING if options.result is None else options.result
    if result is not NOTHING and not options.applied:
        raise Misuse("--result goes with --applied")
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        result = json.loads(result)
    with opened(options) as governor:
        governor.settle(options.attempt, applied=options.applied, result=result)
    print(f"Settled as {'applied' if options.applied else 'not applied'}.")


def release(options: Namespace) -> None:
    with opened(options) as governor:
        governor.release(options.attempt)
    print("Released. The next equal call will run.")


def is_database(path: str) -> bool:
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


@contextlib.contextmanager
def opened(options: Namespace) -> Iterator[Governor]:
    """Raises `StoreError` unless the store has heard all, where an application would carry on."""
    given = {} if options.policy is None else policy_file.read(options.policy, Governor, ["store"])
    url = options.store or given.get("store")
    if not isinstance(url, str):
        raise Misuse("give --store, or a --policy that names one")
    store = store_from(f"sqlite:///{url}" if "://" not in url and Path(url).is_file() else url)
    if not store.shared:
        raise ValueError("a memory store lives within its process, so no command can reach it")
    if isinstance(store, stores.SQLiteStore) and not is_database(str(store.path)):  # it would be replaced
        raise ValueError(f"{store.path}: there is no such store, or this file is not one")
    declared = {name: each for name, each in given.get("tools", {}).items() if each is not None}
    namespace = options.namespace or given.get("namespace", "default")
    with Governor(declared, store=store, namespace=namespace) as governor:
        client = governor._engine.services.client
        client.look(None, (), "")
        if totals.read(store)[1] is None:
            warnings.warn(
                f"the store has counted no call in the namespace {namespace!a}; is --namespace right?",
                GovernorWarning,
                stacklevel=1,
            )
        yield governor
        if client.is_behind:
            raise StoreError("the store is failing, and may not have heard; run the command again")
