"""How records are shown to the people whom they concern."""

from dataclasses import dataclass
from datetime import datetime

from timepoint_api.scheduling.bookings import (
    BookingDetail,
    BookingFilter,
    BookingOutcome,
    Bookings,
    BookingView,
    MeetingTime,
    Reschedule,
    Status,
)
from timepoint_api.scheduling.pages import InviteLink, OwnPage
from timepoint_api.wire import MAX_RESULT_CHARACTERS
from timepoint_scheduling.booking.desk import ASK_TO_CONFIRM, Change
from timepoint_scheduling.booking.diary import Diary
from timepoint_scheduling.booking.records import Booking, Invite, Page, Party
from timepoint_scheduling.booking.spans import Span, iso, spoken

ENDED_INVITES_SHOWN = 10


def in_both_zones(time: Span, booking: Booking, page: Page) -> str:
    for_guest, for_host = spoken(time.start, booking.guest_zone), spoken(time.start, page.settings.timezone)
    return f"{time.minutes} minutes on {for_guest} for the guest, which is {for_host} for the host"


def quoted(label: str, words: str) -> str:
    return f" {label}: {words!r}." if words else ""


@dataclass(frozen=True)
class Views:
    public_url: str

    async def outcome(self, change: Change, read_back: str, after: Booking, page: Page, about: Span) -> BookingOutcome:
        """Save the booking if the read-back is confirmed, and say which it was."""
        time = _meeting_time(about, after, page)
        if not await change.is_confirmed(read_back):
            return BookingOutcome(confirmed=False, read_back=read_back, next_step=ASK_TO_CONFIRM, time=time)
        await change.save_booking(after)
        return BookingOutcome(
            confirmed=True,
            read_back=read_back,
            next_step="The host has yet to answer: check with get_booking_status."
            if after.awaits_answer(change.now)
            else None,
            time=time,
            booking=self.detail(after, page, change.now),
        )

    def detail(self, booking: Booking, page: Page, now: datetime) -> BookingDetail:
        ics = None
        if booking.sequence is not None:
            from timepoint_scheduling.booking.ics import booking_file

            ics = booking_file(booking, page)
        return BookingDetail(**dict(self._booking(booking, page, now)), ics=ics)

    async def listing(self, diary: Diary, party: Party, user_id: str, wanted: BookingFilter) -> Bookings:
        found = await diary.listed(party, user_id, wanted)
        one_per_host = {booking.host_id: booking for booking in found}
        pages = {host_id: await diary.page_of(booking) for host_id, booking in one_per_host.items()}
        shown, room = [], MAX_RESULT_CHARACTERS - 500
        for booking in found[: wanted.limit]:
            view = self._booking(booking, pages[booking.host_id], diary.now)
            if (room := room - len(view.model_dump_json())) < 0:
                break
            shown.append(view)
        truncated = len(shown) < len(found)
        return Bookings(
            bookings=shown, truncated=truncated, next_offset=wanted.offset + len(shown) if truncated else None
        )

    async def own_page(self, diary: Diary, page: Page) -> OwnPage:
        links = [self.invite_link(invite, page, diary.now) for invite in await diary.invites_of(page.host_id)]
        active = [link for link in links if link.status == "active"]
        ended = [link for link in links if link.status != "active"]
        return OwnPage(
            **dict(page.settings),
            url=f"{self.public_url}/book/{page.settings.handle}",
            calendar_feed_url=f"{self.public_url}/calendar/feeds/{page.feed_token}.ics",
            invite_links=active + ended[:ENDED_INVITES_SHOWN],
        )

    def invite_link(self, invite: Invite, page: Page, now: datetime) -> InviteLink:
        return InviteLink(
            invite_id=invite.id,
            label=invite.label,
            url=f"{self.public_url}/invite/{invite.token}",
            status=invite.status_at(now),
            expires_at=iso(invite.ends_at, page.settings.timezone) if invite.ends_at else None,
        )

    def _booking(self, booking: Booking, page: Page, now: datetime) -> BookingView:
        answer_by = booking.answer_by if booking.awaits_answer(now) else None
        reschedule = None
        if booking.proposed:
            reschedule = Reschedule(
                status="pending" if answer_by else "expired" if booking.answer_by else "declined",
                time=_meeting_time(booking.proposed, booking, page),
            )
        return BookingView(
            booking_id=booking.id,
            status=booking.status_at(now),
            time=_meeting_time(booking.time, booking, page),
            host_handle=page.settings.handle,
            host_name=page.settings.display_name,
            guest_name=booking.guest_name,
            guest_email=booking.guest_email,
            note=booking.note,
            reason=booking.reason,
            cancelled_by=booking.cancelled_by,
            answer_by=iso(answer_by, page.settings.timezone) if answer_by else None,
            reschedule=reschedule,
            location=page.settings.location if booking.status is Status.APPROVED else None,
            ics_url=None if booking.sequence is None else f"{self.public_url}/calendar/events/{booking.file_token}.ics",
        )


def _meeting_time(time: Span, booking: Booking, page: Page) -> MeetingTime:
    return MeetingTime(
        guest=time.seen_in(booking.guest_zone), host=time.seen_in(page.settings.timezone), duration_minutes=time.minutes
    )
