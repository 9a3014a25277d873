"""How Clockchain's failures reach an agent: never in its own words, and never as a missing moment."""

from timepoint_api.errors import Refusal, Unavailable


class Down(Unavailable):
    """No answer came, so no other route is likely to give one."""

    def __init__(self) -> None:
        super().__init__("Clockchain")


class Faulted(Unavailable):
    """It answered, with a fault that may be one record's alone."""

    def __init__(self) -> None:
        super().__init__("Clockchain")


class RateLimited(Refusal):
    code = "backend_rate_limited"
    status = 503
    retryable = True

    def __init__(self) -> None:
        super().__init__(
            "Clockchain is limiting this gateway's calls, which all its users share.",
            "Try again in a minute.",
            retry_after_seconds=60,
        )


class Misconfigured(Refusal):
    code = "backend_misconfigured"
    status = 502

    def __init__(self, problem: str, settings: str) -> None:
        super().__init__(problem, f"Ask the server's operator to check {settings}.")


class NoSuchRoute(Misconfigured):
    def __init__(self) -> None:
        super().__init__("Clockchain does not serve a route that this call needs.", "CLOCKCHAIN_URL")


class Rejected(Refusal):
    code = "backend_rejected"
    status = 502

    def __init__(self, status: int) -> None:
        super().__init__(
            f"Clockchain refused the request, with status {status}.", "Tell the server's operator if this goes on."
        )


PASSING = (Down, Faulted, RateLimited)
