"""python fastmcp_proxy.py httpx|aiohttp PORT

A one-process proxy at its best: stateless, JSON replies, kept connections, uvloop and httptools, and no access log.
It checks no key, and has no rate limit, usage log, metrics or traces.
"""

import os
import sys
from typing import Any

import uvicorn
import uvloop
from fastmcp import FastMCP
from starlette.responses import Response

MOMENTS = os.environ["CLOCKCHAIN_URL"] + "/api/v1/moments"
HEADERS = {"X-Service-Key": os.environ["CLOCKCHAIN_SERVICE_KEY"]}


def by_httpx():
    import httpx

    client = httpx.AsyncClient(headers=HEADERS)

    async def get_moment(path: str) -> dict[str, Any]:
        return (await client.get(MOMENTS + path)).raise_for_status().json()

    return get_moment


def by_aiohttp():
    import aiohttp

    session = aiohttp.ClientSession(headers=HEADERS, raise_for_status=True)

    async def get_moment(path: str) -> dict[str, Any]:
        async with session.get(MOMENTS + path) as response:
            return await response.json()

    return get_moment


async def serve(http_library: str, port: int) -> None:
    server = FastMCP("baseline")
    server.tool({"httpx": by_httpx, "aiohttp": by_aiohttp}[http_library]())
    server.custom_route("/readyz", ["GET"])(ready)
    app = server.http_app(stateless_http=True, json_response=True)
    config = uvicorn.Config(app, port=port, http="httptools", log_level="warning", timeout_keep_alive=75)
    await uvicorn.Server(config).serve()


async def ready(_) -> Response:
    return Response()


if __name__ == "__main__":
    uvloop.run(serve(sys.argv[1], int(sys.argv[2])))
