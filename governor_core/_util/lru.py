"""cachetools' LRU cache, made safe from interrupts."""

from typing import TypeVar

import cachetools

K = TypeVar("K")
V = TypeVar("V")


class LRUCache(cachetools.LRUCache[K, V]):
    """Rebuilds itself if a change is interrupted, which could otherwise make every later eviction raise."""

    def __setitem__(self, key: K, value: V) -> None:
        try:
            super().__setitem__(key, value)
        except (KeyboardInterrupt, SystemExit):
            self._rebuild()
            raise

    def __delitem__(self, key: K) -> None:
        try:
            super().__delitem__(key)
        except (KeyboardInterrupt, SystemExit):
            self._rebuild()
            raise

    def _rebuild(self) -> None:
        items = [(key, cachetools.Cache.__getitem__(self, key)) for key in self]
        cachetools.LRUCache.__init__(self, self.maxsize, self.getsizeof)
        self.update(items)
