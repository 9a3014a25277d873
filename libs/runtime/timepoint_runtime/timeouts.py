"""A timeout for the path that every call takes. Nearly none expires, so setting and clearing one must cost little."""

import asyncio
import math
from types import TracebackType

TICK_SECONDS = 0.05

_due: dict[tuple[asyncio.AbstractEventLoop, int], set["CoarseTimeout"]] = {}  # By loop and tick.


class CoarseTimeout:
    """Like `asyncio.timeout`, but entered with a plain `with`, and up to a tick late: those of a tick share a timer."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._has_expired = False

    def __enter__(self) -> None:
        task = asyncio.current_task()
        assert task, "A timeout needs a task to cancel."
        self._task, self._cancelling = task, task.cancelling()
        self._peers = set() if self._seconds == math.inf else _due_in(task.get_loop(), self._seconds)
        self._peers.add(self)

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._peers.discard(self)
        if self._has_expired and self._task.uncancel() <= self._cancelling and kind is asyncio.CancelledError:
            raise TimeoutError from error

    def expire(self) -> None:
        self._has_expired = True
        self._task.cancel()


def _due_in(loop: asyncio.AbstractEventLoop, seconds: float) -> set[CoarseTimeout]:
    tick = math.ceil((loop.time() + seconds) / TICK_SECONDS)
    if (due := _due.get((loop, tick))) is None:
        due = _due[loop, tick] = set()
        loop.call_at(tick * TICK_SECONDS, _expire, loop, tick)
    return due


def _expire(loop: asyncio.AbstractEventLoop, tick: int) -> None:
    for timeout in _due.pop((loop, tick)):
        timeout.expire()
