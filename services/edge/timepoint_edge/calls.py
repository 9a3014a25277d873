"""Sends a tool call to its worker, and accounts for it. Every transport and page comes through here."""

import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_json

from timepoint_api.caller import OUR_SERVICE
from timepoint_api.errors import Overloaded, Refusal
from timepoint_api.scheduling.routing import FOR_A_PERSON, destination
from timepoint_api.schema import END_USER_ARGUMENT, MAX_END_USER_CHARACTERS
from timepoint_api.tools import AnyOperation, In, Operation, Out, Service, Tool, Toolset, ToolsetName
from timepoint_edge import metrics
from timepoint_edge.access.client import Client
from timepoint_edge.selection import ToolSelection
from timepoint_runtime import tracing
from timepoint_runtime.metrics import labelled
from timepoint_runtime.services import Services

UntilRunning = Callable[[Service], Awaitable[None]]  # For a process that answers before all its workers have started.
RecordUsage = Callable[[Client, AnyOperation, float, bytes, str | None], None]

_END_USER_ID = re.compile(rf"[^\x00-\x1f\x7f]{{0,{MAX_END_USER_CHARACTERS}}}")


@dataclass(frozen=True, slots=True)
class RequestContext:
    """One request: who sent it, what they are offered, and the trace that it continues."""

    client: Client
    selection: ToolSelection
    trace: Mapping[str, str]


def trace_in(meta: object, headers: Mapping[str, str]) -> dict[str, str]:
    """A message's `_meta` is nearer to the call than its HTTP headers are, so it wins."""
    carrier = meta if isinstance(meta, dict) and "traceparent" in meta else headers
    return {name: value for name in ("traceparent", "tracestate") if isinstance(value := carrier.get(name), str)}


def has_valid_end_user(arguments: Mapping[str, Any]) -> bool:
    end_user = arguments.get(END_USER_ARGUMENT)
    return end_user is None or (isinstance(end_user, str) and _END_USER_ID.fullmatch(end_user) is not None)


class Calls:
    """Sends calls to workers, with a bound on those in flight, a trace, metrics and a usage row for each."""

    def __init__(
        self,
        services: Services,
        concurrency: int,
        record_usage: RecordUsage | None = None,
        *,
        toolsets: Set[ToolsetName],
        until_running: UntilRunning | None = None,
    ) -> None:
        self._services = services
        self._concurrency = concurrency
        self._record_usage = record_usage
        self._until_running = until_running
        self._has_teams, self._has_booking = Toolset.TEAMS in toolsets, Toolset.BOOKING in toolsets
        self._in_flight: Counter[Service] = Counter()

    async def call(self, request: RequestContext, tool: Operation[In, Out], arguments: In) -> Out:
        """The worker's typed result, for a page to render."""
        return tool.returns.model_validate_json(await self.send(request, tool, arguments.model_dump(mode="json")))

    async def send(self, request: RequestContext, tool: AnyOperation, arguments: Mapping[str, Any]) -> bytes:
        """The worker's JSON, unread. A failure raises its Refusal."""
        began = time.perf_counter()
        result = b""
        error: str | None = "abandoned"
        try:
            with tracing.serving(f"tools/call {tool.name}", request.trace):
                result = await self._forward(request.client, tool, dict(arguments))
            error = None
        except Refusal as refusal:
            error = refusal.code
            raise
        finally:
            seconds = time.perf_counter() - began
            labelled(metrics.CALLS, tool.name, error or "ok").inc()
            labelled(metrics.CALL_SECONDS, tool.name).observe(seconds)
            if self._record_usage:
                self._record_usage(request.client, tool, seconds, result, error)
        return result

    async def _forward(self, client: Client, tool: AnyOperation, arguments: dict[str, Any]) -> bytes:
        end_user = (arguments.pop(END_USER_ARGUMENT, None) or "").strip()
        operation, caller = tool, OUR_SERVICE  # An internal operation is accounted to the client, but sent as ours.
        if isinstance(tool, Tool):
            operation = destination(tool, arguments) if self._has_teams else tool
            if self._has_booking and tool in FOR_A_PERSON and client.caller.is_person:
                operation = FOR_A_PERSON[tool]
            caller = client.caller_at(operation.service)
        if end_user:
            caller = replace(caller, end_user_id=end_user)
        if self._until_running:
            await self._until_running(operation.service)
        # The bound is per service, so that one that hangs cannot crowd out the others.
        if self._in_flight[operation.service] >= self._concurrency:
            metrics.REFUSALS.labels(Overloaded.code).inc()
            raise Overloaded(f"The {operation.service} service")
        self._in_flight[operation.service] += 1
        try:
            return await self._services.send(operation, to_json(arguments), caller)
        finally:
            self._in_flight[operation.service] -= 1
