"""Two edges behind one address, and the apps and browsers that sign in there."""

import json
import re
import secrets
import ssl
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from tests.support.edge import RunningEdge, running_edge
from tests.support.oidc import Provider
from timepoint_edge.oauth.documents import ClientDocuments

CALLBACK = "http://127.0.0.1/callback"
PUBLIC_ADDRESS = "93.184.215.14"  # Only ever given to the transport below, which connects to nothing.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Spares each client the loading of certificates.


@dataclass
class Internet(httpx.AsyncBaseTransport):
    """Names and documents, in memory."""

    addresses: dict = field(default_factory=lambda: {"app.example": [PUBLIC_ADDRESS]})
    pages: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    def documents(self):
        return ClientDocuments(self.resolve, self)

    def publish(self, **changes):
        url = f"https://app.example/{secrets.token_hex(4)}.json"
        document = {"client_id": url, "client_name": "Published App", "redirect_uris": [CALLBACK]} | changes
        self.pages[httpx.URL(url).path] = (200, json.dumps(document).encode())
        return url

    async def resolve(self, host):
        if host not in self.addresses:
            raise OSError("No such name")
        return self.addresses[host]

    async def handle_async_request(self, request):
        self.requests.append(request)
        status, body = self.pages.get(request.url.path, (404, b""))
        return httpx.Response(status, headers={"Location": "/elsewhere.json"}, stream=httpx.ByteStream(body))


class Browser(httpx.AsyncClient):
    """Keeps cookies, and takes one step at a time."""

    def __init__(self):
        super().__init__(
            headers={"Accept": "text/html"},
            timeout=60,
            verify=NO_TLS,
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    async def consent_page(self, url):
        response = await self.get(url)
        assert "/oauth/consent" in response.headers.get("location", ""), (response.headers, response.text)
        return await self.send(response.next_request)

    async def answer(self, consent, answer="allow"):
        return await self.post(consent.url, data={"csrf": csrf_in(consent), "answer": answer})

    async def at_provider(self, sent_there, subject):
        """The address that the provider sends the browser back to."""
        return (await self.post(sent_there.headers["location"], data={"sub": subject})).headers["location"]

    async def signs_in(self, url, subject):
        """The address that the app is called back at."""
        back = await self.at_provider(await self.answer(await self.consent_page(url)), subject)
        return httpx.URL((await self.get(back)).headers["location"])


def csrf_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


@dataclass
class App:
    site: "Site"
    client_id: str
    secret: str | None = None
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48))

    def authorization_url(self, **changes):
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": CALLBACK,
            "state": "the app's state",
            "code_challenge": create_s256_code_challenge(self.verifier),
            "code_challenge_method": "S256",
            "resource": f"{self.site.url}/mcp/time",
        } | changes
        return str(httpx.URL(f"{self.site.url}/authorize", params={k: v for k, v in query.items() if v is not None}))

    async def called_back(self, subject=None, **changes):
        async with Browser() as browser:
            subject = subject or await self.site.provider.new_person()
            return await browser.signs_in(self.authorization_url(**changes), subject)

    async def code(self, subject=None, **changes):
        return (await self.called_back(subject, **changes)).params["code"]

    async def post(self, path, **form):
        credentials = {"client_id": self.client_id} | ({"client_secret": self.secret} if self.secret else {})
        return await self.site.front.http.post(path, data=credentials | form)

    async def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": CALLBACK} | changes
        return (await self.post("/token", grant_type="authorization_code", **form)).json()

    async def tokens(self, subject=None, **changes):
        return await self.redeem(await self.code(subject, **changes))

    async def token(self, subject=None, **changes):
        return (await self.tokens(subject, **changes))["access_token"]

    async def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]} | changes
        return (await self.post("/token", **form)).json()


@dataclass
class Site:
    front: RunningEdge  # The public address.
    edges: list[RunningEdge]
    environment: dict
    provider: Provider
    internet: Internet

    @property
    def url(self):
        return self.front.url

    async def register(self, **metadata):
        usual = {"client_name": "Planner", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        return await self.front.http.post("/register", json=usual | metadata)

    async def app(self, **metadata):
        registered = (await self.register(**metadata)).raise_for_status().json()
        return App(self, registered["client_id"], registered.get("client_secret"))

    async def statuses(self, token, path="/mcp/time"):
        """What each edge makes of a token."""
        return {(await edge.rpc("ping", key=token, path=path)).status_code for edge in self.edges}

    async def refuses(self, token):
        return await self.statuses(token) == {401}


@asynccontextmanager
async def lone_edge(environment, provider, *services):
    async with running_edge(provider.settings | environment, *services) as edge:
        yield Site(edge, [edge], environment, provider, Internet())
