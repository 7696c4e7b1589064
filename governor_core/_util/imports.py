"""Imports that wait until they are needed, and errors that say what to install."""

import importlib.util
from typing import Any

from governor_core._util import forks


def load(name: str) -> Any:
    """Imports a module at its first use, so that a fork cannot inherit the import half done."""
    with forks.importing:
        return importlib.import_module(name)


def require(package: str, extra: str, needed_by: str) -> None:
    try:
        found = importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:  # the parent of a dotted name
        found = False
    if not found:
        raise ImportError(f"{needed_by} needs {package}; install toolgovernor with its '{extra}' extra")


class Deferred:
    """Stands in a module's globals for another that is slow to import, and gives way to it at first use."""

    def __init__(self, name: str, home: dict[str, object]) -> None:
        self._name, self._home = name, home

    def __getattr__(self, attribute: str) -> object:
        module = self._home[self._name] = importlib.import_module(self._name)
        return getattr(module, attribute)
