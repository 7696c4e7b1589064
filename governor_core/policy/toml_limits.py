"""Rejects TOML that would take `tomllib` too much time or memory, before it is parsed."""

import re

MAX_LINES = 1_000_000
MAX_ITEMS = 500_000
MAX_KEY_PARTS = 16  # tomllib's time and memory grow with the square of this
MAX_WORD = 1000

# A closing quote is optional, so that an unclosed string is scanned only once.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|""?(?!"))*+"{0,5}'
    r"|'''.*?(?:'{3,5}|\Z)"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"\.(?:[\w \t-]*+\.){{{MAX_KEY_PARTS - 1}}}")
_LONG_WORD = re.compile(rf"(?<![\w-])[\w-]{{{MAX_WORD + 1}}}")


def exceeded(text: str) -> str | None:
    """Describes the first limit that the text exceeds, or returns None."""
    if text.count("\n") > MAX_LINES:
        return f"it has more than {MAX_LINES:,} lines"
    syntax, strings = _STRING_OR_COMMENT.subn(lambda found: "\n" * found[0].count("\n"), text, MAX_LINES)
    # Braces and backslashes are costly inside strings too, as placeholders and escapes.
    items = sum(map(syntax.count, ".=[,")) + sum(map(text.count, "{\\"))
    if items > MAX_ITEMS or strings == MAX_LINES:
        return f"it has more than {MAX_ITEMS:,} keys, values and tables"
    for pattern, problem in (
        (_DEEP_KEY, f"a key of more than {MAX_KEY_PARTS} dotted parts"),
        (_LONG_WORD, f"a number or an unquoted key of more than {MAX_WORD:,} characters"),
    ):
        if found := pattern.search(syntax):
            line = syntax.count("\n", 0, found.start()) + 1
            return f"line {line} has {problem}"
    return None
