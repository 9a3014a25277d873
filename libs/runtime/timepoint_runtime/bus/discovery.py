"""Answers `$SRV` requests, so that `nats micro ls`, `info` and `stats` can inspect a worker.

`nats.micro` does this too, but its endpoints serve one request at a time and drop those queued when they stop.
"""

import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

import orjson
from nats.aio.msg import Msg
from nats.micro.service import (
    EndpointInfo,
    EndpointStats,
    ServiceInfo,
    ServicePing,
    ServiceStats,
    ServiceVerb,
    control_subject,
)

from timepoint_api import __version__, wire
from timepoint_runtime.bus import Endpoint, Message


class Discovery:
    def __init__(self, service: str, endpoints: Sequence[Endpoint]) -> None:
        instance = uuid.uuid4().hex
        self._stats = {each.subject: EndpointStats(each.name, each.subject, service, 0, 0, 0, 0) for each in endpoints}
        listed = [EndpointInfo(each.name, each.subject, service) for each in endpoints]
        reports: dict[ServiceVerb, ServicePing | ServiceInfo | ServiceStats] = {
            ServiceVerb.PING: ServicePing(id=instance, name=service, version=__version__),
            ServiceVerb.INFO: ServiceInfo(
                id=instance, name=service, version=__version__, description="timepoint-mcp", endpoints=listed
            ),
            ServiceVerb.STATS: ServiceStats(instance, service, __version__, datetime.now(UTC), [*self._stats.values()]),
        }
        self.subjects = {
            control_subject(verb, *audience): report
            for verb, report in reports.items()
            for audience in ((None, None), (service, None), (service, instance))
        }

    async def respond(self, request: Msg) -> None:
        await request.respond(orjson.dumps(self.subjects[request.subject].to_dict()))

    async def counted(self, endpoint: Endpoint, request: Message) -> Message:
        began = time.perf_counter_ns()
        reply = await endpoint.answer(request)
        stats = self._stats[endpoint.subject]
        stats.num_requests += 1
        stats.processing_time += time.perf_counter_ns() - began
        stats.average_processing_time = stats.processing_time // stats.num_requests
        if error := reply.headers.get(wire.ERROR):
            stats.num_errors += 1
            stats.last_error = error
        return reply
