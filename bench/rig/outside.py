"""A Clockchain and a trace collector. Their CPU is not counted, so they must leave the cores to those whose is."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx
from aiohttp import web

from bench.rig.load import Call
from tests.standins.clockchain import SERVICE_KEY, Clockchain
from tests.support.servers import free_port

MOMENTS = 2048  # More than are ever in flight, or graph-proxy would merge calls for the same one.
LINKED_MOMENTS = 64
STATED_LINKS = 4

_SUMMARY = (
    "The council met in the old market hall to settle the dispute over the harbour tolls, and after a long night of "
    "argument it granted the guilds a charter that fixed the dues, opened the quays to foreign ships, and set up a "
    "court of merchants whose rulings were later copied by the other towns along the coast. The crown confirmed it "
    "the next spring in return for a loan, and within a generation the town had doubled its trade in wool and wine, "
    "built a stone quay and a customs house, and begun to send members of its own to parliament. The original is "
    "lost, but three later copies survive in the county archive, and they agree on all but the names of the witnesses."
)


class Outside:
    """The Clockchain stand-in answers each request once, and the answer is replayed from then on."""

    def __init__(self, cleanup: AsyncExitStack) -> None:
        self._cleanup = cleanup
        self.url = ""
        self.delay = 0.0
        self.requests = 0
        self.trace_batches = 0
        self._answers: dict[str, httpx.Response] = {}
        self._standin = Clockchain()
        self._client = httpx.AsyncClient(
            transport=httpx.ASGITransport(self._standin),
            base_url="http://standin",
            headers={"X-Service-Key": SERVICE_KEY},
        )
        self.moments = [self._moment(number) for number in range(MOMENTS)]
        self.linked_moments = [self._moment(MOMENTS + number, STATED_LINKS) for number in range(LINKED_MOMENTS)]
        paths = [call.arguments["path"] for call in self.moments]
        for path, following in zip(paths, [*paths[1:], paths[0]], strict=True):
            self._standin.graph.link(path, following, "same_era", weight=0.3)
        for number, call in enumerate(self.linked_moments):
            for effect in range(STATED_LINKS):
                far = self._moment(2 * MOMENTS + number * STATED_LINKS + effect).arguments["path"]
                self._standin.graph.link(call.arguments["path"], far, "causes", "The charter set the pattern.")

    @classmethod
    @asynccontextmanager
    async def serving(cls) -> AsyncIterator["Outside"]:
        async with AsyncExitStack() as cleanup:
            outside = cls(cleanup)
            for call in outside.moments:
                await outside._answer("/api/v1/moments" + call.arguments["path"])
            outside.url = await outside._listen(outside._serve)
            yield outside

    @property
    def clockchain(self) -> dict[str, str]:
        return self._standin.environment(self.url)

    async def lane(self, width: int) -> dict[str, str]:
        """The settings for a further port, where `width` requests are served at once and the rest wait."""
        turns = asyncio.Semaphore(width)

        async def serve_in_turn(request: web.BaseRequest) -> web.Response:
            async with turns:
                return await self._serve(request)

        return self._standin.environment(await self._listen(serve_in_turn))

    def _moment(self, number: int, links: int = 0) -> Call:
        path = self._standin.graph.add(
            f"/{1000 + number % 900}/march/15/1200/england/kent/dover/harbour-charter-{number}",
            auto_link=False,
            one_liner=_SUMMARY,
            figures=["The mayor", "The warden of the ports", "The master of the guild"],
            tags=["trade", "law", "towns", "shipping", "guilds"],
            created_at="2026-01-01T00:00:00+00:00",
            published_at="2026-01-01T00:00:00+00:00",
        )
        expected = {"path": path, "name": f"Harbour charter {number}", "one_liner": _SUMMARY}

        def is_right(result: dict[str, Any]) -> bool:
            # A baseline passes on Clockchain's own links, and is asked only for moments that have no stated ones.
            return expected.items() <= result.items() and (not links or len(result["edges"]) == links)

        return Call("get_moment", {"path": path}, is_right)

    async def _answer(self, target: str) -> httpx.Response:
        if target not in self._answers:
            self._answers[target] = await self._client.get(target)
        return self._answers[target]

    async def _serve(self, request: web.BaseRequest) -> web.Response:
        if request.raw_path == "/v1/traces":
            await request.read()
            self.trace_batches += 1
            return web.Response(content_type="application/x-protobuf")
        self.requests += 1
        if self.delay:
            await asyncio.sleep(self.delay)
        answer = await self._answer(request.raw_path)
        return web.Response(status=answer.status_code, body=answer.content, content_type="application/json")

    async def _listen(self, serve: Callable[[web.BaseRequest], Awaitable[web.Response]]) -> str:
        runner, port = web.ServerRunner(web.Server(serve, access_log=None), shutdown_timeout=1), free_port()
        await runner.setup()
        self._cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", port, backlog=2048).start()
        return f"http://127.0.0.1:{port}"
