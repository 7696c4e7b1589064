"""The `mcp_profile` step, which limits a session to one of several named sets of tools."""

import contextlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from governor_core._util import forks, validate
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.conversation import ConversationState
from governor_core.errors import StoreError
from governor_core.inbound import callbacks
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Gate, Verdict

_TOPIC = "profile"
_TTL = 86400.0
_MAX_SESSIONS = 100_000


@dataclass(frozen=True, init=False)
class Profile:
    """A set of tools that a session can be limited to.

    Args:
        tools: Names or globs of the tools in the profile.
        servers: Names or globs of MCP servers, or of a declaration's `server=`. All their tools are included.
        keywords: Words or phrases. A message that contains any of them selects this profile.
    """

    tools: tuple[str, ...]
    servers: tuple[str, ...]
    keywords: tuple[str, ...]

    def __init__(
        self,
        *,
        tools: str | Iterable[str] = (),
        servers: str | Iterable[str] = (),
        keywords: str | Iterable[str] = (),
    ) -> None:
        given = {"tools": tools, "servers": servers, "keywords": keywords}
        vars(self).update({name: validate.texts(f"Profile({name}=)", each) for name, each in given.items()})

    def has(self, tool: str, server: str | None) -> bool:
        """Returns whether the profile includes a tool, by its name or by its server."""
        return any(fnmatchcase(tool, each) for each in self.tools) or (
            server is not None and any(fnmatchcase(server, each) for each in self.servers)
        )


class ProfileSelector(Builtin):
    """Implements `mcp_profile`: chooses a profile from each message, and remembers it for the session."""

    def __init__(
        self,
        profiles: Mapping[str, Profile],
        default: str | None,
        choose: Callable[[InboundMessage], object] | None,
    ) -> None:
        super().__init__(self._on_message)
        self._profiles = dict(profiles)
        self._default = default
        self._choose = choose
        self._keywords = {
            name: re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, profile.keywords))})(?!\w)", re.IGNORECASE)
            for name, profile in profiles.items()
            if profile.keywords
        }
        # For each session: the profile last chosen here, whether a shared store has it, and its expiry.
        self._picked: LRUCache[str, tuple[str | None, bool, float]] = LRUCache(_MAX_SESSIONS)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def prefetch(self, conversation: ConversationState) -> None:
        """Prefetches what `current_profile` reads."""
        conversation.prefetch(conversation.key_for(_TOPIC))

    async def current_profile(self, conversation: ConversationState) -> tuple[str, Profile] | None:
        """Returns the name and profile of the session, or None if it may use every tool."""
        key = conversation.key_for(_TOPIC)
        with self._lock:
            name, is_in_store, expires = self._picked.get(key, (None, True, 0.0))
        if expires <= conversation.clock():
            name, is_in_store = None, True
        if is_in_store and conversation.client.store.shared:
            with contextlib.suppress(StoreError):
                name = record["name"] if (record := await conversation.read(key)) else None
        name = name if name in self._profiles else self._default
        return None if name is None else (name, self._profiles[name])

    async def _on_message(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        try:
            name = (
                await callbacks.run(conversation.scope.runtime, self._choose, message)
                if self._choose
                else None
            )
            if name is not None:
                validate.choice("the profile that was chosen", name, list(self._profiles))
        except Exception:
            # Reset to the default: the previous profile may allow more than this message should get.
            await self._save(conversation, None)
            raise
        matching = (each for each, words in self._keywords.items() if words.search(message.text))
        if name := name or next(matching, None):
            message.diagnostics["mcp_profile"] = name
            await self._save(conversation, name)
        return None

    async def _save(self, conversation: ConversationState, name: str | None) -> None:
        """Saves the session's profile in this process, and in the store if that is shared."""
        key, expires, is_in_store = conversation.key_for(_TOPIC), conversation.clock() + _TTL, False
        with contextlib.suppress(StoreError):
            if conversation.client.store.shared:
                await conversation.change(key, lambda earlier: {"name": name, "expires": expires})
                is_in_store = True
        with self._lock:
            self._picked[key] = (name, is_in_store, expires)


def mcp_profile(
    profiles: Mapping[str, Profile] | None = None,
    *,
    default: str | None = None,
    choose: Callable[[InboundMessage], object] | None = None,
) -> Gate:
    """Picks a session's tools and refuses calls of any others. The step is disabled without profiles.

    Args:
        default: The profile of a session that has picked none. Without one, such a session has every tool.
        choose: A function of the message, plain or async, that returns a profile's name, or None to try the
            keywords. A session keeps its profile until another is picked.
    """
    profiles = {} if profiles is None else profiles
    if not isinstance(profiles, Mapping) or not all(isinstance(each, Profile) for each in profiles.values()):
        raise TypeError(
            "profiles must be a dict of names and profiles, as {'code': Profile(servers='github')}"
        )
    if default is not None:
        validate.choice("default", default, list(profiles))
    if choose is not None:
        validate.function("choose", choose, "the message")
    enabled = bool(profiles) and (lambda message: not message.nested)
    return Gate("mcp_profile", ProfileSelector(profiles, default, choose), enabled=enabled)
