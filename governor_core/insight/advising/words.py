"""The English words that tell what a tool does, and the splitting of names into words."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_MAX_TEXT = 2000


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


READ_VERBS = _set(
    """browse cat check count describe diff discover display enumerate explore fetch filter find get glob
    grep inspect list locate look lookup ls obtain peek preview query read recall retrieve search see show
    stat view"""
)
# These work something out. They are reads unless the tool also stores what it made.
COMPUTING_VERBS = _set(
    """analyse analyze assess calc calculate classify compare compute convert decode detect determine encode
    estimate explain extract forecast geocode identify measure parse predict rank recommend solve suggest
    summarise summarize think translate validate"""
)
# In a description these introduce an answer. In a name they may be anything: `return_item`.
ANSWERING_VERBS = _set("access give provide report return tell")
WRITE_VERBS = _set(
    """abort accept acknowledge activate add adjust allocate append apply approve assign attach authenticate
    authorize buy cancel clear click clone configure confirm connect consume create deactivate decline
    decrement delete deploy dequeue destroy detach disable disconnect dismiss edit enable enqueue enroll
    erase exec execute grant increment init initialize initiate insert install invite invoke kill launch
    logout manage merge migrate mkdir modify move mute navigate notify overwrite pause pay persist pop
    publish purge put reboot redeem register reject remove rename renew reopen replace reschedule reserve
    reset restart restore resume revert revoke rm rollback rotate save sell send submit subscribe suspend
    sync terminate toggle truncate unassign undo uninstall unlink unlock unset unsubscribe update upload
    upsert wipe withdraw write"""
)
# These are writes as verbs, but are often nouns: `book_flight`, `book_details`.
WRITE_VERBS_OR_NOUNS = _set(
    """archive ban block book build call change charge checkout close comment commit complete control copy
    deposit download draft drag drop email escalate exchange export fill finish flag follow fork forward
    handoff handover import issue join leave like link lock log login make mark open order patch pin place
    play post press print process pull purchase push record refresh refund release rent reply request return
    run schedule scroll select set share ship sign stage start stop store switch tag trade transfer trigger
    turn type upgrade vote"""
)
# A name that has no verb and ends with one of these asks for it: `order_status`.
ANSWER_NOUNS = _set(
    """availability balance detail history info information listing metadata overview price ranking schema
    stat statistic status summary"""
)
CONJUNCTIONS = _set("and or then also")
# What such a tool returns is new each time.
UNREPEATABLE = _set("now random uuid nonce otp screenshot poll wait")
TIMES = _set("time date datetime timestamp clock")
RECENT = _set("current latest live now realtime recent today")
PERSONAL = _set("my me mine your own whoami authenticated logged signed caller")
FILLERS = _set(
    """a all an and api as at by current data detail for from id in info information mcp me my new of on or
    the to tool with"""
)
# A field whose name ends with one of these identifies a thing: `order_id`, `flight_number`.
ID_WORDS = _set("id uuid guid number no num code key ref reference slug name")
# These identify a thing on their own.
BARE_IDS = _set("email handle isbn key sku slug symbol ticker uri url username")
PATHS = _set("path file filename filepath dir directory folder")
ENDS = _set("source src destination dest dst target")
PROSE = _set("body comment content description message note reason subject summary text title")
# Before an id word these name no thing that a tool reads: `first_name`, `request_id`.
NOT_THINGS = _set(
    """api call correlation count country currency date display error first full idempotency language last
    limit middle mode new old page postal query request sort status text time trace type zip"""
)


def words_of(text: str) -> list[str]:
    """Splits a name or a sentence into lower-case words, so that `getOrder_status` has three."""
    return [word.lower() for word in _WORD.findall(text[:_MAX_TEXT])]


def singular(word: str) -> str:
    """Removes the ending of a plural noun, or of a verb in the third person."""
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes", "tuses")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) and word[2:] else word


def own_words(tool: str) -> list[str]:
    """Returns the words of a tool's name, without the name of its server."""
    return words_of(re.split(r"/|__", tool)[-1]) or words_of(tool)
