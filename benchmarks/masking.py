"""Pastes each source file of Python's standard library into a message, and counts those that change."""

import argparse
import sys
import sysconfig
from pathlib import Path

from governor_core import Governor
from governor_core.inbound import Pipeline, io_guardrail


def sources(folder):
    for path in sorted(folder.rglob("*.py")):
        name = path.relative_to(folder)
        if not {"site-packages", "dist-packages"} & set(name.parts):
            yield name, path.read_text(encoding="utf-8", errors="replace")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(sysconfig.get_path("stdlib")))
    parser.add_argument("--show", action="store_true", help="print each line that a mask is in")
    options = parser.parse_args(arguments)
    files = changed = 0
    with Governor(inbound=Pipeline([io_guardrail(max_length=sys.maxsize)])) as gov:
        for name, text in sources(options.folder):
            masked = gov.session().admit(text).text
            files, changed = files + 1, changed + (masked != text)
            if options.show and masked != text:
                lines = set(text.splitlines())
                print(name, *(line.strip() for line in masked.splitlines() if line not in lines), sep="\n  ")
    if not files:
        parser.error(f"{options.folder} holds no Python source")
    print(f"Python {sys.version.split()[0]}: {changed} of {files} files changed, {changed / files:.2%}")
    return changed, files


if __name__ == "__main__":
    main()
