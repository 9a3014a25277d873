"""Trades an API key for a bus token at the edge, and renews it."""

import asyncio
import time
from contextlib import suppress

import httpx

from timepoint_api.errors import Refusal, Unavailable

_RETRY_SECONDS = 5


class BusTokens:
    def __init__(self, edge: httpx.AsyncClient, api_key: str) -> None:
        self._edge = edge
        self._api_key = api_key.strip()  # One read from a file ends in a newline.
        self._token = ""
        self._renew_at = self._expires_at = 0.0
        self._renewing = asyncio.Lock()

    async def current(self) -> str:
        """A token is renewed at half its life, so the edge can be away for the other half."""
        async with self._renewing:
            if time.time() >= self._renew_at:
                try:
                    await self._renew()
                except Refusal as refusal:
                    if not refusal.retryable or time.time() >= self._expires_at:
                        raise
                    self._renew_at = min(time.time() + _RETRY_SECONDS, self._expires_at)
            return self._token

    def discard(self, token: str) -> None:
        if token == self._token:
            self._renew_at = self._expires_at = 0

    async def _renew(self) -> None:
        asked_at = time.time()
        try:
            response = await self._edge.post("/token/bus", headers={"X-API-Key": self._api_key})
        except httpx.TransportError as error:
            raise Unavailable("The edge") from error
        if not response.is_success:
            raise _refusal_in(response)
        grant = response.json()
        self._token = grant["access_token"]
        self._renew_at, self._expires_at = asked_at + grant["expires_in"] / 2, asked_at + grant["expires_in"]


def _refusal_in(response: httpx.Response) -> Refusal:
    with suppress(ValueError, KeyError, TypeError):
        return Refusal.from_wire(response.json(), response.status_code)
    if response.is_server_error:
        return Unavailable("The edge")
    return Refusal(f"/token/bus answered {response.status_code}.", "Check that edge_url is the edge's base URL.")
