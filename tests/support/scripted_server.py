"""The scripted model server that ships with the adapter suite, under one short import."""

from governor_core.adapter.testing import Call, Say, ScriptedServer, call, forever
from governor_core.adapter.testing.model.script import NO_ENDING

__all__ = ["NO_ENDING", "Call", "Say", "ScriptedServer", "call", "forever"]
