"""What the routes of sign-in share."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import RedirectResponse

from timepoint_api.caller import ANONYMOUS
from timepoint_edge.access.client import Client
from timepoint_edge.oauth.sign_in import OAuth
from timepoint_edge.routes.dependencies import TheEdge
from timepoint_edge.web.exchange import address_of


async def _oauth(edge: TheEdge) -> OAuth:
    assert edge.sign_in, "These routes are served only with a provider."
    return edge.sign_in


TheOAuth = Annotated[OAuth, Depends(_oauth)]


def stranger(request: Request) -> Client:
    """Here Authorization holds a client's secret or a stale token, so a sender is known only by address."""
    return Client(ANONYMOUS, address_of(request.scope))


async def _limited(request: Request, edge: TheEdge) -> None:
    await edge.limiter.overhead(stranger(request))


LIMITED_BY_ADDRESS = Depends(_limited)


def redirect(url: str) -> RedirectResponse:
    return RedirectResponse(url, 303, {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"})
