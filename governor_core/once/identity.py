"""Works out the keys under which a once-only write is claimed.

A key combines an audience (the user, the conversation or everyone) with one spelling of the arguments. A
write is a repeat if any of its keys is taken. The user's keys over all the arguments are always among them,
so a change to `once_key` or `once_scope` does not forget earlier attempts.
"""

from typing import NamedTuple

from governor_core.chain.call import Call
from governor_core.keys import digests
from governor_core.once import equality
from governor_core.policy.effects import Write
from governor_core.policy.tool import parameters_of

_OUTSIDE_SESSIONS = "outside any session"


class ClaimKey(NamedTuple):
    """One key of a write.

    Attributes:
        is_private: Whether only this caller can have the key, so that the result may be kept under it.
        is_exact: Whether it covers all the arguments, and not only those of `once_key`.
        is_conversation: Whether it is the key that this conversation has while it has no user.
    """

    name: str
    is_private: bool = False
    is_exact: bool = True
    is_conversation: bool = False


class ClaimKeys(NamedTuple):
    """All the keys of a write, in the order in which they are claimed, and its idempotency key."""

    all: list[ClaimKey]
    main: str


def claim_keys(namespace: str, call: Call, max_bytes: int) -> ClaimKeys:
    """Raises `Unrepresentable`.

    The tool's version, schema and origin are left out, so that a deploy does not open the window.
    """
    policy = call.policy
    assert isinstance(policy, Write)
    # A subagent with no conversation of its own works for the conversation around it.
    caller = call.caller if call.caller.has_id else call.outermost_caller
    exact = equality.once_digests(call.request, policy.ignore, max_bytes)
    narrowed = []
    if policy.once_key is not None:
        spellings = equality.once_digests(call.request, policy.ignore, max_bytes, only=policy.once_key)
        narrowed = [digests.digest_of("once_key", each) for each in spellings]

    def key(audience: str, digest: str) -> str:
        return digests.digest_of("once", namespace, audience, digest)

    is_unknown = caller.is_sessionless and caller.user is None
    own = _OUTSIDE_SESSIONS if is_unknown else caller.audiences["user"]
    audiences = {own: ClaimKey("", is_private=not is_unknown)}
    if caller.user is not None and (caller.has_id or caller.was_anonymous) and not caller.is_sessionless:
        audiences[digests.Caller(caller.session, None).audiences["user"]] = ClaimKey("", is_conversation=True)
    if policy.once_scope == "everyone":
        audiences["everyone"] = ClaimKey("")
    found = [
        kind._replace(name=key(audience, digest), is_exact=digest in exact)
        for audience, kind in audiences.items()
        for digest in (*exact, *narrowed)
    ]
    return ClaimKeys(found, key("everyone" if "everyone" in audiences else own, (narrowed or exact)[0]))


def unknown_key_arguments(call: Call) -> list[str]:
    """The names in `once_key` that are not known to be arguments of the tool."""
    assert isinstance(call.policy, Write)
    absent = [name for name in call.policy.once_key or () if name not in call.args]
    if not absent:
        return []
    function = call.request.function
    known = call.tool.parameters or (parameters_of(function) if callable(function) else None) or ()
    return [name for name in absent if name not in known]
