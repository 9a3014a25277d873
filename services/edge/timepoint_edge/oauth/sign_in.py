"""The parts of sign-in, wired once."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete
from starlette.requests import Request

from timepoint_api.errors import BadCredential
from timepoint_edge.access.client import Client
from timepoint_edge.access.credentials import UnknownToken
from timepoint_edge.access.lookups import REVOCATION_POLL_SECONDS
from timepoint_edge.oauth import tables
from timepoint_edge.oauth.clients import Clients
from timepoint_edge.oauth.cookies import Cookie
from timepoint_edge.oauth.documents import ClientDocuments
from timepoint_edge.oauth.flows import FLOW_LASTS, Flow, Flows
from timepoint_edge.oauth.identity_provider import IdentityProvider
from timepoint_edge.oauth.known_tokens import KnownTokens
from timepoint_edge.oauth.people import People
from timepoint_edge.oauth.settings import SignInSettings
from timepoint_edge.oauth.tokens import LIFETIMES, Kind, Token, TokenStore
from timepoint_edge.offers import Endpoint
from timepoint_runtime.database import Database
from timepoint_runtime.tasks import every

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
# For this long a client that wakes with an old token is told that it expired, and is not taken for a guesser.
KEPT_AFTER_EXPIRY = timedelta(days=3)


class OAuth:
    def __init__(self, database: Database, settings: SignInSettings, public_url: str) -> None:
        self.public_url = public_url
        self.provider = IdentityProvider(settings, public_url)
        self.documents = ClientDocuments()
        self.clients = Clients(database)
        self.flows = Flows(database)
        self.people = People(database)
        self.tokens = TokenStore(database)
        secure = public_url.startswith("https:")
        self.browser_cookie = Cookie("timepoint_browser", FLOW_LASTS, secure)
        self.visitor_cookie = Cookie("timepoint_visitor", LIFETIMES[Kind.VISIT], secure)
        self._known = KnownTokens(self.tokens)
        self._database = database

    @asynccontextmanager
    async def running(self) -> AsyncIterator["OAuth"]:
        async with every(REVOCATION_POLL_SECONDS, self._known.forget_revoked), every(3600, self.prune):
            yield self

    def metadata_url(self, endpoint: Endpoint | None) -> str:
        return self.public_url + RESOURCE_METADATA_PATH + (endpoint.path if endpoint else "")

    def remembers(self, token: str) -> bool:
        return token in self._known

    async def bearer_of(self, token: str, address: str, endpoint: Endpoint | None) -> Client:
        found = await self._known.look_up(token)
        if found is None:
            raise UnknownToken("The token is not one of this server's.", "Sign in, or send an API key.")
        if not found.works:
            raise BadCredential("The token has expired or was revoked.", "Refresh it, or sign in again.")
        if endpoint and not found.terms.covers(endpoint.path):
            raise BadCredential(f"The token was issued for {found.terms.resource}.", f"Sign in for {endpoint.path}.")
        return found.person.as_client(found.terms.scopes, address)

    async def visitor(self, request: Request) -> Token | None:
        found = await self.tokens.find(Kind.VISIT, self.visitor_cookie.read(request))
        return found if found and found.works else None

    async def send_to_provider(self, flow_id: str, browser: str, flow: Flow) -> str:
        url, handshake = await self.provider.invitation(state=flow_id)
        await self.flows.save(flow_id, browser, flow.model_copy(update={"handshake": handshake}))
        return url

    async def prune(self) -> None:
        now = datetime.now(UTC)
        for table, before in ((tables.flows, now), (tables.clients, now), (tables.tokens, now - KEPT_AFTER_EXPIRY)):
            async with self._database.write(lock="pruning sign-in") as connection:
                await connection.execute(delete(table).where(table.c.expires_at < before))
        await self.clients.forget_surplus()
