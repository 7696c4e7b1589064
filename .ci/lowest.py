"""Prints requirements: each declared dependency at its lowest version, and the test tools at any."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
# The test tools and some of the frameworks need these above our floors, which installs.py tries.
FOR_TEST_TOOLS = {
    "cachetools": "6.0",
    "jsonschema": "4.20",
    "openai": "3.67",
    "opentelemetry-api": "1.45.2",
    "pydantic": "2.12.2",
    "rich": "14.2",
}


def floors():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for group in project["optional-dependencies"].values() for each in group]
    matches = (re.match(r"([\w-]+)>=([\d.]+)", each) for each in sorted({*project["dependencies"], *extras}))
    return dict(match.groups() for match in matches if match)


def pinned(versions):
    return "\n".join(f"{name}=={version}" for name, version in versions.items())


if __name__ == "__main__":
    print(pinned(floors() | FOR_TEST_TOOLS))
    for pins in sorted(ROOT.glob("requirements/*.txt")):
        print(*re.findall(r"(?m)^([\w\[\]-]+)==", pins.read_text()), sep="\n")
