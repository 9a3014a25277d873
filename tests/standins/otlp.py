"""An OTLP/HTTP receiver: it decodes the protobuf that any collector would be sent."""

from dataclasses import dataclass

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route


@dataclass(frozen=True)
class Span:
    service: str
    name: str
    trace_id: str
    id: str
    parent_id: str


class Collector:
    def __init__(self):
        self.spans = []
        self.received = b""
        self.app = Starlette(routes=[Route("/v1/traces", self._export, methods=["POST"])])

    def ancestry(self, span):
        """The span's parents that were exported, the root first, and then itself."""
        parent = next((each for each in self.spans if each.id == span.parent_id), None)
        return [*(self.ancestry(parent) if parent else []), span]

    async def _export(self, request):
        body = await request.body()
        self.received += body
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            service = next(each.value.string_value for each in batch.resource.attributes if each.key == "service.name")
            self.spans += [
                Span(service, span.name, span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex())
                for scope in batch.scope_spans
                for span in scope.spans
            ]
        return Response(media_type="application/x-protobuf")
