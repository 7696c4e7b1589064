# ruff: noqa: RUF001
"""Finds what is surely a secret in a message. Each pattern takes time linear in the text's length.

A mask changes what the user said, so this test is narrow. The wide one, for logs, is in `_util/redact.py`.
"""

import base64
import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]

# Keys that their issuer marks. The patterns are ASCII, so a key may touch a character of another script.
_ISSUED = (
    r"(?:[sr]k[-_]|gsk_|hf_|xai-|pplx-|r8_|tvly-|whsec_|lsv2_|nvapi-|sbp_|lin_api_|ntn_|dckr_pat_|GOCSPX-)"
    r"[\w-]{16,500}+",
    r"(?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|xox[a-z]-|xapp-|AIza|ATATT|sq0(?:atp|csp)-)[\w-]{12,500}+",
    r"(?:npm_|shp(?:at|ss|ca|pa)_|do[opr]_v1_|dapi)[A-Za-z0-9]{30,100}+",
    r"pypi-Ag[\w-]{30,1000}+",
    r"(?:ya29|hv[sb])\.[\w-]{20,2000}+",
    r"SG\.[\w-]{16,32}+\.[\w-]{32,64}+",  # SendGrid
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    r"\d{6,12}+:(?:A[\w-]{30,40}+|[\w-]{35}(?![\w-]))",  # Telegram
    r"[MNO][\w-]{23,27}+\.[\w-]{6}\.[\w-]{27,40}+",  # Discord
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",  # JWT
)
_KEY = re.compile(rf"(?:(?<![\w-])|(?<=/bot)|(?<=\\n))(?:{'|'.join(_ISSUED)})", re.ASCII)
_BREAK = r"(?:[ \t]{0,40}+(?:\r?\n|(?:\\r)?\\n)[ \t]{0,40}+)"
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    rf"(?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,100}}+){{0,4}}+"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\[rn]){4,}+-----END [A-Z ]{0,50}-----"
    # With no end, only the lines that can be the key's.
    rf"|(?:{_BREAK}{{1,2}}+(?:[A-Za-z0-9+/=]{{40,}}+|MI[A-Za-z0-9+/=]{{2,}}+))++)",
    re.ASCII,
)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/services/\w{1,20}/\w{1,20}|discord(?:app)?\.com/api/webhooks/\d{1,25})/([\w-]{20,})",
    re.ASCII,
)
_TOKEN = r"[\w.~+/=-]{5,}[\w+/=-]"
_HEADER = re.compile(
    rf"""(?:\bauthorization["']? ?[:=] ?["']?(?:basic |bearer |token |bot )?+|\bbearer )({_TOKEN})""",
    re.ASCII | re.IGNORECASE,
)
_IN_URL = re.compile(r"://[\w.%+-]{0,100}+:([!$-&(-.0-9;=@-Z^_a-z~]{1,200})@(?=[\w\[])", re.ASCII)
_KEY_IN_QUERY = re.compile(r"[?&;]key=([\w.~%+/=-]{7,}[\w=-])", re.ASCII | re.IGNORECASE)
_SIGNATURE = re.compile(
    r"[?&;](?:sig|[\w-]{0,20}signature)=([\w.~%+/=-]{7,}[\w=-])", re.ASCII | re.IGNORECASE
)

_PASSWORD_NAMES = (
    "passw(?:or)?d|passwort|passphrase|pwd|contraseña|senha|mot de passe|пароль|密码|密碼|パスワード|비밀번호"
)
_KEY_NAMES = "secret|token|(?:api|access|private|secret|account|auth)[_ -]?key|密钥"
_NAMED = re.compile(
    rf"(?:(?P<password>{_PASSWORD_NAMES})|{_KEY_NAMES})"
    r"""(?P<link>\\?["']?[ ]{0,3}(?:=>|:=|[:：]|=(?!=))[ ]{0,3}| (?:is|ist|es|est):? |[是为為は는][:： ]?)""",
    re.IGNORECASE,
)
# A bare value ends where prose in a script without spaces begins.
_VALUE = re.compile(r"""\\?(["'`])(?P<quoted>[^\n"'`]{1,500}?)\\?\1|(?P<bare>[!#-&(-_a-~À-ɏЀ-ӿ]{1,2000}+)""")
_NEXT_FIELD = re.compile(r"[&;,][A-Za-z_][\w.-]{0,40}[=:]|,[A-Za-z]{2,20}$|\\n|</")
_CODE = re.compile(
    r"[<{\[(*%\\&-]|\$[A-Z_{(]{2}|\$[a-z_]+$|\.{0,2}/|~/|[A-Z]:\\|\w{2,10}://"  # a template, a path or a link
    r"|[a-z_][\w.]{0,60}[(\[]|[A-Z][\w.]{0,60}(?:\[|\((?!\d))"  # a call or an index
    r"|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*\.[A-Za-z_]+\d?$"  # an attribute
    r"|[A-Za-z_]+(?:\.[a-z_]+)+[.:][A-Za-z_]\w*$",  # a name in a package
    re.ASCII,
)
_VARIABLE = re.compile(r"[A-Za-z]*_[A-Za-z_]*\d{0,2}|[a-z]{1,3}\d|(?:[a-z]+[A-Z])+[a-z]+\d?")
# Words that stand where a secret would.
_STAND_IN = re.compile(
    r"[\W_]*|x+|(?:(?:my|your|the|new|old|db|user|some|test)[_ -]?)*(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret)"
    r"(?:[_ -]?here)?|str|string|bytes|none|null|nil|true|false|required|optional|redacted|hidden|empty",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(r"\{\w*\}|\{\{|\$\{|%s|%\(|^[<\[].*[>\]]$|^\$[A-Z_]+$")
_NOT_A_CREDENTIAL = re.compile(
    r"(?:page|next|continuation|cursor|sync|unexpected|invalid|[be]os|pad)[_ -]?$", re.I
)
# In `user, password = "ann", ...` the first value is not the password.
_UNPACKING = re.compile(r"(?:^|\n)[ \t]*[a-z_.]+, [a-z_.]+ = $")
_RUN = re.compile(r"[A-Za-z0-9]+")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")


def find(text: str) -> Iterator[Span]:
    """Yields where each secret begins and ends. Spans may overlap, and the surest come first."""
    lowered = text.lower()
    if "-----begin" in lowered:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    yield from (found.span() for found in _KEY.finditer(text) if _is_key(found[0]))
    for keywords, pattern, is_secret in _IN_CONTEXT:
        if any(map(lowered.__contains__, keywords)):
            yield from (found.span(1) for found in pattern.finditer(text) if is_secret(found[1]))
    if any(map(lowered.__contains__, _KEYWORDS)):
        yield from _named_values(text)


def _named_values(text: str) -> Iterator[Span]:
    """Yields the values that follow a secret's name, unless they are code or prose."""
    searched_to = 0
    for named in _NAMED.finditer(text):
        found = _VALUE.match(text, named.end()) if named.start() >= searched_to else None
        if found is None:
            continue
        is_quoted = found["quoted"] is not None
        value = found["quoted"] if is_quoted else _without_surroundings(found["bare"])
        start, before = (
            found.start("quoted" if is_quoted else "bare"),
            text[max(0, named.start() - 20) : named.start()],
        )
        searched_to = start + len(value)
        if not is_quoted and (_CODE.match(value) or _VARIABLE.fullmatch(value)):
            continue
        if _is_stand_in(value) or _UNPACKING.search(f"{before}{named[0]}"):
            continue
        if named["password"]:
            is_secret = _is_password(value, is_quoted, before + named[0])
        else:
            is_secret = " " not in value and _is_random(value) and not _NOT_A_CREDENTIAL.search(before)
        if is_secret:
            yield start, start + len(value)


def _without_surroundings(value: str) -> str:
    """Cuts a bare value before the next field, closing punctuation and brackets that it did not open."""
    if following := _NEXT_FIELD.search(value):
        value = value[: following.start()]
    value = value.rstrip(".,;:?")
    for opening, closing in ("{}", "[]", "()", "<>"):
        if opening not in value:
            value = value.partition(closing)[0]
    return value.rstrip(".,;:?")


def _is_password(value: str, is_quoted: bool, introduction: str) -> bool:
    if len(value) < 4 or re.fullmatch(r"\d{1,2}-[a-z]+!?", value):  # as in "is 12-character"
        return False
    is_word = re.fullmatch(r"[^\W\d]+(?:[ /'-]+[^\W\d]+)*[!.:]*", value) is not None
    if is_quoted:  # a label or a message has spaces, or speaks of the password
        is_label = is_word and (" " in value or re.search(_PASSWORD_NAMES, value, re.IGNORECASE))
        return not is_label and value == value.strip() and not value.endswith(":")
    # A word is prose or a variable, except in the setting of an environment variable.
    return not is_word or (introduction.endswith(("PASSWORD=", "PASSWD=")) and not value.isupper())


def _is_stand_in(value: str) -> bool:
    return bool(_TEMPLATE.search(value[:200]) or _STAND_IN.fullmatch(value[:200]))


def _is_random(value: str) -> bool:
    """Returns whether a value has a run of characters that is no word and no number."""
    for run in _RUN.findall(value):
        digits = sum(map(str.isdigit, run))
        if len(run) >= 6 and (2 if len(run) >= 8 else 3) <= digits < len(run):
            return True
        if len(run) >= 12 and 5 * (len(_CASE_CHANGE.findall(run)) + digits) > len(run) > digits:
            return True
    return False


def _is_key(value: str) -> bool:
    """Tells a key from a name that happens to begin like one, as `sk-learn-pipelines-guide` does."""
    return _is_random(value) or any(len(run) >= 20 for run in _RUN.findall(value))


# Keywords of which a match needs one, a pattern, and a test of its first group.
_IN_CONTEXT: tuple[tuple[tuple[str, ...], re.Pattern[str], Callable[[str], bool]], ...] = (
    (("hooks",), _WEBHOOK, _is_key),
    (("authorization", "bearer "), _HEADER, lambda value: _is_key(value) or _is_basic_login(value)),
    (("://",), _IN_URL, lambda value: not _is_stand_in(value)),
    (("key=",), _KEY_IN_QUERY, _is_key),
    (("sig=", "signature="), _SIGNATURE, lambda value: not _is_stand_in(value)),
)
_KEYWORDS = (
    "passw passphrase pwd secret token key contraseña senha passe пароль 密 パスワード 비밀번호".split()
)


def _is_basic_login(value: str) -> bool:
    try:
        login = base64.b64decode(value, validate=True).decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()
