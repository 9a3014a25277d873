"""What every worker reports. Labels come from the catalog and the settings, never from a caller."""

from functools import cache
from typing import TypeVar

from prometheus_client import Counter, Gauge, Histogram

Metric = TypeVar("Metric", Counter, Histogram)

CALLS = Counter(
    "timepoint_worker_calls", "Calls answered, by outcome: ok, or the refusal's code.", ["service", "tool", "outcome"]
)
CALL_SECONDS = Histogram(
    "timepoint_worker_call_seconds",
    "Time to answer a call.",
    ["service", "tool"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60),
)
LOAD = Gauge("timepoint_worker_load", "Calls in hand, as a share of TIMEPOINT_WORKER_CONCURRENCY.", ["service"])
BACKEND_REQUESTS = Counter(
    "timepoint_backend_requests",
    "Requests to outside backends, by outcome: 2xx to 5xx, or failed.",
    ["host", "outcome"],
)
BUS_CONNECTED = Gauge("timepoint_bus_connected", "1 while this process can reach the bus.")


@cache
def labelled(metric: Metric, *labels: str) -> Metric:
    """`metric.labels` for the path of every call: that checks the labels and takes a lock each time."""
    return metric.labels(*labels)
