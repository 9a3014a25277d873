"""Serves an ASGI app over real HTTP on loopback, in the test's event loop."""

import asyncio
import socket
from contextlib import asynccontextmanager, nullcontext

import uvicorn

from tests.support.waiting import eventually


@asynccontextmanager
async def served(app, port=0, **options):
    """Yields the app's base URL."""
    server = uvicorn.Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, proxy_headers=False, timeout_graceful_shutdown=1, **options
        )
    )
    server.capture_signals = nullcontext
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        serving = asyncio.create_task(server.serve([listener]))
        await eventually(lambda: server.started or serving.done())
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await serving
