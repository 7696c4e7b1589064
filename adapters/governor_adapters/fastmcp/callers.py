"""Finds who is calling, and in which conversation."""

import hashlib

from fastmcp import Context
from fastmcp.server.dependencies import get_access_token
from fastmcp.server.sessions import current_principal
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from governor_adapters.fastmcp import _compat
from governor_core.adapter import identity_of


def principal(context: Context) -> str | None:
    """Returns the authenticated principal, or None."""
    token = get_access_token()
    if token is None or token.subject is not None:
        return current_principal()
    # With no subject, all the users of one OAuth client would be one principal.
    subject = (token.claims or {}).get("sub") or hashlib.sha256(token.token.encode()).hexdigest()[:32]
    return f"{current_principal()} {subject}"


def conversation_of(context: Context, user: object) -> str | None:
    """Returns the MCP session, or else the user, or else the connection of a client that has its own."""
    request = context.request_context
    http = request.request if request else None
    if request is not None and request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        is_stateless = (
            http is not None and context.transport != "sse" and "mcp-session-id" not in http.headers
        )
        if not is_stateless:
            return context.session_id
    if user is not None:
        return f"mcp user {user}"
    stream = _compat.stream_of(context) if request is not None and http is None else None
    return None if stream is None else identity_of(stream)
