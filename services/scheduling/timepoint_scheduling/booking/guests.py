"""What a guest can do: look at a host's open times, ask for one, move it, or cancel."""

from dataclasses import dataclass, replace
from datetime import timedelta

from timepoint_api.caller import Caller, Scope
from timepoint_api.errors import InvalidArguments, NotFound
from timepoint_api.scheduling import guests
from timepoint_api.scheduling.bookings import (
    BookingDetail,
    BookingFilter,
    BookingId,
    BookingOutcome,
    Bookings,
    InviteEnded,
    LimitReached,
    SlotUnavailable,
    Status,
    WrongStatus,
)
from timepoint_api.scheduling.common import one_line
from timepoint_api.scheduling.guests import BookingRequest, Ending, Host, NewTime, OpenTimes, Slot, SlotSearch
from timepoint_api.scheduling.pages import HostProfile, Visibility
from timepoint_api.scheduling.web import VIEW_BOOKING_PAGE, PageView
from timepoint_api.tools import Route
from timepoint_scheduling.booking.desk import Desk
from timepoint_scheduling.booking.diary import Diary
from timepoint_scheduling.booking.records import Booking, Page
from timepoint_scheduling.booking.slots import open_times
from timepoint_scheduling.booking.spans import Span, instant, iso, local, spoken
from timepoint_scheduling.booking.views import Views, in_both_zones, quoted
from timepoint_scheduling.places import Places

MOST_UNANSWERED = 5  # From one guest to one host.


@dataclass(frozen=True)
class GuestTools:
    desk: Desk
    views: Views
    places: Places
    patience: timedelta

    def routes(self) -> list[Route]:
        return [
            guests.GET_HOST_BOOKING_PROFILE.served_by(self.profile),
            guests.FIND_HOST_SLOTS.served_by(self.find_slots),
            guests.REQUEST_BOOKING.served_by(self.request),
            guests.RESCHEDULE_BOOKING.served_by(self.reschedule),
            guests.CANCEL_BOOKING.served_by(self.cancel),
            guests.GET_BOOKING_STATUS.served_by(self.status),
            guests.LIST_MY_BOOKING_REQUESTS.served_by(self.list_mine),
            VIEW_BOOKING_PAGE.served_by(self.view_page),
        ]

    async def profile(self, caller: Caller, host: Host) -> HostProfile:
        async with self.desk.read() as diary:
            return _profile(await _page_named(diary, caller, host))

    async def find_slots(self, caller: Caller, search: SlotSearch) -> OpenTimes:
        return (await self.view_page(caller, search)).times

    async def view_page(self, caller: Caller, search: SlotSearch) -> PageView:
        zone = search.timezone and await self.places.zone_of(search.timezone)
        minutes = search.duration_minutes
        async with self.desk.read() as diary:
            if search.booking_id:
                booking = await _own_booking(diary, caller, search.booking_id)
                booking.must_be_ahead(diary.now)
                page = await diary.page_of(booking)
                zone, minutes = zone or booking.guest_zone, minutes or booking.time.minutes
            else:
                page = await _page_named(diary, caller, search)
            busy = await diary.busy(page.host_id, apart_from=search.booking_id or "")
        host_zone, minutes = page.settings.timezone, _length(page, minutes)
        zone = zone or host_zone
        earliest = max(diary.now, instant(search.earliest, zone)) if search.earliest else diary.now
        first_day = local(earliest, zone).date()
        times = open_times(page.settings, minutes, busy, now=diary.now, earliest=earliest)
        slots: list[Slot] = []
        next_from, truncated = None, False
        for time in () if page.settings.visibility is Visibility.PAUSED else times:
            in_range = (local(time.start, zone).date() - first_day).days < search.days
            if not in_range or len(slots) == search.limit:
                next_from, truncated = iso(time.start, zone), in_range
                break
            seen = time.seen_in(zone)
            slots.append(
                Slot(weekday=seen.weekday, start=seen.start, end=seen.end, host_start=iso(time.start, host_zone))
            )
        found = OpenTimes(
            handle=page.settings.handle,
            timezone=zone,
            host_timezone=host_zone,
            duration_minutes=minutes,
            slots=slots,
            truncated=truncated,
            next_from=next_from,
        )
        return PageView(host=_profile(page), times=found)

    async def request(self, caller: Caller, request: BookingRequest) -> BookingOutcome:
        zone = await self.places.zone_of(request.timezone)
        async with self.desk.read() as diary:
            host_id = (await _page_named(diary, caller, request)).host_id
        async with self.desk.change(guests.REQUEST_BOOKING, caller, request, host_id) as change:
            page = await _page_named(change, caller, request)
            time = Span.lasting(_length(page, request.duration_minutes), instant(request.start, zone))
            booking = Booking(
                host_id=page.host_id,
                guest_id=caller.user,
                guest_name=request.name or one_line(caller.name or caller.email or "Guest")[:80],
                guest_email=caller.email,
                guest_zone=zone,
                note=request.note,
                time=time,
                answer_by=min(change.now + self.patience, time.start),
                updated_at=change.now,
            )
            await _must_be_open(change, booking, page)
            read_back = (
                f"Ask {_host(page)} for {in_both_zones(time, booking, page)}. The host will see the name "
                f"{booking.guest_name!r} and the user's email address, and must approve.{quoted('Note', booking.note)}"
            )
            return await self.views.outcome(change, read_back, booking, page, time)

    async def reschedule(self, caller: Caller, new: NewTime) -> BookingOutcome:
        zone = new.timezone and await self.places.zone_of(new.timezone)
        host_id = await self._host_of(caller, new.booking_id)
        async with self.desk.change(guests.RESCHEDULE_BOOKING, caller, new, host_id) as change:
            booking = await _own_booking(change, caller, new.booking_id)
            booking.must_be_ahead(change.now)
            booking = replace(booking, guest_zone=zone or booking.guest_zone)
            page = await change.page_of(booking)
            minutes = _length(page, new.duration_minutes or booking.time.minutes)
            time = Span.lasting(minutes, instant(new.start, booking.guest_zone))
            if time == booking.time:
                raise InvalidArguments("The booking is already at that time.", "Choose another with find_host_slots.")
            moved = booking.moved(time, self.patience, change.now)
            await _must_be_open(change, moved, page)
            fate = "stands until the host approves" if moved.proposed else "was not yet approved, and is withdrawn"
            read_back = (
                f"Ask {_host(page)} to move the meeting to {in_both_zones(time, moved, page)}. "
                f"The old time, {in_both_zones(booking.time, moved, page)}, {fate}."
            )
            return await self.views.outcome(change, read_back, moved, page, time)

    async def cancel(self, caller: Caller, ending: Ending) -> BookingOutcome:
        host_id = await self._host_of(caller, ending.booking_id)
        async with self.desk.change(guests.CANCEL_BOOKING, caller, ending, host_id) as change:
            booking = await _own_booking(change, caller, ending.booking_id)
            cancelled = booking.cancelled("guest", ending.reason, change.now)
            page = await change.page_of(booking)
            action = "Cancel the meeting with" if booking.status is Status.APPROVED else "Withdraw the request to"
            when = in_both_zones(booking.time, booking, page)
            read_back = f"{action} {_host(page)}: {when}.{quoted('Reason', ending.reason)}"
            return await self.views.outcome(change, read_back, cancelled, page, booking.time)

    async def status(self, caller: Caller, wanted: BookingId) -> BookingDetail:
        may_host = caller.holds(Scope.BOOKING_HOST) and caller.email_verified
        async with self.desk.read() as diary:
            hosted = await diary.booking(id=wanted.booking_id, host_id=caller.user) if may_host else None
            booking = hosted or await _own_booking(diary, caller, wanted.booking_id)
            return self.views.detail(booking, await diary.page_of(booking), diary.now)

    async def list_mine(self, caller: Caller, wanted: BookingFilter) -> Bookings:
        async with self.desk.read() as diary:
            return await self.views.listing(diary, "guest", caller.user, wanted)

    async def _host_of(self, caller: Caller, booking_id: str) -> str:
        async with self.desk.read() as diary:
            return (await _own_booking(diary, caller, booking_id)).host_id


async def _own_booking(diary: Diary, caller: Caller, booking_id: str) -> Booking:
    if booking := await diary.booking(id=booking_id, guest_id=caller.user):
        return booking
    raise NotFound("The user has requested no booking with this id.", "list_my_booking_requests gives their ids.")


async def _page_named(diary: Diary, caller: Caller, host: Host) -> Page:
    if host.invite:
        if (invite := await diary.invite(token=host.invite)) is None:
            raise NotFound("There is no such invite link.", "Check the link, or ask the host for a new one.")
        if (status := invite.status_at(diary.now)) != "active":
            raise InviteEnded(f"This invite link is {status}.", "Ask the host for a new one.")
        return await diary.page_of(invite)
    page = await diary.page(handle=host.handle or "")
    if page is None or (page.settings.visibility is Visibility.INVITE_ONLY and page.host_id != caller.user_id):
        raise NotFound("No public booking page has this handle.", "Check it, or ask the host for an invite link.")
    return page


async def _must_be_open(diary: Diary, booking: Booking, page: Page) -> None:
    time, zone = booking.asked_for, booking.guest_zone
    if page.settings.visibility is Visibility.PAUSED:
        raise SlotUnavailable("This host is not taking requests at present.", "Try again another day.")
    busy = await diary.busy(page.host_id, apart_from=booking.id)
    nearest = next(open_times(page.settings, time.minutes, busy, now=diary.now, earliest=time.start), None)
    if nearest != time:
        raise SlotUnavailable(
            f"{spoken(time.start, zone)} is not one of the host's open times.",
            f"The next is {spoken(nearest.start, zone)}." if nearest else "Choose an earlier one.",
            nextOpen=iso(nearest.start, zone) if nearest else None,
        )
    others = [other for other in await diary.unanswered(page.host_id, booking.guest_id) if other.id != booking.id]
    if same := next((other for other in others if other.asked_for == time), None):
        raise WrongStatus("The user has already asked for this time.", "Wait for the host's answer.", bookingId=same.id)
    if len(others) >= MOST_UNANSWERED:
        raise LimitReached(
            f"This host has yet to answer {MOST_UNANSWERED} requests from the user.",
            "Wait for an answer, or withdraw a request.",
        )


def _length(page: Page, minutes: int | None) -> int:
    offered = page.settings.meeting_lengths
    if minutes and minutes not in offered:
        raise InvalidArguments(
            f"This host does not offer meetings of {minutes} minutes.",
            f"Choose one of these lengths: {', '.join(map(str, offered))}.",
        )
    return minutes or offered[0]


def _profile(page: Page) -> HostProfile:
    return HostProfile.model_validate(dict(page.settings))


def _host(page: Page) -> str:
    return f"{page.settings.display_name!r} (@{page.settings.handle})"
