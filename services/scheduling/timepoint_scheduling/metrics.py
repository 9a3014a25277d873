from prometheus_client import Counter

BOOKING_WRITES = Counter(
    "timepoint_booking_writes", "Booking writes, by step: read_back, confirmed or unmatched.", ["tool", "step"]
)
