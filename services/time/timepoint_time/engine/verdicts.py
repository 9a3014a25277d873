"""Judged slots as they appear in results: who pays, why, and a text and a link to share."""

from collections.abc import Callable, Sequence
from datetime import UTC
from urllib.parse import quote, urlencode

from timepoint_api.calendar_names import MONTHS, WEEKDAYS
from timepoint_time.engine import describe
from timepoint_time.engine.describe import Json
from timepoint_time.meetings.choosing import MOST_OPTIONS, average_costs, fair_rotation
from timepoint_time.meetings.days_off import WEEKEND
from timepoint_time.meetings.scoring import Burden, Meeting, Slot

_HOURS = {"work": "within working hours", "awake": "outside working hours", "sleep": "during sleeping hours"}


def reason(burden: Burden) -> str:
    hours = _HOURS[burden.hour_state]
    if burden.hour_state != burden.state_at_start:
        hours = f"partly {hours}"
    if not burden.day_off:
        return hours
    off = WEEKEND if burden.day_off == WEEKEND else f"{burden.day_off}, a public holiday"
    return off if burden.hour_state == "work" else f"{off}, and {hours}"


def participant(burden: Burden) -> Json:
    return {
        "name": burden.place.name,
        "timezoneIana": burden.place.zone,
        "weekday": WEEKDAYS[burden.start.weekday()],
        "start": describe.iso(burden.start),
        "end": describe.iso(burden.end),
        "status": burden.state,
        "cost": burden.cost,
        "reason": reason(burden),
    }


def brief(slot: Slot) -> Json:
    return {
        "startUtc": describe.iso(slot.start),
        "score": slot.score,
        "verdict": slot.verdict,
        "costBorneBy": [burden.place.name for burden in slot.hardest_hit],
    }


def in_full(slot: Slot) -> Json:
    return brief(slot) | {"participants": [participant(burden) for burden in slot.burdens]}


def line(slot: Slot) -> str:
    """A slot in one line, with a reason beside each place that it does not suit."""
    return "; ".join(
        f"{b.place.name} {WEEKDAYS[b.start.weekday()][:3]} {b.start.day} {MONTHS[b.start.month - 1][:3]} "
        f"{describe.clock_text(b.start)}{'' if b.state == 'work' else f' ({reason(b)})'}"
        for b in slot.burdens
    )


def rotation(day: Sequence[Slot], described: Callable[[Slot], Json] = in_full) -> Json | None:
    turns = fair_rotation(day)
    if not turns:
        return None
    fixed = min((average_costs([slot]) for slot in day), key=lambda costs: (max(costs), sum(costs)))
    shared = average_costs(turns)
    advice = " The fixed time is the fairer choice here." if round(max(fixed)) < round(max(shared)) else ""
    return {
        "summary": f"No hour is in everyone's working day. Taking turns between these {len(turns)} times, the worst "
        f"average cost to any place is {max(shared):.0f}; with the fairest fixed time it is {max(fixed):.0f}.{advice}",
        "turns": [{"text": line(turn), **described(turn)} for turn in turns],
        "costs": [
            {"name": burden.place.name, "rotating": round(rotating), "fixed": round(alone)}
            for burden, rotating, alone in zip(turns[0].burdens, shared, fixed, strict=True)
        ],
    }


def sharing(public_url: str, meeting: Meeting, slots: Sequence[Slot], lines: Sequence[str]) -> Json:
    """The planner's link holds everything that its page draws, so nothing is stored."""
    labels = (" ".join(place.name.replace(",", " ").replace("|", " ").split()) for place in meeting.places)
    query = {
        "aiCities": ",".join(f"{label}|{place.zone}" for label, place in zip(labels, meeting.places, strict=True)),
        "aiSlots": ",".join(f"{slot.start.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for slot in slots[:MOST_OPTIONS]),
        "aiDuration": describe.in_minutes(meeting.duration),
    }
    url = f"{public_url}/planner?{urlencode(query, quote_via=quote, safe=',/:')}"
    return {"summary": lines[0], "shareText": "\n".join(lines), "plannerUrl": url}
