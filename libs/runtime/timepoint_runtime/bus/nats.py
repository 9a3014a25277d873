"""The bus over NATS: a queue group per service, and one private inbox per process."""

import asyncio
import itertools
import logging
import math
import ssl
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote, urlsplit

from cachetools import FIFOCache
from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from timepoint_api import wire
from timepoint_api.errors import Overloaded
from timepoint_runtime.bus import Endpoint, Message, Undeliverable
from timepoint_runtime.bus.discovery import Discovery
from timepoint_runtime.settings import BadSetting, CoreSettings
from timepoint_runtime.tasks import InFlight, every
from timepoint_runtime.timeouts import CoarseTimeout

log = logging.getLogger(__name__)

# NATS says nothing when a worker dies with a request in hand, so silence is the only sign.
REPEAT_EVERY_SECONDS = 2.0
REPEAT = "Timepoint-Repeat"
REMEMBERED_REQUESTS = 20_000
PING_EVERY_SECONDS = 5


@dataclass(slots=True)
class _Waiting:
    subject: str
    message: Message
    reply: asyncio.Future[Msg]
    repeat_at: float


class NatsBus:
    def __init__(self) -> None:
        self.connection = Client()
        self.lost = asyncio.Event()
        self._inbox = ""
        self._serial = itertools.count()
        self._waiting: dict[str, _Waiting] = {}

    @classmethod
    @asynccontextmanager
    async def connect(cls, settings: CoreSettings, timeout: float | None = None) -> AsyncIterator["NatsBus"]:
        """Connect to NATS, waiting up to `timeout` for a server. Later it reconnects for as long as it takes."""
        bus = cls()
        try:
            await bus._join(settings, timeout)
            bus._inbox = bus.connection.new_inbox()
            await bus.connection.subscribe(f"{bus._inbox}.*", cb=bus._deliver)
            async with every(REPEAT_EVERY_SECONDS / 8, bus._repeat_unanswered):
                yield bus
        finally:
            with suppress(OSError):
                await bus.connection.close()

    async def _join(self, settings: CoreSettings, timeout: float | None) -> None:
        urls = [url.strip() for url in (settings.nats_url or "").split(",")]
        try:
            first = urlsplit(urls[0])
            async with asyncio.timeout(timeout):
                await self.connection.connect(
                    urls,
                    # nats-py would send these still percent-encoded.
                    user=first.username and unquote(first.username),
                    password=first.password and unquote(first.password),
                    tls=_tls_context(settings),
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=1,
                    ping_interval=PING_EVERY_SECONDS,
                    error_cb=self._report,
                    disconnected_cb=self._give_up_waiting,
                    closed_cb=self._closed,
                )
        except TimeoutError:
            raise BadSetting("No NATS server answers at NATS_URL. Start one, or correct the address.") from None
        except (errors.Error, ValueError):
            raise BadSetting("NATS_URL must look like nats://user:password@host:4222, or tls://...") from None

    @property
    def is_connected(self) -> bool:
        return self.connection.is_connected

    async def request(self, subject: str, message: Message, timeout: float, *, repeatable: bool = False) -> Message:
        if not self.is_connected:
            raise Undeliverable(subject)
        reply_to, reply = f"{self._inbox}.{next(self._serial)}", asyncio.get_running_loop().create_future()
        repeat_at = time.monotonic() + REPEAT_EVERY_SECONDS if repeatable else math.inf
        self._waiting[reply_to] = _Waiting(subject, message, reply, repeat_at)
        try:
            with CoarseTimeout(timeout):
                await self.connection.publish(subject, message.body, reply_to, dict(message.headers))
                answer = await reply
        except errors.MaxPayloadError:
            log.error("The NATS server's max_payload is too small: set it to 1 MB or more")
            raise Undeliverable(subject) from None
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
        taken: FIFOCache[str, bool] = FIFOCache(REMEMBERED_REQUESTS)

        async def answer(endpoint: Endpoint, request: Message, reply_to: str) -> None:
            reply = await discovery.counted(endpoint, request)
            if REPEAT in request.headers and reply.headers.get(wire.ERROR) == Overloaded.code:
                taken.pop(reply_to, None)  # Another worker may be about to answer it.
            elif reply_to:
                try:
                    await self.connection.publish(reply_to, reply.body, headers=dict(reply.headers) or None)
                except errors.Error as error:
                    log.warning("A reply from %s was lost: %s", endpoint.name, error)

        async def accept(endpoint: Endpoint, request: Msg) -> None:
            headers = request.headers or {}
            # A slow read is sent again in case its worker died. The worker that took it need not do it twice.
            if _may_answer(request) and not (REPEAT in headers and request.reply in taken):
                taken[request.reply] = True
                in_flight.start(answer(endpoint, Message(request.data, headers, time.perf_counter()), request.reply))

        async def describe(request: Msg) -> None:
            if request.reply and _may_answer(request):
                await discovery.respond(request)

        subscribe = self.connection.subscribe
        subscriptions = [await subscribe(each.subject, service, partial(accept, each)) for each in endpoints]
        subscriptions += [await subscribe(subject, cb=describe) for subject in discovery.subjects]
        with suppress(errors.Error):  # Subscriptions are sent again on reconnecting.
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

    async def _repeat_unanswered(self) -> None:
        """Send unanswered requests again, in one sweep, as a timer for each would add to the cost of every call."""
        now = time.monotonic()
        for reply_to, waiting in [*self._waiting.items()]:
            if waiting.repeat_at <= now and not waiting.reply.done():
                waiting.repeat_at = now + REPEAT_EVERY_SECONDS
                headers = {**waiting.message.headers, REPEAT: "1"}
                with suppress(errors.Error):
                    await self.connection.publish(waiting.subject, waiting.message.body, reply_to, headers)

    async def _deliver(self, reply: Msg) -> None:
        if (waiting := self._waiting.get(reply.subject)) and not waiting.reply.done():
            waiting.reply.set_result(reply)

    async def _give_up_waiting(self) -> None:
        for waiting in self._waiting.values():
            if not waiting.reply.done():
                waiting.reply.set_exception(TimeoutError())

    async def _closed(self) -> None:
        self.lost.set()

    async def _report(self, error: Exception) -> None:
        if not self._inbox and (fault := _setting_at_fault(error)):
            raise BadSetting(fault)
        log.warning("NATS: %s", str(error) or type(error).__name__)


def _may_answer(request: Msg) -> bool:
    """Whether a reply may go to this subject.

    NATS does not check a reply subject, so a client could have us publish where it may not.
    """
    return not request.reply.startswith(("$", "timepoint."))


def _tls_context(settings: CoreSettings) -> ssl.SSLContext | None:
    if not (settings.nats_ca_file or settings.nats_cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca_file)
        if settings.nats_cert_file:
            context.load_cert_chain(settings.nats_cert_file)
    except OSError:
        raise BadSetting("TIMEPOINT_NATS_CA_FILE and TIMEPOINT_NATS_CERT_FILE must name readable PEM files.") from None
    return context


def _setting_at_fault(error: Exception) -> str | None:
    """Why waiting for the server would not help."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"NATS's certificate is not trusted ({error.verify_message}). Check TIMEPOINT_NATS_CA_FILE and the host."
    if isinstance(error, errors.SecureConnWantedError):
        return "The NATS server offers no TLS. Turn it on there, or use nats:// in NATS_URL."
    if "authorization violation" in str(error).lower():
        return "NATS refused the user and password in NATS_URL."
    return None
