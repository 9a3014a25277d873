"""One trace follows a call across the edge, the bus, a worker and its backend.

With no exporter, no span is made. A caller's `traceparent` is still passed on, and named in the logs.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from opentelemetry import context, propagate, trace

from timepoint_api import __version__
from timepoint_api.errors import Refusal
from timepoint_runtime.settings import BadSetting

_tracer = trace.get_tracer("timepoint")
_UNTRACED = nullcontext()

# Most traces are not sampled. Such a one is passed on as its header, at a fraction of the cost of spans to drop.
_UNSAMPLED = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-0[02]")
_RIDERS = ("tracestate", "baggage")
_unsampled: ContextVar[str | None] = ContextVar("unsampled", default=None)
# Not with other propagators than the default ones, nor with a sampler that may keep what the caller dropped.
_may_pass_on = propagate.get_global_textmap().fields == {"traceparent", *_RIDERS}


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
    from opentelemetry.sdk.trace.sampling import ParentBased

    ours = Resource.create({"service.name": f"timepoint-{service}", "service.version": __version__})
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    global _may_pass_on
    _may_pass_on &= isinstance(provider.sampler, ParentBased)
    try:
        yield
    finally:
        provider.shutdown()


def calling(name: str, headers: MutableMapping[str, str]) -> AbstractContextManager[object]:
    """A span around an outgoing call, whose context is written into its headers."""
    if parent := _unsampled.get():
        headers["traceparent"] = parent
        return _UNTRACED
    current = trace.get_current_span()
    if current.get_span_context().is_valid and not current.is_recording():
        propagate.inject(headers)  # The trace was not sampled, so a span would be dropped too.
        return _UNTRACED
    return _within(_tracer.start_span(name, kind=trace.SpanKind.CLIENT), headers) if _is_exporting() else _UNTRACED


def serving(name: str, headers: Mapping[str, str]) -> AbstractContextManager[object]:
    """A span that continues the trace that the headers name."""
    parent = headers.get("traceparent")
    if parent is None and not _is_exporting():
        return _UNTRACED
    if parent and _may_pass_on and headers.keys().isdisjoint(_RIDERS) and _UNSAMPLED.fullmatch(parent):
        return _PassingOn(parent)
    span = _tracer.start_span(name, propagate.extract(headers) if parent else None, trace.SpanKind.SERVER)
    ids = span.get_span_context()
    if parent or span.is_recording() or not (_may_pass_on and ids.is_valid):
        return _within(span)
    return _PassingOn(f"00-{ids.trace_id:032x}-{ids.span_id:016x}-{ids.trace_flags:02x}")


def carried_headers() -> dict[str, str]:
    """The current trace, to store with work that is picked up later."""
    if parent := _unsampled.get():
        return {"traceparent": parent}
    headers: dict[str, str] = {}
    propagate.inject(headers)
    return headers


def current_trace_id() -> str | None:
    if parent := _unsampled.get():
        return parent.split("-")[1]
    span = trace.get_current_span().get_span_context()
    return trace.format_trace_id(span.trace_id) if span.is_valid else None


def incident_id() -> str:
    """What ties an error that a caller saw to its log line: the trace id, if there is a trace."""
    return current_trace_id() or secrets.token_hex(16)


def _is_exporting() -> bool:
    # The public getter reads os.environ on every call until a provider is set.
    return trace._TRACER_PROVIDER is not None


class _PassingOn:
    """Makes an unsampled trace current. Most calls enter one, and a generator would cost three times as much."""

    def __init__(self, parent: str) -> None:
        self._parent = parent

    def __enter__(self) -> None:
        self._token = _unsampled.set(self._parent)

    def __exit__(self, *_: object) -> None:
        _unsampled.reset(self._token)


@contextmanager
def _within(span: trace.Span, carrier: MutableMapping[str, str] | None = None) -> Iterator[None]:
    """Make a span current. This stands in for start_as_current_span, which costs as much again."""
    token, outer = context.attach(trace.set_span_in_context(span)), _unsampled.set(None)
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
        _unsampled.reset(outer)
        context.detach(token)
        span.end()
