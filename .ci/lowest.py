"""Prints requirements: each declared dependency at its lowest version, and the test tools at any."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
extras = [each for group in project["optional-dependencies"].values() for each in group]
for declared in sorted({*project["dependencies"], *extras}):
    if lowest := re.match(r"([\w-]+)>=([\d.]+)", declared):
        print(f"{lowest[1]}=={lowest[2]}")
for pins in sorted(ROOT.glob("requirements/*.txt")):
    print(*re.findall(r"(?m)^([\w\[\]-]+)==", pins.read_text()), sep="\n")
