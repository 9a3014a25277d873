"""The worker's side of a call. Caller, deadline, arguments and failures are handled here, so a handler sees none."""

import logging
import time
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from urllib.parse import unquote

import orjson

from timepoint_api import wire
from timepoint_api.caller import ANONYMOUS, Caller
from timepoint_api.errors import CredentialRequired, InternalError, Overloaded, Refusal, TimedOut, TooLarge
from timepoint_api.tools import AnyOperation, Route, Service, Tool
from timepoint_runtime import metrics, tracing
from timepoint_runtime.bus import Endpoint, Message
from timepoint_runtime.congestion import Congestion
from timepoint_runtime.settings import CoreSettings
from timepoint_runtime.timeouts import CoarseTimeout
from timepoint_runtime.tokens import CallerTokens

log = logging.getLogger(__name__)

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


def seconds_left() -> float:
    """How long the caller of the current handler will still wait. Infinite outside a handler."""
    return _deadline.get() - time.time()


def time_allowed(operation: AnyOperation, settings: CoreSettings) -> float:
    return operation.deadline + (settings.wait_seconds if operation.waits else 0)


class Dispatcher:
    def __init__(self, service: Service, settings: CoreSettings, tokens: CallerTokens) -> None:
        self._service = service
        self._settings = settings
        self._tokens = tokens
        self._running = 0
        self._congestion = Congestion()
        metrics.LOAD.labels(service).set_function(lambda: self._running / settings.worker_concurrency)

    def endpoint(self, route: Route) -> Endpoint:
        name = route.operation.name
        succeeded = metrics.CALLS.labels(self._service, name, "ok")
        seconds = metrics.CALL_SECONDS.labels(self._service, name)

        async def answer(request: Message) -> Message:
            began = time.perf_counter()
            try:
                with tracing.serving(route.operation.subject, request.headers):
                    body = await self._result_or_refusal(route, request)
            except Refusal as refusal:
                metrics.CALLS.labels(self._service, name, refusal.code).inc()
                return _refused(refusal)
            finally:
                seconds.observe(time.perf_counter() - began)
            succeeded.inc()
            return Message(body, {})

        return Endpoint(name, route.operation.subject, answer)

    async def _result_or_refusal(self, route: Route, request: Message) -> bytes:
        now = time.perf_counter()
        if self._running >= self._settings.worker_concurrency or self._congestion.refuses(now - request.arrived, now):
            raise Overloaded(f"The {self._service} service")
        self._running += 1
        try:
            return await self._run(route, request)
        except Refusal:
            raise
        except TimeoutError:
            raise TimedOut(route.operation.name) from None
        except Exception:
            trace_id = tracing.incident_id()
            log.exception("%s failed", route.operation.name, extra={"trace_id": trace_id})
            raise InternalError(trace_id) from None
        finally:
            self._running -= 1

    async def _run(self, route: Route, request: Message) -> bytes:
        operation = route.operation
        _deadline.set(self._deadline_of(operation, request.headers))
        if seconds_left() <= 0:
            raise TimedOut(operation.name)
        caller = self._caller_of(operation, request.headers)
        operation.admit(caller)
        wire.check_request_size(request.body)
        arguments = operation.read_arguments(request.body)
        with CoarseTimeout(seconds_left()):
            result = (await route.handler(caller, arguments)).model_dump_json()
        body = result.encode()
        if len(body) > wire.MAX_REPLY_BYTES or (
            isinstance(operation, Tool) and len(result) > wire.MAX_RESULT_CHARACTERS
        ):
            raise TooLarge("The result is too large to send.", "Ask for less: lower the limit or narrow the request.")
        return body

    def _deadline_of(self, operation: AnyOperation, headers: Mapping[str, str]) -> float:
        latest = time.time() + time_allowed(operation, self._settings)
        try:
            return min(latest, float(headers.get(wire.DEADLINE, latest)))
        except ValueError:
            raise Refusal(
                f"The {wire.DEADLINE} header is not a number.", "Send Unix seconds, or leave it out."
            ) from None

    def _caller_of(self, operation: AnyOperation, headers: Mapping[str, str]) -> Caller:
        # NATS headers are case-sensitive, but a token under another spelling must not pass as anonymous.
        authorization = next((value for name, value in headers.items() if name.lower() == "authorization"), None)
        if authorization is None and self._settings.require_auth:
            raise CredentialRequired(operation.name)
        caller = ANONYMOUS if authorization is None else self._tokens.verify(authorization.rpartition(" ")[2])
        if end_user := headers.get(wire.END_USER):
            return replace(caller, end_user_id=unquote(end_user))
        return caller


def _refused(refusal: Refusal) -> Message:
    return Message(orjson.dumps(refusal.to_wire()), {wire.ERROR: refusal.code, wire.ERROR_STATUS: str(refusal.status)})
