"""Masks credentials in text. Each pattern takes time linear in the text's length."""

import re

MASK = "[secret]"

_NAMES = r"(?:password|passwd|passphrase|pwd|secret|token|(?:api|access|private|secret)[_ -]?key|signature)"
# In each, the group is what stays.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
        r"(?i)(\bauthorization[\"']?[ ]?[:=][ ]?[\"']?(?:basic |bearer |token )?)[\w.~+/=-]{6,}",
        r"(?i)(\bbearer )(?=[a-z]{0,30}[\d._-]|[a-z]{20})[\w.~+/=-]{6,}",
        r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
        rf"(?i)({_NAMES}[\"']?[ ]{{0,3}}[:=][ ]{{0,3}})(?:\"[^\"\n]{{1,500}}\"|'[^'\n]{{1,500}}'|[^\s&,;]+)",
        r"(?i)([?&](?:key|sig|code)=)[^\s&\"']{8,}",
        r"()(?<![\w-])(?:[srp]k[-_](?=[a-zA-Z_-]{0,40}\d|[a-zA-Z]{16})"
        r"|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|gsk_|AIza)[\w-]{12,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    )
]


def masked(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{MASK}", text)
    return text
