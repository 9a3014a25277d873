"""What both ledgers promise."""

from dataclasses import dataclass
from typing import Protocol

from timepoint_api.errors import NotFound
from timepoint_api.ledger import (
    ChargeDeclined,
    Grant,
    GrantReceipt,
    Line,
    PendingEntry,
    Receipt,
    Refund,
    RefundReceipt,
    Settled,
    Settlement,
    Spend,
)


@dataclass(frozen=True)
class Statement:
    charges: list[Line]
    grants: list[Line]
    owed: int = 0


class Ledger(Protocol):
    """Each idempotency key is applied once. After a retryable refusal, ask again with the same key."""

    async def balance(self, user_id: str) -> int: ...

    async def statement(self, user_id: str, limit: int) -> Statement: ...

    async def spend(self, spend: Spend) -> Receipt:
        """A refusal for lack of credits is remembered, so a late duplicate cannot spend a later top-up."""

    async def refund(self, refund: Refund) -> RefundReceipt:
        """If the spend has not arrived yet, it never will be charged."""

    async def grant(self, grant: Grant) -> GrantReceipt: ...

    async def pending(self, after: int, limit: int) -> list[PendingEntry]: ...

    async def settle(self, settlement: Settlement) -> Settled: ...

    async def sweep(self) -> None:
        """Do whatever falls due with time alone."""


def already_cancelled() -> ChargeDeclined:
    return ChargeDeclined("This request was cancelled before its charge arrived.")


def not_pending(entry_id: int) -> NotFound:
    return NotFound(f"Entry {entry_id} is not in doubt or owed.", "List those that are: timepoint credits pending.")
