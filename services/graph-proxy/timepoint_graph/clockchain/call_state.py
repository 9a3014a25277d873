"""What one tool call has asked of Clockchain so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from timepoint_api.history.common import EdgeType
from timepoint_graph.moments import Moment
from timepoint_runtime.dispatch import seconds_left

_SECONDS_TO_FINISH = 4


@dataclass(slots=True)
class CallState:
    budget: int
    stated_links_only: bool = False  # It wants a moment and its stated links, in as few requests as can be.
    is_reusable: bool = True  # Nothing but `seen` has shaped its result: no failure, and no read of our database.
    stale_seconds: float | None = None  # The age of the oldest answer that stood in for a fresh one.
    seen: dict[str, Any] = field(default_factory=dict)  # No call asks the same thing twice, even with the cache off.
    moments: dict[str, Moment | None] = field(default_factory=dict)  # By id. None if hidden from this caller.
    link_types: dict[str, frozenset[EdgeType] | None] = field(default_factory=dict)
    drafts: set[str] = field(default_factory=set)  # The ids that are in our database, not in Clockchain.

    @property
    def is_spent(self) -> bool:
        return self.budget <= 0 or seconds_left() < _SECONDS_TO_FINISH


_current: ContextVar[CallState] = ContextVar("call")


def current_call() -> CallState:
    return _current.get()


@contextmanager
def tracking(call: CallState) -> Iterator[CallState]:
    token = _current.set(call)
    try:
        yield call
    finally:
        _current.reset(token)
