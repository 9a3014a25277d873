"""Where a booking tool opens the diary, and where a write is read back before it may happen."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete

from timepoint_api.caller import Caller
from timepoint_api.scheduling.bookings import BookingOutcome, ReadBackRequired
from timepoint_api.scheduling.common import Write
from timepoint_api.tools import AnyTool
from timepoint_runtime.database import Database
from timepoint_scheduling.booking.diary import Diary
from timepoint_scheduling.booking.records import Booking, Page
from timepoint_scheduling.booking.spans import Span
from timepoint_scheduling.booking.views import Views, meeting_time
from timepoint_scheduling.metrics import BOOKING_WRITES
from timepoint_scheduling.tables import bookings, invites, read_backs

READ_BACK_LASTS = timedelta(minutes=10)
ASK_TO_CONFIRM = (
    "Nothing has changed yet. Show the user the readBack; if they agree, repeat the call with confirm: true."
)
WAIT_FOR_THE_HOST = "The host has yet to answer, and is sent no message. Check later with get_booking_status."


@dataclass(frozen=True)
class Change(Diary):
    """One call of a booking write. It holds the host's lock, so what it reads stays true until it ends."""

    views: Views
    tool: AnyTool
    caller: Caller
    arguments: Write
    host_id: str

    async def is_confirmed(self, read_back: str) -> bool:
        """Remember the read-back, or use it up. Its words are part of the match, so stale facts confirm nothing."""
        arguments = self.arguments.model_dump(mode="json", exclude={"confirm"})
        agreed = json.dumps([self.caller.user, self.host_id, self.tool.name, arguments, read_back])
        fingerprint = hashlib.sha256(agreed.encode()).hexdigest()
        if not self.arguments.confirm:
            await self._save(read_backs, {"fingerprint": fingerprint, "expires_at": self.now + READ_BACK_LASTS})
            BOOKING_WRITES.labels(self.tool.name, "read_back").inc()
            return False
        fresh = delete(read_backs).filter_by(fingerprint=fingerprint).where(read_backs.c.expires_at >= self.now)
        matched = (await self.connection.execute(fresh)).rowcount
        BOOKING_WRITES.labels(self.tool.name, "confirmed" if matched else "unmatched").inc()
        if not matched:
            raise ReadBackRequired
        return True

    async def save_if_confirmed(self, read_back: str, booking: Booking, page: Page, *, about: Span) -> BookingOutcome:
        time = meeting_time(about, booking, page)
        if not await self.is_confirmed(read_back):
            return BookingOutcome(confirmed=False, read_back=read_back, next_step=ASK_TO_CONFIRM, time=time)
        await self.save_booking(booking)
        next_step = WAIT_FOR_THE_HOST if booking.awaits_answer(self.now) else None
        saved = self.views.detail(booking, page, self.now)
        return BookingOutcome(confirmed=True, read_back=read_back, next_step=next_step, time=time, booking=saved)


@dataclass(frozen=True)
class Desk:
    database: Database
    clock: Callable[[], datetime]
    views: Views

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Diary]:
        async with self.database.read() as connection:
            yield Diary(self.database, connection, self.clock())

    @asynccontextmanager
    async def change(
        self, tool: AnyTool, caller: Caller, arguments: Write, host_id: str, *others: str
    ) -> AsyncIterator[Change]:
        """`others` are people whose diaries must also stand still."""
        async with self.database.write(lock={f"booking:{each}" for each in (host_id, *others)}) as connection:
            yield Change(self.database, connection, self.clock(), self.views, tool, caller, arguments, host_id)

    async def prune(self, retention: timedelta) -> None:
        now = self.clock()
        async with self.database.write(lock="booking-pruning") as connection:
            await connection.execute(delete(read_backs).where(read_backs.c.expires_at < now))
            await connection.execute(delete(invites).where(invites.c.ends_at < now - retention))
            await connection.execute(delete(bookings).where(bookings.c.ends_at < now - retention))
