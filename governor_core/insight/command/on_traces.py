"""The commands that read traces."""

import contextlib
import importlib.util
import io
import json
import os
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from governor_core import insight
from governor_core.insight import text_report
from governor_core.insight.command import on_servers
from governor_core.insight.command.on_stores import UsageError, is_database, opened
from governor_core.insight.traces.reader import Progress
from governor_core.telemetry.display.table import printable


def simulate(options: Namespace) -> int:
    """Runs `governor simulate`, and returns its exit code."""
    _check_page(options.html, *options.traces, options.policy)
    # Stale hits are spooled, because they may not fit in memory and the totals are printed first.
    with tempfile.SpooledTemporaryFile(1 << 20, "w+") as stale:

        def keep(hit: insight.StaleHit) -> None:
            stale.write(f"{',' if stale.tell() else ''}\n    {hit.to_json()}")

        with _progress(options.traces) as progress:
            found = insight.simulate(
                options.traces, options.policy, on_stale=keep if options.json else None, progress=progress
            )
        if options.html:
            Path(options.html).write_text(found.to_html(), encoding="utf-8")
        if options.json:
            sys.stdout.write(json.dumps({**found.to_dict(), "stale_hits": []}, indent=2).removesuffix("]\n}"))
            stale.seek(0)
            shutil.copyfileobj(stale, sys.stdout)
            print("]\n}")
        elif options.html:
            print(f"Wrote {printable(options.html)}.")
        else:
            text_report.show(found._overview(), sys.stdout)
    return int(options.fail_on_stale and found.stale > 0)


def advise(options: Namespace) -> None:
    if options.server is not None:
        if options.tools is not None:
            raise UsageError("give tool definitions with --tools or a server's command, not both")
        options.tools = {"tools": on_servers.tools_of(options.server)}
    if not options.traces and options.tools is None:
        raise UsageError("give a trace, or tool definitions with --tools, or a server's command after --")
    accept = [name.strip() for names in options.accept for name in names.split(",") if name.strip()]
    with _progress(options.traces) as progress:
        advice = insight.advise(
            options.traces,
            tools=options.tools,
            accept=accept,
            share=options.share,
            progress=progress,
            for_proxy=options.server is not None,
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # TOML is UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(advice)


def report(options: Namespace) -> None:
    if (
        len(options.traces) == 1
        and options.store is None
        and ("://" in options.traces[0] or is_database(options.traces[0]))
    ):
        options.store = options.traces.pop()
    _check_page(options.html, *options.traces, options.policy, options.store)
    if options.traces and (options.store or options.namespace):
        raise UsageError("report on traces or on a store, not on both")
    if options.traces:
        with _progress(options.traces) as progress:
            found = insight.report(options.traces, options.policy, session=options.session, progress=progress)
    elif options.session is not None:
        raise UsageError("--session needs a trace, as a store keeps no calls")
    elif options.store is None and options.policy is None:
        raise UsageError("give a trace, or a store")
    else:
        with opened(options) as governor:
            found = insight.report(governor)
    if options.html:
        Path(options.html).write_text(found.to_html(), encoding="utf-8")
    if options.json:
        print(json.dumps(found.to_dict(), indent=2))
    elif options.html:
        print(f"Wrote {printable(options.html)}.")
    else:
        text_report.show(found._overview(), sys.stdout)


def _check_page(page: str | None, *sources: str | None) -> None:
    if page and any(_is_same_file(page, each) for each in sources):
        raise UsageError("--html would overwrite a file that the report reads")


def _is_same_file(path: str, other: str | None) -> bool:
    other = (other or "").removeprefix("sqlite:///")
    return os.path.isfile(path) and os.path.isfile(other) and os.path.samefile(path, other)


@contextlib.contextmanager
def _progress(paths: list[str]) -> Iterator[Progress | None]:
    """Shows a progress bar, if standard error is a terminal and rich is installed."""
    if not sys.stderr.isatty() or importlib.util.find_spec("rich") is None:
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    total = sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None
    with Bar(
        console=Console(stderr=True), transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=total)
        yield lambda size: bar.advance(task, size)
