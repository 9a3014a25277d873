"""The client for a backend that is on the path of most calls. It stands apart, since aiohttp is slow to import."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import aiohttp
import httpx
from yarl import URL

from timepoint_runtime import metrics, tracing
from timepoint_runtime.outbound import CONNECT_SECONDS, IDLE_SECONDS, MOST_CONNECTIONS, USER_AGENT, tls_context
from timepoint_runtime.proxies import proxy_for


class HttpResponse(NamedTuple):
    """A whole response, as `LeanClient` returns it."""

    status: int
    body: bytes
    headers: Mapping[str, str]
    url: URL

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_server_error(self) -> bool:
        return 500 <= self.status < 600


class LeanClient:
    """An aiohttp client, which takes a fraction of httpx's CPU.

    It is traced and counted like `http_client`, trusts the same certificates, and follows no redirect.
    """

    def __init__(self, root: str, headers: Mapping[str, str], *, timeout: float) -> None:
        self._root = root
        self._host = httpx.URL(root).host
        self._proxy = proxy_for(root)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=MOST_CONNECTIONS, keepalive_timeout=IDLE_SECONDS),
            headers={**USER_AGENT, **headers},
            timeout=aiohttp.ClientTimeout(connect=min(timeout, CONNECT_SECONDS), sock_read=timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def request(
        self, method: str, target: str, *, headers: Mapping[str, str] | None = None, json: Any = None
    ) -> HttpResponse:
        """Send one request.

        `target` is added to the root as it is, already encoded. Raises TimeoutError or aiohttp.ClientError.
        """
        url, headers = URL(self._root + target, encoded=True), dict(headers or {})
        outcome = "failed"
        try:
            with tracing.calling(f"{method} {self._host}", headers):
                async with self._session.request(
                    method,
                    url,
                    headers=headers,
                    json=json,
                    ssl=tls_context(),
                    allow_redirects=False,
                    proxy=self._proxy,
                ) as response:
                    outcome = f"{response.status // 100}xx"
                    return HttpResponse(response.status, await response.read(), response.headers, url)
        finally:
            metrics.labelled(metrics.BACKEND_REQUESTS, self._host, outcome).inc()

    async def aclose(self) -> None:
        await self._session.close()
