"""Masks credentials in text. Each pattern takes time linear in the text's length."""

import re

MASK = "[secret]"

_NAMES = "password|passwd|passphrase|pwd|secret|token|(?:api|access|private|secret)[_ -]?key"
_QUOTED = r"\"[^\"\n]{1,500}\"|'[^'\n]{1,500}'"
# Rules out a variable, a placeholder or a call. `_VALUE` also rules out a small count.
_LITERAL = r"(?-i:(?!\$[A-Z_{]{2}|[<{\[*]|[a-z_][\w.]{0,60}[(\[]))"
_VALUE = rf"""(?:{_QUOTED}|{_LITERAL}(?!\d{{1,6}}\b)[^\s&,;"')]{{4,}})"""
_PASSWORD = rf"""(?:{_QUOTED}|{_LITERAL}[^\s"']{{3,}}[^\s"',;])"""
_NO_SECRET = "(?!(?:str|none|null|true|false|string|bytes|required|optional|expired|invalid|missing)\\b)"
# Each entry has keywords, of which a match needs one, and a pattern whose first group stays unmasked.
_PATTERNS = [
    (keywords.split("|"), re.compile(pattern))
    for keywords, pattern in (
        (
            "-----begin",
            r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
        ),
        (
            "authorization",
            r"""(?i)(\bauthorization["']?[ ]?[:=][ ]?["']?(?:basic |bearer |token )?+)[\w.~+/=-]{8,}""",
        ),
        ("bearer ", r"(?i)(\bbearer )(?=[a-z]{0,30}[\d_-]|[a-z]{1,30}\.\w|[a-z]{20})[\w.~+/=-]{6,}"),
        ("://", r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)"),
        (
            "passw|pwd",
            rf"""(?i)((?:passw(?:or)?d|pwd)["']?[ ]{{0,3}}[:=][ ]{{0,3}}){_NO_SECRET}{_PASSWORD}""",
        ),
        (
            "passw|passphrase|pwd|secret|token|key",
            rf"""(?i)((?:{_NAMES})["']?[ ]{{0,3}}[:=][ ]{{0,3}}){_NO_SECRET}{_VALUE}""",
        ),
        ("password is", r"""(?i)(\bpassword is )(?=\S{0,50}[\d"'!@#$%^&*]\S|\S{0,50}\d)\S{4,}"""),
        ("key=|sig=|signature=", r"""(?i)([?&](?:key|sig|[\w-]{0,20}signature)=)[^\s&"']{8,}"""),
        (
            "k-|k_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xox|hf_|aiza",
            r"()(?<![\w-])(?:(?:[srp]k[-_]|gsk_|hf_)(?=[a-zA-Z_-]{0,40}\d|[a-zA-Z_-]{0,10}[a-zA-Z]{16})"
            r"|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{12,}",
        ),
        ("akia|asia", r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
        ("eyj", r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    )
]
_IN_ERRORS = [
    re.compile(pattern)
    for pattern in (
        r"(://)[^\s@]{1,300}(?=@)",
        r"""([?&][\w.-]{1,40}=)[^\s&"']+""",
        r"(?i)((?:header value|cookie)\b:?).{0,500}",
        r"(\b(?:Basic|Token|Bearer) )(?=[\w+/=.-]{0,50}\d)[\w+/=.-]{6,}",
        rf"""(?i)((?:{_NAMES})(?:\\["']\s?:\s?\\|["'],\s?|\s)["'])[^"'\\]+""",
        # A long run of letters and digits.
        r"()(?<![\w+-])(?=[\w+-]{0,60}\d)(?=[\w+-]{0,60}[A-Za-z])[\w+-]{20,}+",
    )
]


def masked(text: str) -> str:
    """Replaces recognisable credentials with `MASK`."""
    lowered = text.lower()
    for keywords, pattern in _PATTERNS:
        if any(map(lowered.__contains__, keywords)):
            text = pattern.sub(rf"\1{MASK}", text)
    return text


def masked_aggressively(text: str) -> str:
    """Masks an error's text more aggressively, since losing a harmless id is better than keeping a key."""
    for pattern in _IN_ERRORS:
        text = pattern.sub(rf"\1{MASK}", text)
    return masked(text)
