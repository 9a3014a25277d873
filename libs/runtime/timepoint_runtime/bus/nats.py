"""The bus over NATS: a queue group per service, and one private inbox per process."""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from timepoint_runtime.bus import Endpoint, Message, Undeliverable
from timepoint_runtime.bus.discovery import Discovery
from timepoint_runtime.settings import BadSetting
from timepoint_runtime.tasks import InFlight

log = logging.getLogger(__name__)

# NATS says nothing when a worker dies with a request in hand, so silence is the only sign.
REPEAT_AFTER_SECONDS = 2.0


class NatsBus:
    def __init__(self) -> None:
        self.connection = Client()
        self._inbox = ""
        self._serial = itertools.count()
        self._waiting: dict[str, asyncio.Future[Msg]] = {}

    @classmethod
    @asynccontextmanager
    async def connect(cls, urls: str, patience: float | None = None) -> AsyncIterator["NatsBus"]:
        """Waits for a server, and reconnects for as long as it takes."""
        bus = cls()
        try:
            async with asyncio.timeout(patience):
                await bus.connection.connect(
                    urls.split(","),
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=1,
                    error_cb=bus._report,
                    disconnected_cb=bus._give_up_waiting,
                )
        except TimeoutError:
            raise BadSetting("No server took the connection to NATS_URL. Run `timepoint doctor`.") from None
        try:
            bus._inbox = bus.connection.new_inbox()
            await bus.connection.subscribe(f"{bus._inbox}.*", cb=bus._deliver)
            yield bus
        finally:
            await bus.connection.close()

    @property
    def is_connected(self) -> bool:
        return self.connection.is_connected

    async def request(self, subject: str, message: Message, timeout: float, *, repeatable: bool = False) -> Message:
        if not self.is_connected:
            raise Undeliverable(subject)
        reply_to = f"{self._inbox}.{next(self._serial)}"
        reply = self._waiting[reply_to] = asyncio.get_running_loop().create_future()
        send = partial(self.connection.publish, subject, message.body, reply_to, dict(message.headers))
        try:
            async with asyncio.timeout(timeout):
                await send()
                if repeatable and not (await asyncio.wait([reply], timeout=REPEAT_AFTER_SECONDS))[0]:
                    await send()
                answer = await reply
        finally:
            del self._waiting[reply_to]
        headers = answer.headers or {}
        if headers.get("Status") == "503":
            raise Undeliverable(subject)
        return Message(answer.data, headers)

    @asynccontextmanager
    async def serve(self, service: str, endpoints: Sequence[Endpoint]) -> AsyncIterator[None]:
        discovery = Discovery(service, endpoints)
        in_flight = InFlight()

        async def answer(endpoint: Endpoint, request: Msg) -> None:
            reply = await discovery.counted(endpoint, Message(request.data, request.headers or {}))
            if request.reply:
                await self.connection.publish(request.reply, reply.body, headers=dict(reply.headers) or None)

        async def accept(endpoint: Endpoint, request: Msg) -> None:
            in_flight.start(answer(endpoint, request))

        subscribe = self.connection.subscribe
        subscriptions = [await subscribe(each.subject, service, partial(accept, each)) for each in endpoints]
        subscriptions += [await subscribe(subject, cb=discovery.respond) for subject in discovery.subjects]
        await self.connection.flush()
        try:
            yield
        finally:
            if self.is_connected:
                await asyncio.gather(*(each.drain() for each in subscriptions), return_exceptions=True)
            await in_flight.finish()
            if self.is_connected:
                with suppress(errors.Error):
                    await self.connection.flush()

    async def _deliver(self, reply: Msg) -> None:
        if (waiting := self._waiting.get(reply.subject)) and not waiting.done():
            waiting.set_result(reply)

    async def _give_up_waiting(self) -> None:
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_exception(TimeoutError())

    async def _report(self, error: Exception) -> None:
        log.warning("NATS: %s", error or type(error).__name__)
