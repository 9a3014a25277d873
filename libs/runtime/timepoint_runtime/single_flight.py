"""Single-flight: callers who want the same thing at the same time share one piece of work."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Generic, TypeVar

T = TypeVar("T")


class SingleFlight(Generic[T]):
    """The work that is under way, by key. It keeps no result: that is for the cache in front of it."""

    def __init__(self) -> None:
        self._running: dict[str, asyncio.Future[T]] = {}

    def __contains__(self, key: str) -> bool:
        return self._find(key) is not None

    def start(self, key: str, work: Callable[[], Awaitable[T]]) -> asyncio.Future[T]:
        """The key's work in a task of its own, begun now unless it is under way. It outlives those who wait for it.

        The future is shared, so wait with `asyncio.wait` or `asyncio.shield`, which cannot cancel it.
        """
        if not (task := self._find(key)):
            task = self._running[key] = asyncio.ensure_future(work())
            task.add_done_callback(partial(self._ended, key))
        return task

    async def run(self, key: str, work: Callable[[], Awaitable[T]]) -> T:
        """The result of the key's work, which the first caller does in their own task and under their own deadline.

        If they are cancelled, one of those who waited takes over.
        """
        while shared := self._find(key):
            await asyncio.wait([shared])
            if not shared.cancelled():
                return shared.result()
        ours: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._running[key] = ours
        try:
            ours.set_result(await work())
        except Exception as failure:
            ours.set_exception(failure)
        finally:
            ours.cancel()  # Does nothing once it has an outcome.
            self.forget(key, ours)
        return ours.result()

    def forget(self, key: str, future: asyncio.Future[T]) -> None:
        """Let the next caller begin anew, unless one already has. The work itself goes on."""
        if self._running.get(key) is future:
            del self._running[key]

    def _find(self, key: str) -> asyncio.Future[T] | None:
        future = self._running.get(key)
        return None if future is None or future.done() else future

    def _ended(self, key: str, future: asyncio.Future[T]) -> None:
        self.forget(key, future)
        if not future.cancelled():
            future.exception()  # Nobody may be left to read it, which asyncio would log.
