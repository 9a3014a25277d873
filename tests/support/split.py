"""The whole deployment on loopback: three servers, every worker, and two edges behind a load balancer."""

import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from tests.support.balancer import balanced
from tests.support.processes import Process, deployment
from tests.support.servers import Nats, Postgres, Redis, free_port
from timepoint_api.tools import Service


@dataclass
class Split:
    url: str
    connections: dict[str, str]
    nats: Nats
    redis: Redis
    postgres: Postgres
    processes: dict[str, list[Process]]

    def each(self):
        return [(name, process) for name, replicas in self.processes.items() for process in replicas]


@asynccontextmanager
async def local_split(settings, *, port=None):
    async with AsyncExitStack() as stack:
        port, edges = port or free_port(), []
        url = await stack.enter_async_context(balanced(edges, port))
        nats, redis, postgres = (stack.enter_context(kind()) for kind in (Nats, Redis, Postgres))
        connections = {
            "NATS_URL": nats.url,
            "REDIS_URL": redis.url,
            "DATABASE_URL": await postgres.new_database(),
            "MCP_SIGNING_SECRET": secrets.token_hex(32),
        }
        behind_proxy = {"TIMEPOINT_PUBLIC_URL": url, "TIMEPOINT_TRUSTED_PROXIES": "127.0.0.1"}
        names = ["edge", "edge", *Service]
        started = await stack.enter_async_context(deployment(behind_proxy | settings | connections, *names))
        processes = {}
        for name, process in zip(names, started, strict=True):
            processes.setdefault(str(name), []).append(process)
        edges += [edge.url for edge in processes["edge"]]
        yield Split(url, connections, nats, redis, postgres, processes)
