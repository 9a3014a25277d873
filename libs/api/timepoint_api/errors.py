"""Expected failures. A refusal crosses the bus intact, and tells the agent what happened and what to try."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from timepoint_api.caller import Scope


class Refusal(Exception):
    code = "refused"
    status = 400
    retryable = False

    def __init__(self, problem: str, next_step: str, **details: Any) -> None:
        super().__init__(problem)
        self.problem = problem
        self.next_step = next_step
        self.details = details

    def to_wire(self) -> dict[str, Any]:
        common = {"error": self.problem, "code": self.code, "suggestion": self.next_step, "retryable": self.retryable}
        return common | self.details

    @staticmethod
    def from_wire(payload: Mapping[str, Any], status: int = 400) -> "Refusal":
        """The refusal as its own class, so that `except NotEnoughCredits` works on the far side of the bus."""
        details = dict(payload)
        code, retryable = details.pop("code"), details.pop("retryable")
        kind = next((kind for kind in _kinds_of(Refusal) if kind.code == code), Refusal)
        refusal = kind.__new__(kind)
        Refusal.__init__(refusal, details.pop("error"), details.pop("suggestion"))
        refusal.code, refusal.status, refusal.retryable, refusal.details = code, status, retryable, details
        return refusal


def _kinds_of(kind: type[Refusal]) -> Iterator[type[Refusal]]:
    for child in kind.__subclasses__():
        yield child
        yield from _kinds_of(child)


class InvalidArguments(Refusal):
    code = "invalid_arguments"

    def __init__(self, problem: str, next_step: str = "Correct the arguments and call again.", **details: Any) -> None:
        super().__init__(problem, next_step, **details)


def describe_faults(invalid: ValidationError, most: int = 10) -> str:
    """Name each bad field without repeating its value, which may be long or secret."""
    faults = []
    for fault in invalid.errors(include_input=False)[:most]:
        where = ".".join(map(str, fault["loc"]))[:80]
        what = "Unknown name" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{where}: {what}" if where else what)
    return "; ".join(faults).removesuffix(".") + "."


class NotFound(Refusal):
    code = "not_found"
    status = 404


class CredentialRequired(Refusal):
    code = "authentication_required"
    status = 401

    def __init__(self, tool: str) -> None:
        super().__init__(f"{tool} is not open to anonymous callers.", "Send an API key, or sign in.")


class BadCredential(Refusal):
    code = "invalid_credential"
    status = 401


class PersonRequired(Refusal):
    code = "sign_in_required"
    status = 403

    def __init__(self, tool: str) -> None:
        super().__init__(f"{tool} acts for a person, so it cannot be used with an API key.", "Sign in with OAuth.")


class MissingScope(Refusal):
    code = "insufficient_scope"
    status = 403

    def __init__(self, tool: str, scope: Scope) -> None:
        super().__init__(f"{tool} needs the scope {scope}.", "Use a credential that has it.", scope=scope)


class EmailNotVerified(Refusal):
    code = "email_not_verified"
    status = 403

    def __init__(self, tool: str) -> None:
        super().__init__(f"{tool} needs a verified email address.", "Verify it with your provider, then sign in again.")


class Unavailable(Refusal):
    code = "unavailable"
    status = 503
    retryable = True

    def __init__(self, what: str, **details: Any) -> None:
        super().__init__(f"{what} is not available right now.", "Try again in a few seconds.", **details)


class Overloaded(Refusal):
    code = "overloaded"
    status = 503
    retryable = True

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is too busy to take this call. Nothing was done.", "Try again in a few seconds.")


class TimedOut(Refusal):
    code = "timed_out"
    status = 504
    retryable = True

    def __init__(self, tool: str) -> None:
        super().__init__(
            f"{tool} did not answer in time.", "Try again. If it makes a change, first check whether that was made."
        )


class TooLarge(Refusal):
    code = "too_large"
    status = 413


class InternalError(Refusal):
    code = "internal_error"
    status = 500

    def __init__(self, trace_id: str) -> None:
        super().__init__(
            "The server hit a fault of its own.", "Report the trace_id to the server's operator.", trace_id=trace_id
        )
