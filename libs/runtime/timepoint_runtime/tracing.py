"""One trace follows a call across the edge, the bus, a worker and its backend."""

import secrets
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, contextmanager

from opentelemetry import propagate, trace

_tracer = trace.get_tracer("timepoint")


@contextmanager
def calling(name: str, headers: MutableMapping[str, str]) -> Iterator[None]:
    """A span around an outgoing call, whose context is written into its headers."""
    with _tracer.start_as_current_span(name, kind=trace.SpanKind.CLIENT, record_exception=False):
        propagate.inject(headers)
        yield


def serving(name: str, headers: Mapping[str, str]) -> AbstractContextManager[object]:
    """A span that continues the trace that the headers name."""
    return _tracer.start_as_current_span(
        name, propagate.extract(headers), trace.SpanKind.SERVER, record_exception=False
    )


def carried_headers() -> dict[str, str]:
    """The current trace, to store with work that is picked up later."""
    headers: dict[str, str] = {}
    propagate.inject(headers)
    return headers


def incident_id() -> str:
    """What ties an error that a caller saw to its log line: the trace id, if there is a trace."""
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else secrets.token_hex(16)
