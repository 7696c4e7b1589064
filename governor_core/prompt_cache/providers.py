"""Works out which provider a request goes to, and so which cache fields it may carry."""

import ipaddress
import re
from urllib.parse import urlsplit

from governor_core.transcript import Client, ModelRequest, Provider

_GPT_VERSION = re.compile(r"(?:^|[/:])gpt-(\d)(?:\.(\d+))?(?!\d)")
_FIRST_GPT_WITH_BREAKPOINTS = (5, 6)
_OPENAI_NAME = re.compile(r"(?:^|[/:])(?:gpt-(?!oss)|o\d)")


class Unsupported(Exception):
    """Raised when a request may carry no cache field. The message gives the cause and the fix."""


def provider_of(request: ModelRequest, stated: Provider | None) -> Provider:
    """Returns the provider of a request. `stated` is the application's word for an unknown endpoint."""
    client = request.client
    if client is None:
        return stated or _by_name(request.model_name)
    if client.problem or client.api is None:
        raise Unsupported(
            client.problem
            or "this model's client is neither Anthropic's nor OpenAI's. Set up its caching in that client."
        )
    if is_direct(client):
        return "anthropic" if client.api == "anthropic" else "openai"
    if stated is None:
        raise Unsupported(
            f"the endpoint at {_host(client)!r} is not known to take cache fields. If it passes them on, "
            'name the provider behind it, as in PromptCache(provider="openai") or "anthropic".'
        )
    # Gateways take Anthropic's fields on Chat Completions too.
    if client.api not in (("anthropic", "chat") if stated == "anthropic" else ("chat", "responses")):
        raise Unsupported(
            f"the {client.api!r} API has no cache fields for provider={stated!r}. Use that provider's client."
        )
    return stated


def is_direct(client: Client) -> bool:
    """Whether a client talks to the provider itself. A local server with OpenAI's API could be anyone's."""
    host = _host(client)
    if client.api == "anthropic":
        return host == "api.anthropic.com" or _is_loopback(host)
    return host == "api.openai.com" or host.endswith(".api.openai.com")


def takes_openai_breakpoints(model: str) -> bool:
    found = _GPT_VERSION.search(model)
    return found is not None and (int(found[1]), int(found[2] or 0)) >= _FIRST_GPT_WITH_BREAKPOINTS


def _by_name(model: str) -> Provider:
    """In the application's own loop the plan is only advice, so the model's name is evidence enough."""
    if "claude" in model:
        return "anthropic"
    if _OPENAI_NAME.search(model):
        return "openai"
    raise Unsupported(f"the provider of the model {model[:80]!r} is not known. Name it with provider=.")


def _host(client: Client) -> str:
    try:
        return urlsplit(client.endpoint).hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
