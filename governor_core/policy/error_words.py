"""Finds the words that errors are written in. It is meant to find too many, and nothing may act on it."""

import re

# Each is looked for anywhere, so that it is found in `ValueError` and `failed_to_send` too.
_STEMS = (b"error", b"fail", b"exception", b"timeout", b"traceback", b"throttl", b"ratelimit", b"unauth")
_WORDS = """
    err errno fatal panic crash crashed abort aborted killed fault segfault oops sorry unfortunately
    denied forbidden refused rejected declined bounced blocked prohibited unable cannot couldn unsuccessful
    unavailable unreachable undeliverable undelivered overloaded busy maintenance outage offline disconnected
    exceeded exceeds exhausted quota expired invalid malformed illegal incorrect insufficient unsupported
    unrecognized unrecognised unexpected unprocessable missing captcha retry wrong problem interrupted
    econnreset econnrefused econnaborted etimedout enotfound enoent eacces eperm epipe
    erreur erreurs impossible indisponible introuvable invalide fehler fehlgeschlagen verweigert abgelehnt
    fallo fallido fallida denegado rechazado erro falha falhou negado errore fallito fallita impossibile
    negato fout foutmelding mislukt geweigerd fel misslyckades feil feilet mislyktes fejl mislykkedes virhe
    blad chyba selhalo hiba sikertelen eroare hata kesalahan gagal galat ralat napaka klaida viga kosa
    hitilafu deadlock unhealthy congested esgotado misgegaan pokazilo
"""
# Words that tell of an error only together. An apostrophe or a hyphen counts as a space.
_PHRASES = """
    not found, not exist, not available, not allowed, not permitted, not authorized, not authorised,
    not supported, not enough, not valid, not configured, not connected, not installed, not responding,
    not respond, not sent, not saved, not be, not able, not possible, not set, not logged, not reachable,
    not have permission, not have access, could not, did not, can not, can t, doesn t exist, didn t, wasn t,
    no such, no response, no permission, no access, no space, no route, was found, timed out, time out,
    try again, try later, please wait, please provide, please log in, please sign in, too many, too large,
    too long, too quickly, rate limit, rate limited, limit reached, reached your, slow down, hang up,
    bad gateway, bad request, is down, is required, must be, out of memory, out of range, out of credits,
    connection reset, connection closed, connection lost, broken pipe, api key, non zero, payment required,
    login required, authentication required, unknown command, unknown tool, not ready, no connection,
    bad response, ended prematurely, database is locked, no healthy, high demand, high traffic, at capacity,
    over limit, query limit, usage limit, daily limit, call frequency, checking your browser, are human,
    enable javascript, come back later, check back later,
    no se pudo, no se puede, no se ha podido, no encontrado, no disponible, de nuevo, demasiadas solicitudes,
    nicht gefunden, nicht erreichbar, konnte nicht, zu viele, trop de, non trovato, non disponibile,
    niet gevonden, niet beschikbaar, tente novamente, tidak ditemukan, tidak dapat, nie znaleziono
"""
# These scripts, and words with accents, are searched as they are.
_OTHER_STEMS = """
    échec échou réessay refusé dépassé expiré trouvé ungültig überschr zeitüber verfügbar später inválid
    falló excepci límite inténte agotado possível indisponív encontrad riprova błąd błęd powiodł udało
    başarısız amadı emedi amıyor emiyor aşıldı
    bulunamadı epäonnistu nepodařilo eșuat greška kļūda lỗi thất không
    ошибк сбой удалось недоступ превыш отказ запрещ найден невозможно повторите помилк вдалося грешка
    σφάλμα αποτυχ απέτυχ خطأ خطا فشل تعذر ناموفق שגיא נכשל त्रुटि विफल असफल ত্রুটি ব্যর্থ
    பிழை ผิดพลาด ล้มเหลว ไม่สามารถ
    错误 錯誤 失败 失敗 异常 異常 出错 出錯 超时 超時 逾時 无法 無法 无效 無效 拒绝 拒絕 频繁 頻繁
    繁忙 重试 重試 稍后 稍後 不存在 未找到 找不到 不可用 不足 超出 超过 权限
    エラー できません 見つかりません タイムアウト 拒否 再試行 制限 混雑 メンテナンス しばらく 维护 維護 점검
    오류 에러 실패 초과 거부 없습니다 ❌ ⚠ 🚫 ⛔
""".split()  # noqa: RUF001
# What a confirmation opens with, and the words above that one may well go on to use or to quote.
_SUCCESS = (
    r"(?i)\W{0,10}(?:\w{1,20} )?(?:ok|done|success(?:ful(?:ly)?)?|succeeded|sent|booked|created|saved"
    r"|updated|deleted|cancell?ed|refunded|posted|confirmed|scheduled|paid|added|removed|transferred)\b"
)
_EVERYDAY = (
    r"(?i)\b(?:sorry|problem|wrong|missing|busy|maintenance|outage|incorrect|expired|not enough|must be"
    r"|is required|please (?:wait|provide)|too (?:long|large))\b"
)
_IN_CODE = (
    r"\b(?:throws|throw new|raise|except|catch ?\() ?[A-Z][\w.]{0,80}(?:, ?[A-Z][\w.]{0,80}){0,8}|\s// .*"
)
_NONE = re.compile(
    rb"\b(?:no|0|zero|without)(?: any)? (?:errors?|failures?|failed|exceptions?|problems?)\b"
    rb"|\b(?:errors?|failures?|failed) (?:0|none|null|false)\b"
)
_CODE = re.compile(
    rb"\b(?:http|status|code|response|returned)(?: 1 [01]| 2)? [45]\d\d\b"
    rb"|^(?:40[13489]|410|429|50[234])\b(?! \d)"
    rb"|\b(?:exit(?:ed)?(?: with)?(?: code| status)?|return ?code|rc) [1-9]"
)
_CODE_WORDS = frozenset(b"http status code response returned exit exited returncode rc".split())
_TO_WORDS = bytes(
    ord(each.lower()) if each.isascii() and each.isalnum() else 32 for each in map(chr, range(256))
)
_SINGLE = frozenset(_WORDS.encode().split())
_PADDED = [b" %s " % each.strip() for each in _PHRASES.encode().split(b",")]
_BY_FIRST = {
    first: [each for each in _PADDED if each.split()[0] == first]
    for first in {each.split()[0] for each in _PADDED}
}
_FIRSTS = frozenset(_BY_FIRST)


def tells_of_error(text: str) -> bool:
    """Whether a short text has a word, a status or an exit code that an error might have."""
    if not text.isascii() and any(map(text.casefold().__contains__, _OTHER_STEMS)):
        return True
    words = text.encode(errors="replace").translate(_TO_WORDS).split()
    line = b" ".join(words)
    if not _has_word(line, words):
        return False
    rest = _NONE.sub(b"", line)  # "sent, with no errors"
    return len(rest) == len(line) or _has_word(rest, rest.split())


def opens_with_success(text: str) -> bool:
    found = re.match(_SUCCESS, text)
    return found is not None and not re.search(r"(?i)\b(?:no|not|nothing|never|none|0)\b", found[0])


def without_everyday_words(text: str) -> str:
    return re.sub(_EVERYDAY, "", text)


def without_code(text: str) -> str:
    """Takes out source code's comments, and its statements that declare, raise and catch exceptions."""
    return re.sub(_IN_CODE, "", text)


def _has_word(line: bytes, words: list[bytes]) -> bool:
    if not _SINGLE.isdisjoint(words) or max(map(line.find, _STEMS)) >= 0:
        return True
    for first in _FIRSTS.intersection(words):
        if max(map((b" %s " % line).find, _BY_FIRST[first])) >= 0:
            return True
    return (line[:1] in b"45" or not _CODE_WORDS.isdisjoint(words)) and _CODE.search(line) is not None
