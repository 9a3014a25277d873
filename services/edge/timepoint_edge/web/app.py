"""The ASGI app. It bounds every request, then hands MCP to the gate and all else to FastAPI."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import orjson
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from timepoint_api.errors import Overloaded, Refusal
from timepoint_edge import metrics
from timepoint_edge.edge import Edge
from timepoint_edge.offers import ENDPOINTS
from timepoint_edge.routes import build_routes
from timepoint_edge.web.exchange import Exchange
from timepoint_edge.web.gate import Gate
from timepoint_edge.web.sites import Sites

_ENDPOINT_AT = {endpoint.path + slash: endpoint for endpoint in ENDPOINTS for slash in ("", "/")}


@asynccontextmanager
async def open_web_app(edge: Edge) -> AsyncIterator[ASGIApp]:
    async with Gate.open(edge) as gate:
        app: ASGIApp = WebApp(edge, gate)
        if proxies := edge.settings.trusted_proxies:
            app = ProxyHeadersMiddleware(app, [str(network) for network in proxies])  # type: ignore[arg-type, assignment]
        yield app


class WebApp:
    def __init__(self, edge: Edge, gate: Gate) -> None:
        self._gate = gate
        self._challenges = edge.challenges
        self._routes = build_routes(edge)
        self._sites = Sites(edge.settings, edge.runtime)
        self._serve_a_browser = self._sites.with_cors(self._serve)
        self._room = 4 * edge.settings.edge_concurrency

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._routes(scope, receive, send)
        elif any(name == b"origin" for name, _ in scope["headers"]):
            await self._serve_a_browser(scope, receive, send)
        else:
            await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._room -= 1
        try:
            with suppress(ClientDisconnect):
                await self._route(Exchange.of(scope, receive, send))
        finally:
            self._room += 1

    async def _route(self, exchange: Exchange) -> None:
        endpoint = _ENDPOINT_AT.get(exchange.scope["path"])
        try:
            if self._room < 0:
                raise Overloaded("The gateway")
            if endpoint:
                self._sites.check_mcp(exchange.headers)
            else:
                self._sites.check_route(exchange.scope["path"], exchange.headers)
            await exchange.read_body()
        except Refusal as refusal:
            if endpoint:
                return await self._gate.refuse(exchange, refusal, endpoint)
            metrics.REFUSALS.labels(refusal.code).inc()
            headers = self._challenges.headers_for(refusal)
            return await exchange.reply(refusal.status, orjson.dumps(refusal.to_wire()), headers)
        return await (self._gate.serve(exchange, endpoint) if endpoint else exchange.pass_to(self._routes))
