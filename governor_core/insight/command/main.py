"""Parses the command line, and turns errors into messages and exit codes."""

import argparse
import importlib.metadata
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from governor_core.errors import GovernorWarning, StoreError
from governor_core.insight.command import on_servers, on_stores, on_traces
from governor_core.insight.command.on_stores import UsageError
from governor_core.keys.digests import SHARES
from governor_core.telemetry.display.table import printable

_TRACE = "a recording, episodes, a message log or a tracing export, plain or gzipped; - is standard input"
_EXITS = "Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted."


class _Parser(argparse.ArgumentParser):
    """An argument parser that escapes control characters in its error messages."""

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the `governor` command, and returns its exit code."""
    words, server = on_servers.split_off_server(sys.argv[1:] if argv is None else argv)
    options = _parser().parse_args(words, argparse.Namespace(server=server))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", GovernorWarning)
            warnings.showwarning = lambda message, *_, **__: _print_message("warning", message)
            code: int = options.run(options) or 0
        sys.stdout.flush()
        return code
    except UsageError as usage_error:
        options.parser.error(str(usage_error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as from `| head`; Python's own flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        _print_message("error", f"{error.filename}: {error.strerror}" if error.filename else error)
    except (ValueError, LookupError, StoreError, ImportError) as error:
        _print_message("error", error)
    return 1


def _print_message(kind: str, message: object) -> None:
    print(f"governor: {kind}: {printable(str(message))}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="governor",
        description="Checks policies on traces, manages a store, and governs an MCP server.",
        epilog=_EXITS,
    )
    parser.add_argument(
        "--version", action="version", version=f"governor {importlib.metadata.version('toolgovernor')}"
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], Any], summary: str, *, has_json: bool = False) -> Any:
        each = commands.add_parser(run.__name__, help=summary, description=summary, epilog=_EXITS)
        each.set_defaults(run=run, parser=each)
        if has_json:
            each.add_argument("--json", action="store_true", help="print JSON")
        return each

    def on_store(each: Any, policy: str = "take the store and the namespace from this policy file") -> Any:
        each.add_argument("--store", metavar="URL", help="sqlite:///FILE or redis://HOST:PORT/DB")
        each.add_argument("--namespace", help="the governor's namespace, if it is not 'default'")
        each.add_argument("--policy", metavar="FILE", help=policy)
        return each

    each = command(on_traces.simulate, "show a policy's savings and stale hits on traces", has_json=True)
    each.add_argument("traces", nargs="+", metavar="TRACE", help=_TRACE)
    each.add_argument("--policy", metavar="FILE", help="the policy file; without one, no tool is declared")
    each.add_argument("--fail-on-stale", action="store_true", help="exit with 1 if a hit is stale")
    each.add_argument("--html", metavar="FILE", help="write one self-contained page")

    each = command(on_traces.advise, "print a policy file for traces, tool definitions or both")
    each.epilog = f"End with -- COMMAND... to take the definitions from a stdio MCP server. {_EXITS}"
    each.add_argument("traces", nargs="*", metavar="TRACE", help=_TRACE)
    each.add_argument(
        "--tools",
        action="append",
        metavar="FILE",
        help="tool definitions, as JSON for OpenAI or Anthropic or from MCP's tools/list; may be repeated",
    )
    each.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="NAMES",
        help="the reads to accept: names or globs, separated by commas; may be repeated",
    )
    each.add_argument(
        "--share",
        choices=SHARES,
        default="session",
        help="how widely an accepted read may be shared, where the traces support it; by default session",
    )

    each = command(on_traces.report, "report on traces, or on a store", has_json=True)
    each.add_argument("traces", nargs="*", metavar="SOURCE", help=f"a store's URL or file, or {_TRACE}")
    on_store(each, "with traces, the policy to play them through; otherwise, it names the store")
    each.add_argument(
        "--session", metavar="ID", help="the session whose timeline is shown; by default the first"
    )
    each.add_argument("--html", metavar="FILE", help="write one self-contained page")

    each = command(on_servers.mcp, "govern the tool calls of a stdio MCP server, as a proxy before it")
    each.usage = "%(prog)s [--policy FILE] [--user NAME] [--max-line MIB] -- COMMAND..."
    each.add_argument("misplaced", nargs="*", metavar="COMMAND", help="the server's command line, after --")
    each.add_argument("--policy", metavar="FILE", help="the policy file; without one, nothing is cached")
    each.add_argument(
        "--user", metavar="NAME", help="whose calls they are; by default this account on this host"
    )
    each.add_argument(
        "--max-line",
        type=int,
        default=on_servers.MAX_LINE_MIB,
        metavar="MIB",
        help="the longest message; by default %(default)s",
    )

    each = on_store(command(on_stores.invalidate, "invalidate results after a change outside the agent"))
    each.add_argument("resources", nargs="*", metavar="RESOURCE", help="such as order:7")
    each.add_argument("--tool", metavar="NAME", help="every call of this tool")
    each.add_argument("--arguments", metavar="JSON", help="only its call with these arguments")

    on_store(command(on_stores.clear, "drop every cached result and answer; once-only records stay"))
    on_store(command(on_stores.attempts, "list the once-only writes that are unsettled", has_json=True))

    each = on_store(command(on_stores.settle, "record whether a once-only write took effect"))
    each.add_argument("attempt", metavar="ATTEMPT", help="its id, from `governor attempts`")
    verdict = each.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--applied", action="store_true", help="it took effect; repeats are already done")
    verdict.add_argument("--not-applied", action="store_true", help="it did not; the next repeat runs")
    each.add_argument(
        "--result", metavar="VALUE", help="with --applied, what repeats get: JSON, or else text"
    )

    each = on_store(command(on_stores.release, "let a once-only write that took effect be made again"))
    each.add_argument("attempt", metavar="ATTEMPT", help="its id, from its outcome or its event")
    return parser
