"""One trace follows a call across the edge, the bus, a worker and its backend.

With no exporter, no span is made. A caller's `traceparent` is still passed on, and named in the logs.
"""

import secrets
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from opentelemetry import context, propagate, trace

from timepoint_api import __version__
from timepoint_api.errors import Refusal
from timepoint_runtime.settings import BadSetting

_tracer = trace.get_tracer("timepoint")
_UNTRACED = nullcontext()


@contextmanager
def exported(environment: Mapping[str, str], service: str) -> Iterator[None]:
    """Send this process's spans to the OTLP endpoint that the standard OTEL_* settings name, if any."""

    def setting(name: str) -> str | None:
        return environment.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or environment.get(f"OTEL_EXPORTER_OTLP_{name}")

    if environment.get("OTEL_TRACES_EXPORTER", "otlp" if setting("ENDPOINT") else "none") == "none":
        yield
        return
    if setting("PROTOCOL") not in (None, "http/protobuf"):
        raise BadSetting("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, which collectors take on port 4318.")

    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    ours = Resource.create({"service.name": f"timepoint-{service}", "service.version": __version__})
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()


def calling(name: str, headers: MutableMapping[str, str]) -> AbstractContextManager[object]:
    """A span around an outgoing call, whose context is written into its headers."""
    current = trace.get_current_span()
    if current.get_span_context().is_valid and not current.is_recording():
        propagate.inject(headers)  # The trace was not sampled, so a span would be dropped too.
        return _UNTRACED
    return _span(name, trace.SpanKind.CLIENT, carrier=headers) if _is_exporting() else _UNTRACED


def serving(name: str, headers: Mapping[str, str]) -> AbstractContextManager[object]:
    """A span that continues the trace that the headers name."""
    if "traceparent" in headers:
        return _span(name, trace.SpanKind.SERVER, parent=propagate.extract(headers))
    return _span(name, trace.SpanKind.SERVER) if _is_exporting() else _UNTRACED


def carried_headers() -> dict[str, str]:
    """The current trace, to store with work that is picked up later."""
    headers: dict[str, str] = {}
    propagate.inject(headers)
    return headers


def current_trace_id() -> str | None:
    span = trace.get_current_span().get_span_context()
    return trace.format_trace_id(span.trace_id) if span.is_valid else None


def incident_id() -> str:
    """What ties an error that a caller saw to its log line: the trace id, if there is a trace."""
    return current_trace_id() or secrets.token_hex(16)


def _is_exporting() -> bool:
    # The public getter reads os.environ on every call until a provider is set.
    return trace._TRACER_PROVIDER is not None


@contextmanager
def _span(
    name: str,
    kind: trace.SpanKind,
    parent: context.Context | None = None,
    carrier: MutableMapping[str, str] | None = None,
) -> Iterator[None]:
    span = _tracer.start_span(name, parent, kind)  # start_as_current_span would cost as much again.
    token = context.attach(trace.set_span_in_context(span))
    try:
        if carrier is not None:
            propagate.inject(carrier)
        yield
    except Exception as error:
        # An exception's message may quote a user, so a span keeps only its code or type.
        span.set_attribute("error.type", error.code if isinstance(error, Refusal) else type(error).__name__)
        if not isinstance(error, Refusal) or error.status >= 500:
            span.set_status(trace.StatusCode.ERROR)
        raise
    finally:
        context.detach(token)
        span.end()
