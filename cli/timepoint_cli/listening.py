"""A process's HTTP port: it answers probes from the first moment, and drains on SIGTERM."""

import asyncio
import logging
import signal
import socket
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from pydantic import AliasChoices, Field

from timepoint_runtime.runtime import Runtime
from timepoint_runtime.settings import BadSetting, CoreSettings, Settings

if TYPE_CHECKING:
    from starlette.types import ASGIApp
    from uvicorn import Server

    from timepoint_cli.probes import Probes

log = logging.getLogger(__name__)


class ListenerSettings(Settings):
    host: str | None = Field(
        None, alias="MCP_HOST", description="The address to bind. Default: 127.0.0.1 for `serve`, 0.0.0.0 for `run`."
    )
    port: int = Field(
        8000,
        alias="MCP_PORT",
        validation_alias=AliasChoices("MCP_PORT", "PORT"),
        ge=0,
        le=65535,
        description="The edge's port.",
    )
    drain_seconds: int = Field(
        0,
        alias="TIMEPOINT_DRAIN_SECONDS",
        ge=0,
        description="How long the edge still takes calls after SIGTERM, while a load balancer learns that it is going.",
    )


class Started(NamedTuple):
    runtime: Runtime
    app: "ASGIApp | None"


class Listener:
    def __init__(self, environment: Mapping[str, str], host: str | None, port: int | None, default_host: str) -> None:
        self._settings = ListenerSettings.read(environment)
        self._longest_call = CoreSettings.read(environment).wait_seconds + 15
        host = host or self._settings.host or default_host
        self._socket = _bind(host, self._settings.port if port is None else port)
        port = self._socket.getsockname()[1]
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
        self.environment = {
            **environment,
            "MCP_HOST": host,
            "MCP_PORT": str(port),
            "TIMEPOINT_PUBLIC_URL": environment.get("TIMEPOINT_PUBLIC_URL", "").strip() or self.url,
        }

    async def serve(self, service: AbstractAsyncContextManager[Started]) -> None:
        """Until SIGTERM or Ctrl-C. Calls in hand finish before the service stops."""
        from timepoint_cli.probes import Probes

        probes, asked_to_stop = Probes(), asyncio.Event()
        server = self._server(probes)
        listening = asyncio.create_task(server.serve([self._socket]))

        async def live() -> None:
            async with service as (runtime, app):
                probes.started(app, lambda: runtime.bus.is_connected and not asked_to_stop.is_set())
                log.info("Ready on %s", self.url)
                await _either(asked_to_stop, runtime.bus.lost)
                runtime.stopping.set()
                server.config.timeout_lame_duck = self._settings.drain_seconds if app else 0
                server.should_exit = True
                await listening
                if runtime.bus.lost.is_set():
                    raise BadSetting("NATS closed the connection for good. Its log says why.")

        living = asyncio.create_task(live())

        def stop() -> None:
            server.force_exit = asked_to_stop.is_set()  # Asked twice.
            asked_to_stop.set()
            if not probes.has_started:
                living.cancel()

        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
        try:
            with suppress(asyncio.CancelledError):
                await living
        finally:
            server.should_exit = server.force_exit = True
            await listening

    def _server(self, probes: "Probes") -> "Server":
        import uvicorn

        from timepoint_cli.connections import BoundedHeaders

        server = uvicorn.Server(
            uvicorn.Config(
                probes,
                lifespan="off",
                http=BoundedHeaders,
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,  # The edge decides which proxies to believe.
                server_header=False,
                timeout_keep_alive=75,  # Longer than load balancers keep an idle connection, so they close it first.
                timeout_graceful_shutdown=int(self._longest_call),
            )
        )
        server.capture_signals = nullcontext  # type: ignore[assignment]
        return server


async def _either(*events: asyncio.Event) -> None:
    _, others = await asyncio.wait([asyncio.create_task(each.wait()) for each in events], return_when="FIRST_COMPLETED")
    for waiting in others:
        waiting.cancel()


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::", backlog=2048)
    except (OSError, TypeError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BadSetting(f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
