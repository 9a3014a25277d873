"""The ledger in our own database: entries that are only ever appended."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import and_, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_api.caller import SIGN_IN_NAMESPACE
from timepoint_api.ledger import (
    CreditKeyReused,
    Grant,
    GrantReceipt,
    Line,
    NotEnoughCredits,
    PendingEntry,
    Receipt,
    Refund,
    RefundOutcome,
    RefundReceipt,
    Settled,
    Settlement,
    Spend,
    Status,
    Tier,
)
from timepoint_ledger.ledger import Statement, already_cancelled, not_pending
from timepoint_ledger.settings import LedgerSettings
from timepoint_ledger.tables import Kind, entries
from timepoint_ledger.tiers import Tiers
from timepoint_runtime.database import Database

MONTHLY_CREDITS = {Tier.FREE: 0, Tier.EXPLORER: 100, Tier.CREATOR: 300, Tier.STUDIO: 1000}


@dataclass(frozen=True)
class Entry:
    amount: int
    change: int
    balance: int


@dataclass
class Book:
    """One user's entries, while we hold that user's lock."""

    connection: AsyncConnection
    user_id: str
    now: datetime
    length: int = 0
    balance: int = 0

    async def find(self, kind: Kind, key: str) -> Entry | None:
        query = select(*entries.c["amount", "change", "balance"]).filter_by(user_id=self.user_id, kind=kind, key=key)
        row = (await self.connection.execute(query)).first()
        return Entry(*row) if row else None

    async def append(self, kind: Kind, key: str, change: int, description: str) -> Entry:
        """A change that would overdraw is recorded too, as changing nothing."""
        amount = abs(change)
        if self.balance + change < 0:
            change = 0
        self.length += 1
        self.balance += change
        await self.connection.execute(
            entries.insert().values(
                user_id=self.user_id,
                number=self.length,
                kind=kind,
                key=key,
                amount=amount,
                change=change,
                balance=self.balance,
                description=description,
                created_at=self.now,
            )
        )
        return Entry(amount, change, self.balance)


@dataclass(frozen=True)
class BuiltInLedger:
    database: Database
    tiers: Tiers
    settings: LedgerSettings
    now: Callable[[], datetime] = partial(datetime.now, UTC)  # noqa: RUF009

    async def balance(self, user_id: str) -> int:
        async with self._book(user_id) as book:
            return book.balance

    async def spend(self, spend: Spend) -> Receipt:
        key = spend.idempotency_key
        async with self._book(spend.user_id) as book:
            entry = await book.find(Kind.SPEND, key)
            if entry is None:
                if await book.find(Kind.REFUND, key):
                    raise already_cancelled()
                entry = await book.append(Kind.SPEND, key, -spend.amount, spend.description)
        if entry.amount != spend.amount:
            raise CreditKeyReused
        if not entry.change:
            raise NotEnoughCredits(price=entry.amount, balance=entry.balance, get_credits=self.settings.get_credits)
        return Receipt(balance=entry.balance)

    async def refund(self, refund: Refund) -> RefundReceipt:
        key = refund.spend_key
        async with self._book(refund.user_id) as book:
            entry = await book.find(Kind.REFUND, key)
            if entry is None:
                spend = await book.find(Kind.SPEND, key)
                entry = await book.append(Kind.REFUND, key, -spend.change if spend else 0, refund.reason)
        outcome = RefundOutcome.REFUNDED if entry.change else RefundOutcome.NEVER_CHARGED
        return RefundReceipt(outcome=outcome, balance=entry.balance)

    async def grant(self, grant: Grant) -> GrantReceipt:
        key = grant.idempotency_key
        async with self._book(grant.user_id) as book:
            entry = await book.find(Kind.GRANT, key)
            if entry is None:
                entry = await book.append(Kind.GRANT, key, grant.credits, grant.description)
        if entry.amount != grant.credits:
            raise CreditKeyReused
        return GrantReceipt(status=Status.GRANTED, balance=entry.balance)

    async def statement(self, user_id: str, limit: int) -> Statement:
        refunds = entries.alias()
        its_refund = and_(refunds.c.user_id == user_id, refunds.c.kind == Kind.REFUND, refunds.c.key == entries.c.key)
        recent = (
            select(entries.c.created_at.label("at"), entries.c.amount.label("credits"), entries.c.description)
            .where(entries.c.user_id == user_id, entries.c.change != 0)
            .order_by(entries.c.number.desc())
            .limit(limit)
        )
        spends = recent.add_columns(refunds.c.number).outerjoin(refunds, its_refund).where(entries.c.kind == Kind.SPEND)
        async with self.database.read() as connection:
            charges = await connection.execute(spends)
            grants = await connection.execute(recent.where(entries.c.kind.not_in([Kind.SPEND, Kind.REFUND])))
        return Statement(
            [Line(**row, status=Status.REFUNDED if row["number"] else Status.CHARGED) for row in charges.mappings()],
            [Line(**row, status=Status.GRANTED) for row in grants.mappings()],
        )

    async def pending(self, after: int, limit: int) -> list[PendingEntry]:
        """Every entry here is certain."""
        return []

    async def settle(self, settlement: Settlement) -> Settled:
        raise not_pending(settlement.id)

    async def sweep(self) -> None:
        """Give this month's credits to the subscribers who have not called in it."""
        for user_id in await self.tiers.subscribers():
            await self.balance(user_id)

    @asynccontextmanager
    async def _book(self, user_id: str) -> AsyncIterator[Book]:
        """The user's book, with every credit that is due to them already in it."""
        tier = await self.tiers.of(user_id)
        last = select(*entries.c["number", "balance"]).filter_by(user_id=user_id).order_by(entries.c.number.desc())
        async with self.database.write(lock=f"ledger:{user_id}") as connection:
            book = Book(connection, user_id, self.now(), *(await connection.execute(last.limit(1))).first() or ())
            await self._welcome(book)
            await self._add_allowance(book, tier)
            yield book

    async def _welcome(self, book: Book) -> None:
        entitled = self.settings.signup_credits_for_sign_ins or not book.user_id.startswith(SIGN_IN_NAMESPACE)
        if entitled and not await book.find(Kind.SIGNUP, ""):
            await book.append(Kind.SIGNUP, "", self.settings.signup_credits, "Sign-up credits")

    async def _add_allowance(self, book: Book, tier: Tier) -> None:
        """An upgrade adds only the difference, so changing tiers back and forth earns nothing."""
        if tier is Tier.FREE:
            return
        month = f"{book.now:%Y-%m}"
        granted = await book.connection.scalar(
            select(func.sum(entries.c.change))
            .filter_by(user_id=book.user_id, kind=Kind.ALLOWANCE)
            .where(entries.c.key.startswith(month))
        )
        if (due := MONTHLY_CREDITS[tier] - (granted or 0)) > 0:
            await book.append(Kind.ALLOWANCE, f"{month}:{tier}", due, f"{tier.title()} credits for {month}")
