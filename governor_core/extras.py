"""Turns a missing package into an error that says what to install."""

import importlib.util


def require(package: str, extra: str, needed_by: str) -> None:
    try:
        found = importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:  # the parent of a dotted name
        found = False
    if not found:
        raise ImportError(f"{needed_by} needs {package}; install toolgovernor with its '{extra}' extra")
