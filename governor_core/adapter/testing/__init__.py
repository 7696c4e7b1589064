"""The conformance suite for adapters, and the scripted model server that it uses. It needs pytest."""

import pytest

# Must come before the scenarios are imported, so that a failed assertion shows the values that it compared.
pytest.register_assert_rewrite(f"{__name__}.scenarios")

from governor_core.adapter.testing.model.script import Call, Say, View, call, forever  # noqa: E402
from governor_core.adapter.testing.model.server import Endpoint, ScriptedServer  # noqa: E402
from governor_core.adapter.testing.suite import AdapterSuite  # noqa: E402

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
