"""Keeps what each turn, session and user has spent. A shared one is a JSON record in format 1.

A record changes only by compare-and-swap, so concurrent workers lose no update. While the store fails,
this process adds its own spending to the last record that it saw, and sends it later.
"""

import contextlib
import itertools
import json
import os
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core._util.runtime import unwinding
from governor_core.errors import StoreError
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import Clock, Record

FORMAT = 1

_BUCKETS = 60
_ATTEMPTS = 100
_MAX_ACCOUNTS = 50_000
_SESSION_TTL = 30 * 86400.0


class Amount(NamedTuple):
    """Spending. Money is in billionths of a dollar, so that sums are exact."""

    nano_usd: int = 0
    tokens: int = 0
    model_calls: int = 0

    def plus(self, other: "Amount") -> "Amount":
        return Amount(*(a + b for a, b in zip(self, other, strict=True)))

    def negated(self) -> "Amount":
        return Amount(*(-each for each in self))


class Account(NamedTuple):
    """Whose spending is added up, over what window, and whether other processes must see it."""

    key: str
    window: float | None
    is_stored: bool


# Spending by the time of its latest part. A window has about `_BUCKETS` of them, which bounds a record.
Buckets: TypeAlias = list[tuple[float, Amount]]
Allows: TypeAlias = Callable[[Amount], bool]


class Accounts:
    """Reads and adds to accounts. No method raises because the store fails."""

    def __init__(self, client: StoreClient, clock: Clock) -> None:
        self._client, self._clock = client, clock
        self._local: LRUCache[Account, Buckets] = LRUCache(_MAX_ACCOUNTS)
        self._seen: LRUCache[Account, tuple[str | None, Buckets]] = LRUCache(_MAX_ACCOUNTS)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        self._unsent: LRUCache[Account, Buckets] = LRUCache(_MAX_ACCOUNTS)  # a parent sends its own
        self._sending: set[Account] = set()

    async def spent(self, scope: StoreScope, account: Account) -> Amount:
        """Returns what has been spent within the account's window."""
        if account.is_stored:
            with contextlib.suppress(StoreError):
                self._see(account, await self._client.request(scope, self._client.store.read, account.key))
        with self._lock:
            return self._known_total(account)

    async def add(
        self, scope: StoreScope, account: Account, at: float, amount: Amount, allows: Allows | None = None
    ) -> bool:
        """Adds an amount and returns True, unless `allows` refuses what was spent before. It is atomic."""
        if account.is_stored:
            try:
                return await self._add_to_store(scope, account, [(at, amount)], allows)
            except StoreError:
                pass
            except BaseException:
                if allows is None:  # the money is spent, although the caller was cancelled
                    unwinding(lambda: self.add_here(account, at, amount))
                raise
        return self.add_here(account, at, amount, allows)

    def add_here(self, account: Account, at: float, amount: Amount, allows: Allows | None = None) -> bool:
        """Adds an amount in this process. That of a stored account waits for `send_unsent`."""
        with self._lock:
            if allows is not None and not allows(self._known_total(account)):
                return False
            kept = self._unsent if account.is_stored else self._local
            kept[account] = self._merged(account, [*kept.get(account, ()), (at, amount)])
            if not kept[account]:
                del kept[account]
            return True

    async def send_unsent(self, scope: StoreScope, most: int | None = None) -> None:
        """Sends what was spent while the store failed, for up to `most` accounts."""
        if not self._unsent:
            return
        with self._lock:
            waiting = list(
                itertools.islice((each for each in self._unsent if each not in self._sending), most)
            )
            self._sending.update(waiting)
        try:
            for account in waiting:
                with self._lock:
                    buckets = self._unsent.get(account, [])
                await self._add_to_store(scope, account, buckets, None)
                for at, amount in buckets:
                    self.add_here(account, at, amount.negated())
        except StoreError:
            pass
        finally:
            self._sending.difference_update(waiting)

    async def _add_to_store(
        self, scope: StoreScope, account: Account, added: Buckets, allows: Allows | None
    ) -> bool:
        with self._lock:
            token, buckets = self._seen.get(account, (None, []))
        for _ in range(_ATTEMPTS):
            if allows is not None and not allows(_total(self._merged(account, buckets))):
                return False
            buckets = self._merged(account, [*buckets, *added])
            data = json.dumps({"format": FORMAT, "spent": [[at, *amount] for at, amount in buckets]})
            new = Record(os.urandom(8).hex(), data.encode(), (account.window or _SESSION_TTL) + 60)
            other = await self._client.request(scope, self._client.store.swap, account.key, token, new, False)
            token, buckets = self._see(account, other or new)
            if other is None:
                return True
        raise StoreError("a spend limit's count is being changed by too many at once")

    def _see(self, account: Account, record: Record | None) -> tuple[str | None, Buckets]:
        seen = (record.token, _buckets_in(record)) if record else (None, [])
        with self._lock:
            self._seen[account] = seen
        return seen

    def _known_total(self, account: Account) -> Amount:
        """The caller holds the lock."""
        stored = self._seen.get(account, (None, []))[1]
        own = (self._unsent if account.is_stored else self._local).get(account, ())
        return _total(self._merged(account, [*stored, *own]))

    def _merged(self, account: Account, buckets: Buckets) -> Buckets:
        """Joins the spending that is close in time, and drops what has left the window."""
        window, now = account.window, self._clock()
        joined: dict[float, tuple[float, Amount]] = {}
        for at, amount in buckets:
            slot = at * _BUCKETS // window if window else 0
            latest, earlier = joined.get(slot, (at, None))
            joined[slot] = (max(at, latest), earlier.plus(amount) if earlier else amount)
        return [(at, each) for at, each in joined.values() if any(each) and (not window or now < at + window)]


def _total(buckets: Buckets) -> Amount:
    return Amount(*map(sum, zip(*(amount for _, amount in buckets), strict=True)))


def _buckets_in(record: Record) -> Buckets:
    try:
        fields = json.loads(record.data)
        if fields["format"] != FORMAT:
            raise StoreError("a spend limit's count was stored by a newer toolgovernor; upgrade this one")
        return [(float(at), Amount(*map(int, amount))) for at, *amount in fields["spent"]]
    except (ValueError, LookupError, TypeError):  # a damaged record starts again from nothing
        return []
