"""The ASGI app. It bounds every request, then hands MCP to its handler and all else to FastAPI."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import orjson
from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from timepoint_api.errors import Overloaded, Refusal
from timepoint_edge import metrics
from timepoint_edge.components import EdgeComponents
from timepoint_edge.endpoints import ENDPOINTS
from timepoint_edge.pages import booking_times, bookings, explorer, planner
from timepoint_edge.routes import account, calendars, collections, credits, failures, home, images, keys
from timepoint_edge.web.exchange import Exchange
from timepoint_edge.web.mcp_handler import McpHandler
from timepoint_edge.web.origins import OriginPolicy

_ENDPOINT_AT = {endpoint.path + slash: endpoint for endpoint in ENDPOINTS for slash in ("", "/")}


@asynccontextmanager
async def open_web_app(edge: EdgeComponents) -> AsyncIterator[ASGIApp]:
    async with McpHandler.open(edge) as mcp:
        app: ASGIApp = WebApp(edge, mcp)
        if proxies := edge.settings.trusted_proxies:
            app = ProxyHeadersMiddleware(app, [str(network) for network in proxies])  # type: ignore[arg-type, assignment]
        yield app


class WebApp:
    def __init__(self, edge: EdgeComponents, mcp: McpHandler) -> None:
        self._mcp = mcp
        self._challenges = edge.challenges
        self._routes = _build_routes(edge)
        self._origins = OriginPolicy(edge.settings, edge.runtime)
        self._serve_a_browser = self._origins.with_cors(self._serve)
        self._free_slots = 4 * edge.settings.edge_concurrency

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._routes(scope, receive, send)
        elif b"origin" in dict(scope["headers"]):
            await self._serve_a_browser(scope, receive, send)
        else:
            await self._serve(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._free_slots -= 1
        try:
            await self._route(Exchange.of(scope, receive, send))
        except ClientDisconnect:
            pass
        finally:
            self._free_slots += 1

    async def _route(self, exchange: Exchange) -> None:
        endpoint = _ENDPOINT_AT.get(exchange.scope["path"])
        try:
            if self._free_slots < 0:
                raise Overloaded("The gateway")
            if endpoint:
                self._origins.check_mcp(exchange.headers)
            else:
                self._origins.check_route(exchange.scope["path"], exchange.headers)
            await exchange.read_body()
        except Refusal as refusal:
            if endpoint:
                return await self._mcp.refuse(exchange, refusal, endpoint)
            metrics.REFUSALS.labels(refusal.code).inc()
            headers = self._challenges.headers_for(refusal)
            return await exchange.reply(refusal.status, orjson.dumps(refusal.to_wire()), headers)
        return await (self._mcp.serve(exchange, endpoint) if endpoint else exchange.pass_to(self._routes))


def _build_routes(edge: EdgeComponents) -> FastAPI:
    # FastAPI's own telemetry would record paths, and some of ours are secrets.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers=failures.HANDLERS,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.edge = edge
    routers = [
        each.router
        for each in (
            home,
            account,
            keys,
            booking_times,
            bookings,
            calendars,
            collections,
            credits,
            images,
            explorer,
            planner,
        )
    ]
    for router in routers + (_sign_in_routers() if edge.sign_in else []):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("timepoint_edge.pages", "static")]))
    return app


def _sign_in_routers() -> list[APIRouter]:
    from timepoint_edge.oauth.routes import discovery, grants
    from timepoint_edge.pages import booking_calendars, booking_form, booking_settings, booking_sign_in, consent

    pages = consent, booking_sign_in, booking_form, booking_settings, booking_calendars
    return [each.router for each in (discovery, grants, *pages)]
