"""Token buckets. One holds a minute's allowance, and refills evenly."""

import time
from collections.abc import Mapping
from typing import Protocol

from cachetools import LRUCache

Allowances = Mapping[str, int]  # Tokens a minute, by the bucket's name.


class Buckets(Protocol):
    async def take(self, allowances: Allowances, tokens: int = 1) -> float:
        """Take from every bucket and return 0; or, if one is empty, from none, and return the seconds to wait."""


class LocalBuckets:
    """A bucket records what was spent, not what is left, so that a larger allowance applies at once."""

    def __init__(self) -> None:
        self._spent: LRUCache[str, tuple[float, float]] = LRUCache(50_000)

    async def take(self, allowances: Allowances, tokens: int = 1) -> float:
        now = time.monotonic()
        wait = 0.0
        spent = {}
        for name, per_minute in allowances.items():
            before, then = self._spent.get(name, (0.0, now))
            spent[name] = max(0.0, min(before, per_minute) - (now - then) * per_minute / 60)
            wait = max(wait, (spent[name] + 1 - per_minute) * 60 / per_minute)
        if not wait:
            for name, amount in spent.items():
                self._spent[name] = (amount + tokens, now)
        return wait
