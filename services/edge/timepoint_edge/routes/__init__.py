"""Every HTTP route but MCP's own. A file here holds one `router`, and raises a Refusal to fail."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from timepoint_edge.edge import Edge
from timepoint_edge.routes import account, booking, calendars, credits, explorer, failures, home, images, keys, planner

ROUTERS = (
    home.router,
    account.router,
    keys.router,
    booking.router,
    calendars.router,
    credits.router,
    images.router,
    explorer.router,
    planner.router,
)


def build_routes(edge: Edge) -> FastAPI:
    # FastAPI's own telemetry would record paths, and some of ours are secrets.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers=failures.HANDLERS,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.edge = edge
    for router in ROUTERS:
        app.include_router(router)
    if edge.sign_in:
        from timepoint_edge.oauth import routes as sign_in

        for router in sign_in.ROUTERS:
            app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("timepoint_edge", "static")]))
    return app
