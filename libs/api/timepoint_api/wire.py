"""How a call looks on the bus, and how large it may be."""

from timepoint_api.errors import TooLarge

AUTHORIZATION = "Authorization"
DEADLINE = "Timepoint-Deadline"  # Unix seconds.
END_USER = "Timepoint-End-User"  # Percent-encoded.
ERROR = "Nats-Service-Error"
ERROR_STATUS = "Nats-Service-Error-Code"

MAX_REQUEST_BYTES = 512 * 1024
MAX_RESULT_CHARACTERS = 60_000
MAX_REPLY_BYTES = 1000 * 1024  # Leaves room for headers in NATS's 1 MiB.


def check_request_size(body: bytes) -> None:
    if len(body) > MAX_REQUEST_BYTES:
        raise TooLarge(f"The arguments exceed {MAX_REQUEST_BYTES // 1024} KiB.", "Send less.")
