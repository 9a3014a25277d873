"""How a time tool fails: in our form, with findtime's `errorClass` added for its clients."""

from typing import Any

from timepoint_api.errors import Refusal


class TimeRefusal(Refusal):
    code = "failed_call"
    error_class: str | None = None  # findtime's name for it, where that is not our code
    status = 502

    def __init__(self, problem: str, next_step: str, **details: Any) -> None:
        super().__init__(problem, next_step, errorClass=self.error_class or self.code, **details)


class UnresolvedLocation(TimeRefusal):
    code = "unresolved_location"
    status = 404

    def __init__(self, query: str, candidates: list[Any]) -> None:
        super().__init__(
            f"No place called {query!r} is known.",
            "Ask the user whether they meant one of the candidates, or call search_timezones."
            if candidates
            else "Give a larger city nearby or an IANA zone, or call search_timezones.",
            query=query,
            candidates=candidates,
        )


class AmbiguousLocation(TimeRefusal):
    code = "ambiguous_location"
    status = 400

    def __init__(self, query: str | None, candidates: list[Any]) -> None:
        super().__init__(
            f"{query or 'The name'} fits more than one place.",
            "Ask the user which is meant, then call again with that candidate's suggestedQuery.",
            query=query,
            candidates=candidates,
        )


class LowConfidence(TimeRefusal):
    code = "low_confidence"
    status = 400


class TimeApiKeyRefused(TimeRefusal):
    code = "auth_failed"

    def __init__(self) -> None:
        super().__init__(
            "The Time API refused this server's key.",
            "Ask the server's operator to correct FINDTIME_TIME_API_KEY, or to unset it and use the built-in engine.",
        )


class TimeApiBusy(TimeRefusal):
    code = "time_api_rate_limited"
    error_class = "failed_call"
    status = 503
    retryable = True


class TeamsNotPersisted(TimeRefusal):
    code = "teams_not_persisted"
    status = 400

    def __init__(self) -> None:
        super().__init__(
            "teamId names a saved team, and teams are kept only for people who sign in to a server that offers them.",
            "Call again with locations.",
            stub=True,
        )


class HiddenTool(TimeRefusal):
    code = "unknown_tool"
    status = 404

    def __init__(self, tool: str) -> None:
        super().__init__(f"This server runs in answer-only mode, which has no {tool}.", "Call answer_time_question.")
