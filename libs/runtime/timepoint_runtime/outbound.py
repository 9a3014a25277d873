"""HTTP clients for outside backends."""

from collections.abc import Mapping

import httpx
from httpx_aiohttp import AiohttpTransport

from timepoint_api import __version__
from timepoint_runtime import metrics, tracing

_LIMITS = httpx.Limits(max_connections=1024, keepalive_expiry=4)


def http_client(
    base_url: str, headers: Mapping[str, str] | None = None, *, timeout: float, exact_failures: bool = False
) -> httpx.AsyncClient:
    """A traced client that follows no redirect.

    aiohttp's transport costs an eighth of the CPU of httpx's own, but reports a request that was received and then
    dropped as a failure to connect. Ask for `exact_failures` where that difference decides whether money moved.
    """
    transport = httpx.AsyncHTTPTransport() if exact_failures else AiohttpTransport(limits=_LIMITS)
    return httpx.AsyncClient(
        base_url=base_url,
        headers={"User-Agent": f"timepoint-mcp/{__version__}", **(headers or {})},
        timeout=httpx.Timeout(timeout, connect=min(timeout, 3)),
        transport=_Observed(transport, httpx.URL(base_url).host),
    )


class _Observed(httpx.AsyncBaseTransport):
    def __init__(self, transport: httpx.AsyncBaseTransport, host: str) -> None:
        self._host = host
        self._transport = transport

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # The span names only the host: paths and queries hold users' text.
        outcome = "failed"
        try:
            with tracing.calling(f"{request.method} {request.url.host}", request.headers):
                response = await self._transport.handle_async_request(request)
            outcome = f"{response.status_code // 100}xx"
            return response
        finally:
            metrics.BACKEND_REQUESTS.labels(self._host, outcome).inc()

    async def aclose(self) -> None:
        await self._transport.aclose()
