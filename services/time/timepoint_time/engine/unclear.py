"""What to say when a name fits several places, or none."""

from datetime import datetime

from timepoint_api.time.refusals import AmbiguousLocation, TimeRefusal, UnresolvedLocation
from timepoint_time.engine import describe
from timepoint_time.engine.describe import Json
from timepoint_time.places.place import AmbiguousPlace, UnclearPlace

PAGE = 6


def candidates(unclear: UnclearPlace, now: datetime, limit: int = PAGE, offset: int = 0) -> list[Json]:
    return [describe.candidate(place, now) for place in unclear.candidates[offset : offset + limit]]


def ambiguity(unclear: UnclearPlace, now: datetime, limit: int = PAGE, offset: int = 0) -> Json:
    page = candidates(unclear, now, limit, offset)
    choices = "; or ".join(choice["label"] for choice in page)
    result = {
        "resolved": False,
        "ambiguous": True,
        "query": unclear.query,
        "summary": f"Which {unclear.query} is meant: {choices}?" if choices else "There are no more candidates.",
        "candidates": page,
        **explanation(unclear.query),
    }
    if (following := offset + limit) < len(unclear.candidates):
        arguments = {"query": unclear.query, "candidateOffset": following}
        result["moreCandidates"] = {
            "candidateOffset": following,
            "resolve": {"tool": "get_current_time", "arguments": arguments},
            "search": {"tool": "search_timezones", "arguments": arguments},
        }
    return result


def explanation(query: str | None) -> Json:
    return {
        "errorClass": "ambiguous_location",
        "whatWentWrong": "The name fits more than one place.",
        "why": "Those places keep different times, so a guess could be hours out.",
        "nextAction": {
            "tool": "search_timezones",
            "arguments": {"query": query},
            "hint": "Ask the user which is meant, then repeat the call with that candidate's suggestedId.",
        },
    }


def refusal(unclear: UnclearPlace, now: datetime) -> TimeRefusal:
    choices = candidates(unclear, now)
    if isinstance(unclear, AmbiguousPlace):
        return AmbiguousLocation(unclear.query, choices)
    return UnresolvedLocation(unclear.query, choices)
