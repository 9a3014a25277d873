"""Open times are laid out on the host's wall clock, one day at a time, and only then turned into instants."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta

from timepoint_api.scheduling.pages import WEEKDAYS, PageSettings
from timepoint_runtime import zones
from timepoint_scheduling.booking.spans import MINUTE, Span, instant, local


def open_times(
    page: PageSettings, minutes: int, busy: Sequence[Span], *, now: datetime, earliest: datetime
) -> Iterator[Span]:
    """In order, from the earliest start to the end of the host's horizon."""
    earliest = max(earliest, now + page.notice_minutes * MINUTE)
    day = local(earliest, page.timezone).date()
    last_day = local(now, page.timezone).date() + timedelta(days=page.horizon_days)
    while day <= last_day:
        if slots := [slot for slot in slots_on(day, page, minutes) if slot.start >= earliest]:
            nearby = clashes(Span(slots[0].start, slots[-1].end), busy, page)
            yield from (slot for slot in slots if not clashes(slot, nearby, page))
        day += timedelta(days=1)


def slots_on(day: date, page: PageSettings, minutes: int) -> list[Span]:
    """A start that the clocks skip is left out. One that they repeat is offered the first time."""
    if day in page.days_off:
        return []
    slots = set()
    for hours in page.weekly_hours:
        if WEEKDAYS[day.weekday()][:3] not in hours.days:
            continue
        wall, closing = _on(day, hours.start), _on(day, hours.end)
        closes_at = instant(closing, page.timezone)
        while wall < closing:
            reading = zones.read_wall_clock(wall, page.timezone)
            slot = Span.lasting(minutes, instant(reading.moment, page.timezone))
            if not reading.skipped and slot.end <= closes_at:
                slots.add(slot)
            wall += (page.step_minutes or minutes) * MINUTE
    return sorted(slots, key=lambda slot: slot.start)


def clashes(meeting: Span, busy: Sequence[Span], page: PageSettings) -> list[Span]:
    """Two meetings need the first one's buffer and the second one's between them."""
    guarded = meeting.widened(page.buffer_after_minutes + page.buffer_before_minutes)
    return [other for other in busy if guarded.overlaps(other)]


def _on(day: date, clock_time: str) -> datetime:
    hours, minutes = map(int, clock_time.split(":"))
    return datetime.combine(day, time()) + timedelta(hours=hours, minutes=minutes)
