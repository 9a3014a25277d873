"""Wires graph-proxy together."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from timepoint_api.tools import Route, Service
from timepoint_graph.builtin.graph import BuiltInGraph
from timepoint_graph.builtin.store import Store
from timepoint_graph.settings import GraphSettings
from timepoint_graph.starter.files import FILES
from timepoint_graph.starter.loading import load_starter
from timepoint_graph.tools import history_routes
from timepoint_runtime.runtime import Runtime, Worker


async def migrate(runtime: Runtime) -> None:
    store = Store(runtime.database)
    await store.migrate()
    await load_starter(store, FILES if GraphSettings.read(runtime.environment).starter_graph else [])


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[Sequence[Route]]:
    web_url = GraphSettings.read(runtime.environment).web_app_url or runtime.settings.public_url
    yield history_routes(BuiltInGraph(Store(runtime.database)), web_url)


WORKER = Worker(Service.GRAPH_PROXY, start, migrate)
