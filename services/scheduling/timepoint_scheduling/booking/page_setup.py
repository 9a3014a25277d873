"""A host's own page and its invite links."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy.exc import IntegrityError

from timepoint_api.caller import Caller
from timepoint_api.errors import InvalidArguments, NotFound
from timepoint_api.scheduling import hosts
from timepoint_api.scheduling.bookings import InviteEnded, LimitReached, NameTaken
from timepoint_api.scheduling.hosts import NewInvite, PageUpdate, Revocation
from timepoint_api.scheduling.pages import Hours, InviteOutcome, OwnPage, PageOutcome, PageSettings
from timepoint_api.text import one_line
from timepoint_api.time.arguments import NoArguments
from timepoint_api.tools import Route
from timepoint_scheduling.booking.desk import ASK_TO_CONFIRM, Change, Desk
from timepoint_scheduling.booking.diary import Diary
from timepoint_scheduling.booking.records import Invite, Page, new_token
from timepoint_scheduling.booking.spans import instant, spoken
from timepoint_scheduling.places import Places

MOST_ACTIVE_INVITES = 50
OFFICE_HOURS = {"days": ["mon", "tue", "wed", "thu", "fri"], "start": "09:00", "end": "17:00"}


@dataclass(frozen=True)
class PageTools:
    desk: Desk
    places: Places

    def routes(self) -> list[Route]:
        return [
            hosts.GET_MY_BOOKING_PAGE.served_by(self.get),
            hosts.UPDATE_BOOKING_PAGE.served_by(self.update),
            hosts.CREATE_INVITE_LINK.served_by(self.create_invite),
            hosts.REVOKE_INVITE_LINK.served_by(self.revoke_invite),
        ]

    async def get(self, caller: Caller, _: NoArguments) -> OwnPage:
        async with self.desk.read() as diary:
            return await self.desk.views.own_page(diary, await _own_page(diary, caller))

    async def update(self, caller: Caller, update: PageUpdate) -> PageOutcome:
        given = {name: value for name, value in update if value is not None and name in PageSettings.model_fields}
        if update.timezone:
            given["timezone"] = await self.places.zone_of(update.timezone)
        async with self.desk.change(hosts.UPDATE_BOOKING_PAGE, caller, update, caller.user) as change:
            old = await change.page(host_id=caller.user)
            settings = PageSettings.model_validate((dict(old.settings) if old else _defaults(caller, update)) | given)
            if (holder := await change.page(handle=settings.handle)) and holder.host_id != caller.user:
                raise _taken(settings.handle)
            read_back = _changes(old.settings if old else None, settings)
            if update.reset_calendar_feed:
                read_back += " The calendar feed gets a new address, and the old one stops working."
            if not await change.is_confirmed(read_back):
                return PageOutcome(confirmed=False, read_back=read_back, next_step=ASK_TO_CONFIRM)
            feed_token = old.feed_token if old and not update.reset_calendar_feed else new_token()
            page = Page(caller.user, caller.email, settings, feed_token)
            try:
                await change.save_page(page)
            except IntegrityError:  # Another host, under another lock, has just taken it.
                raise _taken(settings.handle) from None
            if old and old.in_calendar_events != page.in_calendar_events:
                await change.revise_events(caller.user)
            return PageOutcome(confirmed=True, read_back=read_back, page=await self.desk.views.own_page(change, page))

    async def create_invite(self, caller: Caller, new: NewInvite) -> InviteOutcome:
        async with self.desk.change(hosts.CREATE_INVITE_LINK, caller, new, caller.user) as change:
            page = await _own_page(change, caller)
            zone = page.settings.timezone
            ends_at = instant(new.expires_at, zone) if new.expires_at else None
            if ends_at and ends_at <= change.now:
                raise InvalidArguments(f"expiresAt: {spoken(ends_at, zone)} has passed.")
            statuses = [invite.status_at(change.now) for invite in await change.invites_of(caller.user)]
            if statuses.count("active") >= MOST_ACTIVE_INVITES:
                raise LimitReached(f"A page can have {MOST_ACTIVE_INVITES} active invite links.", "Revoke one first.")
            until = spoken(ends_at, zone) if ends_at else "it is revoked"
            read_back = f"Create the invite link {new.label!r}. Anyone who has it can ask for a meeting until {until}."
            invite = Invite(host_id=caller.user, label=new.label, created_at=change.now, ends_at=ends_at)
            return await self._save_if_confirmed(change, read_back, invite, page)

    async def revoke_invite(self, caller: Caller, revocation: Revocation) -> InviteOutcome:
        async with self.desk.change(hosts.REVOKE_INVITE_LINK, caller, revocation, caller.user) as change:
            if (invite := await change.invite(id=revocation.invite_id, host_id=caller.user)) is None:
                raise NotFound("The user's page has no invite link with this id.", "get_my_booking_page lists them.")
            if (status := invite.status_at(change.now)) != "active":
                raise InviteEnded(f"This invite link is already {status}.", "Nothing more is needed.")
            read_back = f"Revoke the invite link {invite.label!r} for good. Bookings made through it stay."
            revoked = replace(invite, revoked=True, ends_at=change.now)
            return await self._save_if_confirmed(change, read_back, revoked, await change.page_of(invite))

    async def _save_if_confirmed(self, change: Change, read_back: str, invite: Invite, page: Page) -> InviteOutcome:
        if not await change.is_confirmed(read_back):
            return InviteOutcome(confirmed=False, read_back=read_back, next_step=ASK_TO_CONFIRM)
        await change.save_invite(invite)
        link = self.desk.views.invite_link(invite, page, change.now)
        return InviteOutcome(confirmed=True, read_back=read_back, invite_link=link)


async def _own_page(diary: Diary, caller: Caller) -> Page:
    if page := await diary.page(host_id=caller.user):
        return page
    raise NotFound("The user has no booking page yet.", "Call update_booking_page with a handle and a timezone.")


def _defaults(caller: Caller, update: PageUpdate) -> dict[str, Any]:
    if not (update.handle and update.timezone):
        raise InvalidArguments("A new booking page needs a handle and a timezone.")
    return {"display_name": one_line(caller.name or update.handle)[:80], "weekly_hours": [OFFICE_HOURS]}


def _taken(handle: str) -> NameTaken:
    return NameTaken(f"The handle {handle} is taken.", "Choose another.")


def _changes(old: PageSettings | None, new: PageSettings) -> str:
    changed = [(name, value) for name, value in new if (value != getattr(old, name) if old else value)]
    settings = "; ".join(f"{name.replace('_', ' ')}: {_worded(value)}" for name, value in changed)
    if old is None:
        return f"Create a booking page with {settings}."
    if not changed:
        return "The page's settings stay as they are."
    read_back = f"Set {settings}. Existing bookings stay."
    if new.location != old.location:
        read_back += " Their location changes too, and their guests are sent no message."
    if new.handle != old.handle:
        read_back += f" Links to /book/{old.handle} stop working, and anyone can then take that handle."
    return read_back


def _worded(setting: object) -> str:
    match setting:
        case list(items):
            return ", ".join(map(_worded, items)) or "none"
        case Hours(days=days, start=start, end=end):
            return f"{' '.join(days)} {start} to {end}"
        case str(text):
            return repr(str(text))
    return str(setting)
