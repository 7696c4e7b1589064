"""What is public is documented, and stays."""

import importlib
import inspect
import runpy
import shutil
import subprocess
import sys
import typing
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
API = runpy.run_path(ROOT / ".ci/public_api.py")


@pytest.mark.parametrize("name", [*API["MODULES"], "governor_adapters"])
def test_every_public_name_has_a_docstring(name):
    module = importlib.import_module(name)
    for each in module.__all__:
        exported = getattr(module, each)
        if typing.get_origin(exported):  # a type alias cannot have one
            continue
        assert exported.__doc__ and not exported.__doc__.startswith(f"{each}("), each
        for kind in exported.__mro__ if inspect.isclass(exported) else ():
            for member, value in vars(kind).items() if kind.__module__.startswith("governor_") else ():
                is_code = inspect.isfunction(value) or isinstance(value, property | classmethod)
                if is_code and not member.startswith(("_", "test_")) and not hasattr(exported, "lookup"):
                    assert inspect.getdoc(getattr(exported, member)), f"{each}.{member}"


def test_the_comparison_of_apis_sees_a_break_and_no_inner_change(tmp_path):
    for name in ("governor_core", "adapters"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file, old, new in (
        ("engine/engine.py", "def try_hit", "def other"),
        ("policy/effects.py", "ttl: Duration", "life: Duration"),
        ("adapter/run.py", "def end_early", "def other"),
    ):
        path = tmp_path / "governor_core" / file
        path.write_text(path.read_text().replace(old, new))
    shutil.rmtree(tmp_path / "adapters/governor_adapters/fastmcp")
    found = API["breakages"](ROOT, tmp_path)
    assert len(found) == 3 and all("removed" in each for each in found)
    assert all(name in each for name, each in zip(("ttl", "end_early", "fastmcp"), found, strict=True))


def test_a_plain_governor_imports_no_capability_that_is_off():
    code = "import sys, governor_core as g; g.Governor().session().call('a', {}, dict); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    optional = ("inbound", "replay", "read_ahead", "context", "selection", "insight")
    ours = {f"governor_core.{name}" for name in optional}
    assert "governor_core.engine.engine" in imported and not imported & {
        *ours,
        "asyncio",
        "numpy",
        "tenacity",
        "sqlite3",
    }
