"""The client for a backend that is on the path of most calls. It stands apart, since aiohttp is slow to import."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from json import dumps
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import httpx
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError, StreamWriter
from yarl import URL

from timepoint_runtime import metrics, tracing
from timepoint_runtime.outbound import CONNECT_SECONDS, IDLE_SECONDS, MOST_CONNECTIONS, USER_AGENT, tls_context
from timepoint_runtime.proxies import proxy_for
from timepoint_runtime.timeouts import CoarseTimeout


class HttpResponse(NamedTuple):
    """A whole response, as `LeanClient` returns it."""

    status: int
    body: bytes
    headers: Mapping[str, str]
    address: str

    @property
    def url(self) -> URL:
        return URL(self.address, encoded=True)

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_server_error(self) -> bool:
        return 500 <= self.status < 600


class LeanClient:
    """aiohttp's connections and parser without its session, whose redirects, cookies and hooks would double the cost.

    It is traced and counted like `http_client`, trusts the same certificates, and follows no redirect.
    """

    def __init__(self, root: str, headers: Mapping[str, str], *, timeout: float) -> None:
        self._root = root
        self._headers = {**USER_AGENT, **headers}
        self._host = httpx.URL(root).host
        self._proxy = proxy_for(root)
        self._timeout, self._connect_timeout = timeout, aiohttp.ClientTimeout(connect=min(timeout, CONNECT_SECONDS))
        self._pool = aiohttp.TCPConnector(limit=MOST_CONNECTIONS, keepalive_timeout=IDLE_SECONDS)
        url = URL(root, encoded=True)
        # A proxy that opens no tunnel is sent the whole address.
        origin = str(url.origin()) if self._proxy and url.scheme == "http" else ""
        self._prefix = origin + urlsplit(root).path

    async def request(
        self, method: str, target: str, *, headers: Mapping[str, str] | None = None, json: Any = None
    ) -> HttpResponse:
        """Send one request.

        `target` is added to the root as it is, already encoded. Raises TimeoutError or aiohttp.ClientError.
        """
        headers, body = dict(headers or {}), b"" if json is None else dumps(json).encode()
        if method != "GET":
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(body))}
        outcome = "failed"
        try:
            with tracing.calling(f"{method} {self._host}", headers):
                try:
                    response = await self._exchange(method, target, headers, body)
                except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as failure:
                    if method != "GET" or isinstance(failure, aiohttp.ClientConnectorError):
                        raise
                    # The server may have closed a kept connection just as we took it.
                    response = await self._exchange(method, target, headers, body)
            outcome = f"{response.status // 100}xx"
            return response
        finally:
            metrics.labelled(metrics.BACKEND_REQUESTS, self._host, outcome).inc()

    async def aclose(self) -> None:
        await self._pool.close()

    @cached_property
    def _template(self) -> aiohttp.ClientRequest:
        """What all requests share: where to connect and how, and the usual headers."""
        url, proxy = URL(self._root, encoded=True), URL(self._proxy) if self._proxy else None
        loop = asyncio.get_running_loop()
        return aiohttp.ClientRequest("GET", url, headers=self._headers, proxy=proxy, ssl=tls_context(), loop=loop)

    async def _connect(self) -> Connection:
        """One on which nothing has come since its last response, such as the 408 of a server that is closing it."""
        for _ in range(MOST_CONNECTIONS + 1):
            connection = await self._pool.connect(self._template, [], self._connect_timeout)
            if connection.protocol is not None and not connection.protocol.should_close:
                return connection
            connection.close()
        raise aiohttp.ClientConnectionError("The server speaks before it is asked.")

    async def _exchange(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> HttpResponse:
        connection = await self._connect()
        try:
            protocol = connection.protocol
            assert protocol is not None
            protocol.set_response_params(read_until_eof=True)
            all_headers = self._template.headers.copy()
            all_headers.update(headers)
            writer = StreamWriter(protocol, asyncio.get_running_loop())
            with CoarseTimeout(self._timeout):
                await writer.write_headers(f"{method} {self._prefix}{target} HTTP/1.1", all_headers)
                await writer.write(body, drain=False)
                head, content = await protocol.read()
                while head.code < 200:
                    head, content = await protocol.read()
                response = HttpResponse(head.code, await content.read(), head.headers, self._root + target)
            connection.release()
            return response
        except HttpProcessingError as error:
            raise aiohttp.ClientPayloadError("The response is not HTTP.") from error
        finally:
            connection.close()  # Unless it was released: the rest of this response must not be taken for the next.
