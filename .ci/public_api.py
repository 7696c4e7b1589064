"""Fails if the public API breaks a program that was written against the last release.

A release is a commit that changes `.ci/release`. The last two are compared, as the last may be this one.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import griffe

ROOT = Path(__file__).parent.parent
# Their `__all__` is the public API. Each is compared from the first release that has it.
MODULES = [
    "governor_core",
    *(
        f"governor_core.{name}"
        for name in ("embedding", "health", "inbound", "insight", "stores", "transcript")
    ),
    "governor_core.stores.testing",
    "governor_core.adapter",
    "governor_core.adapter.mcp",
    "governor_core.adapter.testing",
    *(
        f"governor_adapters.{name}"
        for name in ("fastmcp", "langchain", "llamaindex", "openai", "openai_agents", "pydantic_ai")
    ),
]


def load(root):
    loader = griffe.GriffeLoader(search_paths=[root, root / "adapters"], allow_inspection=False)
    for package in ("governor_core", "governor_adapters"):
        loader.load(package, try_relative_path=False)
    loader.resolve_aliases(implicit=False, external=False)
    # They check what `**running` is given, but griffe would let it stand for any keyword that was removed.
    for name in ("Read", "Poll", "Write"):
        del (
            loader.modules_collection[f"governor_core.{name}"]
            .target.members["__init__"]
            .parameters["running"]
        )
    return loader.modules_collection


def has(root, name):
    paths = (folder.joinpath(*name.split(".")) for folder in (root, root / "adapters"))
    return any(path.with_suffix(".py").exists() or (path / "__init__.py").exists() for path in paths)


def breakages(released, now):
    old, new = load(released), load(now)
    found = []
    for name in (each for each in MODULES if has(released, each)):
        if not has(now, name):
            found.append(f"{name}: the module was removed")
            continue
        for module in old[name].modules.values():
            module.public = False
        for each in griffe.find_breaking_changes(old[name], new[name]):
            # How an object sets its attributes is no part of its API.
            if (
                each.kind is not griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE
                or "instance-attribute" not in each.obj.labels
            ):
                found.append(each.explain())
    return found


def main():
    log = ["git", "log", "-2", "--format=%H", "--", ".ci/release"]
    releases = subprocess.run(log, cwd=ROOT, capture_output=True, text=True).stdout.split()
    found = []
    for commit in releases:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "archive", "-o", f"{folder}/tree.tar", commit], cwd=ROOT, check=True)
            with tarfile.open(f"{folder}/tree.tar") as archive:
                archive.extractall(folder, filter="data")
            found += breakages(Path(folder), ROOT)
    print("\n".join(found) or f"The public API holds. Releases compared: {len(releases)}.")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
