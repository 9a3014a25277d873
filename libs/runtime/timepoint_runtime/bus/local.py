"""The bus of a single process."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from timepoint_runtime.bus import Endpoint, Message, Undeliverable
from timepoint_runtime.tasks import InFlight
from timepoint_runtime.timeouts import CoarseTimeout


class LocalBus:
    is_connected = True

    def __init__(self) -> None:
        self.lost = asyncio.Event()
        self._endpoints: dict[str, tuple[Endpoint, InFlight]] = {}

    async def request(self, subject: str, message: Message, timeout: float, *, repeatable: bool = False) -> Message:
        if subject not in self._endpoints:
            raise Undeliverable(subject)
        endpoint, in_flight = self._endpoints[subject]
        arrival = Message(message.body, message.headers, time.perf_counter())
        with CoarseTimeout(timeout):
            # As over NATS, a caller that gives up does not stop the worker.
            return await asyncio.shield(in_flight.start(endpoint.answer(arrival)))

    @asynccontextmanager
    async def serve(self, service: str, endpoints: Sequence[Endpoint]) -> AsyncIterator[None]:
        in_flight = InFlight()
        self._endpoints |= {endpoint.subject: (endpoint, in_flight) for endpoint in endpoints}
        try:
            yield
        finally:
            for endpoint in endpoints:
                self._endpoints.pop(endpoint.subject, None)
            await in_flight.finish()
