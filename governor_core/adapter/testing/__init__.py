"""The conformance suite for adapters, which needs pytest, and the scripted model server that it uses."""

from typing import TYPE_CHECKING

from governor_core.adapter.testing.model.script import Call, Say, View, call, forever
from governor_core.adapter.testing.model.server import Endpoint, ScriptedServer

if TYPE_CHECKING:
    from governor_core.adapter.testing.suite import AdapterSuite

__all__ = [
    "AdapterSuite",
    "Call",
    "Endpoint",
    "Say",
    "ScriptedServer",
    "View",
    "call",
    "forever",
]


def __getattr__(name: str) -> object:
    if name != "AdapterSuite":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import pytest

    # Must come before the scenarios are imported, so that a failed assertion shows what it compared.
    pytest.register_assert_rewrite(f"{__name__}.scenarios")
    from governor_core.adapter.testing.suite import AdapterSuite

    return AdapterSuite
