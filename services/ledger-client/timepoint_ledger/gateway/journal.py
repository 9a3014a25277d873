"""The journal's moves. Each is one transaction under the user's lock, and none calls the Gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_api.errors import Refusal
from timepoint_api.ledger import CreditsBusy, CreditsInDoubt, Grant, Refund, Spend
from timepoint_ledger.gateway.entry import OPEN, PENDING, UNDER_WAY, Entry, State
from timepoint_ledger.ledger import already_cancelled, not_pending
from timepoint_ledger.tables import Kind, journal
from timepoint_runtime.database import Database


@dataclass(frozen=True)
class Page:
    """One user's entries, while we hold that user's lock."""

    connection: AsyncConnection
    user_id: str
    lease: timedelta

    async def where(self, *conditions: ColumnElement[bool]) -> list[Entry]:
        query = select(journal).filter_by(user_id=self.user_id).where(*conditions).order_by(journal.c.id)
        return [Entry(**row._mapping) for row in await self.connection.execute(query)]

    async def find(self, kind: Kind, key: str) -> Entry | None:
        """Raises CreditsBusy if the entry has no outcome yet."""
        return _not_under_way(await self.where(journal.c.kind == kind, journal.c.key == key))

    async def doubt(self) -> Entry | None:
        """The user's entry in doubt. Raises CreditsBusy if one is under way instead."""
        return _not_under_way(await self.where(journal.c.state.in_(OPEN)))

    async def owed(self) -> int:
        return sum(entry.net for entry in await self.where(journal.c.state == State.OWED))

    async def add(self, kind: Kind, key: str, state: State, amount: int, description: str, offset_by: int = 0) -> Entry:
        now = datetime.now(UTC)
        row = journal.insert().values(
            user_id=self.user_id,
            kind=kind,
            key=key,
            state=state,
            amount=amount,
            offset_by=offset_by,
            description=description,
            created_at=now,
            due_at=now + self.lease,
        )
        return Entry(**(await self.connection.execute(row.returning(journal))).one()._mapping)

    async def add_credit(self, kind: Kind, key: str, amount: int, description: str) -> Entry:
        # Sending it during a doubt would spoil the balance that can settle the doubt.
        return await self.add(kind, key, State.OWED if await self.doubt() else State.CHECKING, amount, description)

    async def change(self, entry: Entry, **values: object) -> Entry:
        """Raises CreditsBusy if another process has moved the entry since it was read."""
        update = journal.update().filter_by(id=entry.id, state=entry.state).values(values).returning(journal)
        if row := (await self.connection.execute(update)).first():
            return Entry(**row._mapping)
        raise CreditsBusy

    async def use_owed(self, credits: int) -> None:
        for debt in await self.where(journal.c.state == State.OWED):
            if used := min(credits, debt.net):
                state = State.APPLIED if used == debt.net else State.OWED
                await self.change(debt, state=state, offset_by=debt.offset_by + used)
                credits -= used


def _not_under_way(found: list[Entry]) -> Entry | None:
    if found and found[0].state in UNDER_WAY:
        raise CreditsBusy
    return found[0] if found else None


@dataclass(frozen=True)
class Journal:
    """An `open_` method returns the key's earlier outcome, or a new entry. One that is CHECKING is the caller's."""

    database: Database
    lease: timedelta  # An entry under way for longer has lost its process.
    settle_after: timedelta

    async def open_spend(self, spend: Spend) -> Entry:
        key = spend.idempotency_key
        async with self._page(spend.user_id) as page:
            if earlier := await page.find(Kind.SPEND, key):
                return earlier
            if await page.find(Kind.REFUND, key):
                raise already_cancelled()
            if await page.doubt():
                raise CreditsInDoubt
            offset_by = min(spend.amount, await page.owed())
            return await page.add(Kind.SPEND, key, State.CHECKING, spend.amount, spend.description, offset_by)

    async def open_refund(self, refund: Refund) -> Entry:
        key = refund.spend_key
        async with self._page(refund.user_id) as page:
            if earlier := await page.find(Kind.REFUND, key):
                return earlier
            spend = await page.find(Kind.SPEND, key)
            if spend and spend.state == State.IN_DOUBT:
                return await page.add(Kind.REFUND, key, State.WAITING, spend.amount, refund.reason)
            if spend and spend.paid:
                return await page.add_credit(Kind.REFUND, key, spend.paid, refund.reason)
            return await page.add(Kind.REFUND, key, State.NOT_APPLIED, 0, refund.reason)

    async def open_grant(self, grant: Grant) -> Entry:
        key = grant.idempotency_key
        async with self._page(grant.user_id) as page:
            earlier = await page.find(Kind.GRANT, key)
            return earlier or await page.add_credit(Kind.GRANT, key, grant.credits, grant.description)

    async def intend(self, entry: Entry, balance: int) -> Entry:
        """Once this commits, the request counts as sent, whatever becomes of this process."""
        async with self._page(entry.user_id) as page:
            due_at = datetime.now(UTC) + self.lease
            return await page.change(entry, state=State.SENDING, balance_before=balance, due_at=due_at)

    async def conclude(self, entry: Entry, state: State, balance: int | None = None) -> Entry:
        """Record how an entry under way ended, with the Gateway's balance if that is known."""
        async with self._page(entry.user_id) as page:
            entry = await page.change(entry, state=state, due_at=datetime.now(UTC) + self.settle_after)
            if entry.kind == Kind.SPEND and state is not State.DECLINED:
                await page.use_owed(entry.offset_by)
            return entry if balance is None else await page.change(entry, balance_after=balance + await page.owed())

    async def withdraw(self, entry: Entry) -> None:
        """Forget an entry that the Gateway never received, so that its key can be tried again."""
        async with self._page(entry.user_id) as page:
            await page.connection.execute(journal.delete().filter_by(id=entry.id, state=entry.state))

    async def settle(self, entry: Entry, *, applied: bool, by: str) -> None:
        async with self._page(entry.user_id) as page:
            if not await page.where(journal.c.id == entry.id, journal.c.state == entry.state):
                raise not_pending(entry.id)
            if entry.state == State.OWED:
                if not applied:
                    raise Refusal(
                        f"Entry {entry.id} is owed, so it is already known not to have been applied.",
                        "Leave it to count towards the user's next price, or pay it and settle it as applied.",
                    )
                await page.doubt()  # A spend under way may be counting on these credits.
            unapplied = State.NOT_APPLIED if entry.kind == Kind.SPEND else State.OWED
            entry = await page.change(entry, state=State.APPLIED if applied else unapplied, settled_by=by)
            if entry.kind == Kind.SPEND and (refund := await page.find(Kind.REFUND, entry.key)):
                await page.change(refund, state=State.OWED if entry.paid else State.NOT_APPLIED, amount=entry.paid)

    async def entries(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Entry]:
        query = select(journal).where(*conditions).order_by(journal.c.id).limit(limit)
        async with self.database.read() as connection:
            return [Entry(**row._mapping) for row in await connection.execute(query)]

    async def latest(self, user_id: str, kind: Kind, limit: int) -> list[Entry]:
        """The newest entries that moved credits, or may have."""
        query = select(journal).filter_by(user_id=user_id, kind=kind).order_by(journal.c.id.desc()).limit(limit)
        moved = journal.c.state.in_([State.APPLIED, *PENDING]) | (
            (journal.c.state == State.NOT_APPLIED) & (journal.c.offset_by > 0)
        )
        async with self.database.read() as connection:
            return [Entry(**row._mapping) for row in await connection.execute(query.where(moved))]

    async def owed(self, user_id: str) -> int:
        async with self.database.read() as connection:
            return await Page(connection, user_id, self.lease).owed()

    async def count(self, state: State) -> int:
        async with self.database.read() as connection:
            return await connection.scalar(select(func.count()).where(journal.c.state == state)) or 0

    @asynccontextmanager
    async def _page(self, user_id: str) -> AsyncIterator[Page]:
        async with self.database.write(lock=f"ledger:{user_id}") as connection:
            yield Page(connection, user_id, self.lease)
