"""One paid job.

accepted ─▶ charged ─▶ (rendering) ─▶ rendered ─▶ saved
  │  └────────┴────────────┴─▶ refunding ─▶ refunded
  └─▶ refused

A job that has ended may still have to publish its draft, or hide its scene on Flash.
"""

import secrets
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from timepoint_api.caller import Caller, Identity, Scope
from timepoint_api.errors import Refusal
from timepoint_api.generation import JobKind
from timepoint_generation.images import Image
from timepoint_runtime import tracing


class State(StrEnum):
    ACCEPTED = "accepted"
    CHARGED = "charged"
    RENDERING = "rendering"  # The engine has it, under `render_id`.
    RENDERED = "rendered"  # From here on there is no refund, only retries.
    SAVED = "saved"
    REFUSED = "refused"
    REFUNDING = "refunding"
    REFUNDED = "refunded"


ENDED = (State.SAVED, State.REFUSED, State.REFUNDED)


def now() -> datetime:
    return datetime.now(UTC)


def acting_as(user_id: str) -> Caller:
    """Sees the graph as this user does. Their own credential was checked when they called."""
    return Caller(Identity.KEY, user_id, frozenset({Scope.READ, Scope.GENERATE}))


@dataclass(frozen=True, kw_only=True)
class Job:
    id: str = field(default_factory=lambda: f"job_{secrets.token_hex(12)}")
    owner: str
    kind: JobKind
    engine: str
    fingerprint: str  # Equal for equal requests.
    order: dict[str, Any]
    price: int
    trace: dict[str, str] = field(default_factory=tracing.carried_headers)
    created_at: datetime = field(default_factory=now)

    state: State = State.ACCEPTED
    state_since: datetime = field(default_factory=now)
    setbacks: int = 0  # Failed tries at the present step.
    lease: str | None = None
    due_at: datetime | None = field(default_factory=now)  # When any worker may take it. None: nothing is left to do.

    balance: int | None = None
    charge_in_doubt: bool = False
    render_id: str | None = None
    product: dict[str, Any] | None = None
    image: Image | None = None  # No column: it is stored by the move that brings the product.
    path: str | None = None
    published: bool = False
    must_publish: bool = False
    must_hide: bool = False
    failure: dict[str, Any] | None = None
    refund: str | None = None

    @property
    def spend_key(self) -> str:
        return f"{self.id}:charge"

    @property
    def has_work_left(self) -> bool:
        return self.state not in ENDED or self.must_publish or self.must_hide

    @property
    def is_worth_reporting(self) -> bool:
        """A caller waits for the end, and for one try at publishing."""
        return self.state in ENDED and not (self.must_publish and self.setbacks == 0)

    @property
    def seconds_in_state(self) -> float:
        return (now() - self.state_since).total_seconds()

    def becomes(self, state: State, **changes: Any) -> "Job":
        return replace(self, state=state, state_since=now(), setbacks=0, **changes)

    def fails(self, state: State, why: Refusal) -> "Job":
        failure = {"status": why.status, "refusal": why.to_wire()}
        return self.becomes(state, failure=failure, must_hide=self.render_id is not None)
