"""A host's booking page, by handle or by invite link, in the visitor's own zone."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from timepoint_api.caller import Caller
from timepoint_api.errors import InvalidArguments, Refusal, describe_faults
from timepoint_api.scheduling.bookings import BookingFilter, BookingView
from timepoint_api.scheduling.guests import LIST_MY_BOOKING_REQUESTS, Slot, SlotSearch
from timepoint_api.scheduling.web import VIEW_BOOKING_PAGE, PageView
from timepoint_api.time.refusals import AmbiguousLocation, UnresolvedLocation
from timepoint_api.tools import Service
from timepoint_edge.edge import Edge
from timepoint_edge.routes.dependencies import COUNTS_AS_A_CALL, TheEdge
from timepoint_edge.web.exchange import address_of
from timepoint_edge.web.pages import page

router = APIRouter(dependencies=[COUNTS_AS_A_CALL])

A_WEEK = {"days": 7, "limit": 200}
SEARCH_PARAMETERS = ("timezone", "durationMinutes", "from")


@dataclass(frozen=True)
class Visit:
    """What one address shows. The page keeps no state but its query."""

    view: PageView
    query: dict[str, str]
    chosen_start: str | None
    unclear_zone: Refusal | None

    @property
    def days(self) -> list[tuple[date, list[Slot]]]:
        by_day = groupby(self.view.times.slots, key=lambda slot: datetime.fromisoformat(slot.start).date())
        return [(day, list(slots)) for day, slots in by_day]

    @property
    def chosen(self) -> Slot | None:
        return next((slot for slot in self.view.times.slots if slot.start == self.chosen_start), None)

    def link(self, **changes: object) -> str:
        return "?" + urlencode({name: value for name, value in (self.query | changes).items() if value})

    @staticmethod
    def spoken(moment: str) -> str:
        local = datetime.fromisoformat(moment)
        return f"{local:%A} {local.day} {local:%B %Y at %H:%M}"


@dataclass(frozen=True)
class Guest:
    """A visitor who has signed in."""

    caller: Caller
    csrf: str
    requests: list[BookingView]  # To this host. We send no email, so the page is where they learn the answer.


@dataclass(frozen=True)
class Draft:
    """The request form as it was sent, and what came of it."""

    name: str
    note: str
    read_back: str | None = None
    refusal: Refusal | None = None


@router.get("/book/{handle}")
async def public_page(request: Request, edge: TheEdge, handle: str) -> Response:
    return await show(request, edge, await visit(request, edge, handle=handle))


@router.get("/invite/{token}")
async def invite_page(request: Request, edge: TheEdge, token: str) -> Response:
    return await show(request, edge, await visit(request, edge, invite=token))


async def visit(request: Request, edge: Edge, **host: str) -> Visit:
    """If the visitor's zone is unclear, the times are the host's, and the page says why."""
    query = {name: value for name in SEARCH_PARAMETERS if (value := request.query_params.get(name))}
    start = request.query_params.get("start")
    try:
        return Visit(await _view(edge, host | query), query, start, None)
    except (AmbiguousLocation, UnresolvedLocation) as unclear:
        del query["timezone"]
        return Visit(await _view(edge, host | query), query, start, unclear)


async def show(request: Request, edge: Edge, visit: Visit, draft: Draft | None = None) -> Response:
    public_url = edge.runtime.settings.public_url
    return page(
        "booking.html",
        status=draft.refusal.status if draft and draft.refusal else 200,
        can_sign_in=edge.sign_in is not None,
        guest=await _guest(request, edge, visit),
        draft=draft,
        visit=visit,
        host=visit.view.host,
        times=visit.view.times,
        page_url=public_url + request.url.path,
        mcp_url=f"{public_url}/mcp/time",
    )


async def _guest(request: Request, edge: Edge, visit: Visit) -> Guest | None:
    if not (edge.sign_in and (visitor := await edge.sign_in.visitor(request))):
        return None
    caller = visitor.person.as_client(visitor.terms.scopes, address_of(request.scope)).caller_at(Service.SCHEDULING)
    theirs = await edge.runtime.services.call(LIST_MY_BOOKING_REQUESTS, BookingFilter(limit=50), caller)
    to_this_host = [booking for booking in theirs.bookings if booking.host_handle == visit.view.times.handle]
    return Guest(caller, edge.sign_in.visitor_cookie.csrf_token(request), to_this_host)


async def _view(edge: Edge, wanted: dict[str, str]) -> PageView:
    try:
        search = SlotSearch.model_validate(wanted | A_WEEK)
    except ValidationError as invalid:
        raise InvalidArguments(describe_faults(invalid), "Check the link.") from None
    return await edge.runtime.services.call(VIEW_BOOKING_PAGE, search)
