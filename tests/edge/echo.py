"""Workers that serve every tool by saying what reached them, so that these tests see the edge alone."""

import asyncio
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial

from pydantic import ConfigDict

from tests.support.edge import running_edge
from timepoint_api.catalog import CATALOG
from timepoint_api.errors import NotFound, Overloaded
from timepoint_api.model import Model
from timepoint_api.scheduling.routing import FOR_A_TEAM
from timepoint_api.tools import Service
from timepoint_runtime import tracing
from timepoint_runtime.runtime import Worker


class Echo(Model):
    model_config = ConfigDict(extra="allow")


class EchoWorkers:
    """A call's `path` or `query` may ask for a failure, for a charge ("paid") or for a wait ("hold")."""

    def __init__(self):
        self.release = asyncio.Event()
        self.held = 0

    async def answer(self, tool, caller, arguments):
        given = arguments.model_dump(mode="json", exclude_unset=True)
        match given.get("path") or given.get("query"):
            case "missing":
                raise NotFound("There is no “such” moment.", "Search first.", candidates=["a"])
            case "busy":
                raise Overloaded("The echo")
            case "late":
                raise TimeoutError
            case "fault":
                raise RuntimeError("postgres://secret@10.0.0.1")
            case "paid":
                return Echo(credits_spent=5)
            case "hold":
                self.held += 1
                await self.release.wait()
        return Echo(
            tool=tool.name,
            service=tool.service,
            user=caller.user_id,
            end_user=caller.end_user_id,
            trace=tracing.current_trace_id() if given.get("path") == "traced" else None,
            arguments=given,
        )

    @asynccontextmanager
    async def running(self, runtime):
        routes = defaultdict(list)
        for tool in (*CATALOG.values(), *FOR_A_TEAM.values()):
            routes[tool.service].append(tool.served_by(partial(self.answer, tool)))
        async with AsyncExitStack() as stack:
            for service in Service:
                worker = Worker(service, lambda _, service=service: nullcontext(routes[service]))
                await stack.enter_async_context(worker.running(runtime))
            stack.callback(lambda: self.release.set())
            yield


@asynccontextmanager
async def echoing_edge(environment, *real_services, **options):
    async with running_edge(environment, *real_services, **options) as edge:
        edge.workers = EchoWorkers()
        async with edge.workers.running(edge.runtime):
            yield edge


async def status_of(edge, key=None, tool="graph_stats", headers=None, **arguments):
    params = {"name": tool, "arguments": arguments}
    return (await edge.rpc("tools/call", params, key=key, headers=headers)).status_code


async def tools_listed(edge, key=None, path="/mcp"):
    return [tool["name"] for tool in (await edge.rpc("tools/list", key=key, path=path)).json()["result"]["tools"]]
