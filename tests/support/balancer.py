"""A round-robin HTTP load balancer that treats its backends as an ingress does."""

import asyncio
import itertools
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web

from tests.support.servers import free_port
from timepoint_runtime.tasks import every

HOP_BY_HOP = {"connection", "keep-alive", "transfer-encoding", "x-forwarded-for"}


def _passed_on(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in HOP_BY_HOP]


@asynccontextmanager
async def balanced(backends, port=None, probe_seconds=0.25):
    """Yields its URL. Ready backends come first. Only a refused connection moves on, so no request runs twice."""
    turns, unready = itertools.count(), set()

    async def probe():
        for backend in backends:
            is_ready = False
            with suppress(aiohttp.ClientError, TimeoutError):
                async with asyncio.timeout(2), session.get(f"{backend}/readyz") as reply:
                    is_ready = reply.status != 503
            (unready.discard if is_ready else unready.add)(backend)

    async def forward(request):
        body, first = await request.read(), next(turns) % max(len(backends), 1)
        headers = [*_passed_on(request.headers), ("X-Forwarded-For", request.remote)]
        for backend in sorted(backends[first:] + backends[:first], key=unready.__contains__):
            url = backend + request.raw_path
            try:
                reply = await session.request(request.method, url, headers=headers, data=body, allow_redirects=False)
            except aiohttp.ClientConnectorError:
                continue
            except aiohttp.ClientError:
                break
            async with reply:
                response = web.StreamResponse(status=reply.status, headers=_passed_on(reply.headers))
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
                return response
        return web.Response(status=502)

    port = port or free_port()
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
    ) as session:
        runner = web.ServerRunner(web.Server(forward, handler_cancellation=True), shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
            async with every(probe_seconds, probe):
                yield f"http://127.0.0.1:{port}"
        finally:
            await runner.cleanup()
