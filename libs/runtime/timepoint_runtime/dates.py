"""Dates as history books give them: only as precise as is known, in the calendar of their day, with no year 0."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from timepoint_api.calendar_names import MONTHS
from timepoint_api.history.common import MAX_YEAR, Calendar, Precision

LONGEST_MONTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
DAY = 86_400
LAST_JULIAN_YEAR = 1923
_FIRST_GREGORIAN_DAY = (1582, 10, 15)
_YEARS_CALENDARS_DRIFT = 2 + MAX_YEAR // 40_000  # At most: three days in 400 years, a missing year 0, and offsets.
_CALENDARS = tuple(Calendar)
_FOREVER = 2**50
_WIDEST_OFFSET = 14 * 3600

# "dual" is a year written both ways, as in 1731/32. The year that is kept is the later one.
Qualifier = Literal["before", "after", "between", "dual"]


class Span(NamedTuple):
    """The first and last second in which something may lie, counted from the start of Julian day 0."""

    first: int
    last: int


class BadDate(ValueError):
    """Its message names the cause."""


@dataclass(frozen=True, slots=True)
class Date:
    """Make one with `Date.of`, which checks it and knows its calendar."""

    year: int
    month: int | None = None
    day: int | None = None
    time: str | None = None  # HHMM
    approximate: bool = False
    calendar: Calendar = Calendar.GREGORIAN
    calendar_known: bool = True  # If not, the day may be in either calendar.
    second: int | None = None
    offset: int | None = None  # Minutes ahead of UTC.
    qualifier: Qualifier | None = None
    until: "Date | None" = None  # The other limit of "between".
    readings: "tuple[Date, ...]" = ()  # The days that the source may mean, when it cannot be told which.

    @classmethod
    def of(
        cls,
        year: int,
        month: int | None = None,
        day: int | None = None,
        time: str | None = None,
        *,
        approximate: bool = False,
        calendar: Calendar | None = None,
        second: int | None = None,
        offset: int | None = None,
    ) -> Self:
        if year == 0:
            raise BadDate("There is no year 0: 1 BC is followed by AD 1")
        if abs(year) > MAX_YEAR:
            raise BadDate(f"A year lies between -{MAX_YEAR} and {MAX_YEAR}")
        if month is not None and not 1 <= month <= 12:
            raise BadDate(f"There is no month {month}")
        if calendar is None:
            is_old = (year, month or 1, day or 1) < _FIRST_GREGORIAN_DAY
            calendar = Calendar.JULIAN if is_old else Calendar.GREGORIAN
        if day is not None:
            if month is None:
                raise BadDate("A day needs a month")
            if not 1 <= day <= _days_in(year, month, calendar):
                raise BadDate(f"{MONTHS[month - 1]} {year_name(year)} has no day {day}")
        if time is not None and not (len(time) == 4 and time.isdecimal() and time[:2] < "24" and time[2:] < "60"):
            raise BadDate("A time of day lies between 0000 and 2359")
        if not 0 <= (second or 0) <= 59 or abs(offset or 0) * 60 > _WIDEST_OFFSET:
            raise BadDate("Seconds lie between 0 and 59, and an offset between -14:00 and +14:00")
        if not (day and time):
            time = second = offset = None
        return cls(year, month, day, time, approximate, calendar, second=second, offset=offset)

    @classmethod
    def of_day_number(cls, number: int, calendar: Calendar) -> Self:
        days = number + 32082
        if calendar is Calendar.GREGORIAN:
            centuries = (4 * (number + 32044) + 3) // 146097
            days += centuries - centuries // 4 - 38
        years, rest = divmod(4 * days + 3, 1461)  # Since March 4801 BC.
        months, day = divmod(5 * (rest // 4) + 2, 153)
        year = years - 4800 + months // 10
        return cls.of(year - (year <= 0), (months + 2) % 12 + 1, day // 5 + 1, calendar=calendar)

    def checked(self) -> Self:
        """Itself, if `Date.of` would make it. For a date that was read whole from a record. Raises BadDate."""
        clock = {"second": self.second, "offset": self.offset}
        Date.of(self.year, self.month, self.day, self.time, calendar=self.calendar, approximate=False, **clock)
        if (self.qualifier == "between") != (self.until is not None):
            raise BadDate("A date between two others needs both")
        for other in (*self.readings, *filter(None, [self.until])):
            other.checked()
        return self

    @property
    def precision(self) -> Precision:
        if self.day:
            return Precision.MINUTE if self.time else Precision.DAY
        if self.month:
            return Precision.MONTH
        return Precision.YEAR if self.year else Precision.UNKNOWN

    @property
    def earliest(self) -> int:
        """A number that sorts by date, such as 19140628. What is unknown counts as 0."""
        return self.year * 10_000 + (self.month or 0) * 100 + (self.day or 0)

    @property
    def latest(self) -> int:
        return self.year * 10_000 + (self.month or 99) * 100 + (self.day or 99)

    @property
    def day_number(self) -> int:
        """The Julian day number, which is the same in both calendars. What is unknown counts as the middle."""
        return _day_number(self.year, self.month or 7, self.day or 15, self.calendar)

    @property
    def instant(self) -> int:
        """A number that sorts by real time, across calendars and offsets. A coarser date comes before those in it."""
        known = 3 - (self.month, self.day, self.time).count(None)
        return 4 * (self._span(self.calendar).first - 60 * (self.offset or 0)) + known

    def spans(self, *, leniently: bool = False) -> list[Span]:
        """Each stretch of its own clock that it may mean. Read `leniently`, "c." widens them."""
        if self.readings:
            return [span for reading in self.readings for span in reading.spans(leniently=leniently)]
        slack = self._slack if leniently and self.approximate else 0
        spans = []
        for calendar in (self.calendar,) if self.calendar_known else _CALENDARS:
            first, last = self._span(calendar)
            first = -_FOREVER if self.qualifier == "before" else first
            last = _FOREVER if self.qualifier == "after" else self.until.spans()[-1].last if self.until else last
            spans.append(Span(first - slack, last + slack))
        return spans

    def at_offset(self, offset: int) -> "Date":
        """The same instant on another clock. With no offset of its own, it stays as it is."""
        if self.offset is None or not self.time:
            return self
        number, second = divmod(self._span(self.calendar).first + 60 * (offset - self.offset), DAY)
        day, time = Date.of_day_number(number, self.calendar), f"{second // 3600:02}{second // 60 % 60:02}"
        return replace(self, year=day.year, month=day.month, day=day.day, time=time, offset=offset)

    def in_either_calendar(self) -> "Date":
        """As read from a source that may have mislabelled a day of the years when both calendars were in use."""
        in_doubt = self.day and _FIRST_GREGORIAN_DAY[0] <= self.year <= LAST_JULIAN_YEAR
        return replace(self, calendar_known=False) if in_doubt else self

    @property
    def clock(self) -> str:
        """Such as "09:15" or "09:15:30 -05:00"."""
        if not self.time:
            return ""
        clock = f"{self.time[:2]}:{self.time[2:]}" + (f":{self.second:02}" if self.second else "")
        if self.offset is None:
            return clock
        hours, minutes = divmod(abs(self.offset), 60)
        return f"{clock} {'-' if self.offset < 0 else '+'}{hours:02}:{minutes:02}" if self.offset else f"{clock} UTC"

    def __str__(self) -> str:
        """Without its time of day."""
        if not self.year:
            return "undated"
        year = f"{self.year - 1}/{self.year % 100:02}" if self.qualifier == "dual" else year_name(self.year)
        doubt = (self.qualifier != "dual" and self.qualifier, self.approximate and "c.")
        parts = (*doubt, self.day, self.month and MONTHS[self.month - 1], year, self.until and f"and {self.until}")
        return " ".join(map(str, filter(None, parts)))

    def _span(self, calendar: Calendar) -> Span:
        first = DAY * _day_number(self.year, self.month or 1, self.day or 1, calendar)
        if self.time:
            first += 3600 * int(self.time[:2]) + 60 * int(self.time[2:]) + (self.second or 0)
            return Span(first, first + (59 if self.second is None else 0))
        if self.month and self.day:
            return Span(first, first + DAY - 1)
        month = self.month or 12
        last = _day_number(self.year, month, self.day or _days_in(self.year, month, calendar), calendar)
        return Span(first, DAY * (last + 1) - 1)

    @property
    def _slack(self) -> int:
        """How far "c." may be out: a week, two months, or a fiftieth of a year's age and at least five years."""
        return DAY * (7 if self.day else 62 if self.month else 366 * max(5, (2000 - self.year) // 50))


# Only for a moment that an outside graph holds without a year.
UNDATED = Date(0)


@dataclass(frozen=True, slots=True)
class Period:
    """From the start of one date to the end of another."""

    first: Date = Date(-MAX_YEAR)
    last: Date = Date(MAX_YEAR)

    @classmethod
    def of_years(cls, first: int | None, last: int | None) -> Self:
        return cls(Date(first or -MAX_YEAR), Date(last or MAX_YEAR))

    def holds(self, date: Date) -> bool:
        return self.first.earliest <= date.earliest <= self.last.latest

    def overlaps(self, other: "Period") -> bool:
        return self.first.earliest <= other.last.latest and other.first.earliest <= self.last.latest

    def __and__(self, other: "Period") -> "Period":
        return Period(
            max(self.first, other.first, key=lambda date: date.earliest),
            min(self.last, other.last, key=lambda date: date.latest),
        )

    def __str__(self) -> str:
        if self.first.year == -MAX_YEAR:
            return "all time" if self.last.year == MAX_YEAR else f"up to {self.last}"
        if self.last.year == MAX_YEAR:
            return f"from {self.first}"
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


ALL_TIME = Period()


def may_precede(first: Date, second: Date) -> bool:
    """Whether `first` can be no later than `second`, as far as both are known. With no year, nobody can tell."""
    if not (first.year and second.year):
        return False
    if first.year + _YEARS_CALENDARS_DRIFT < second.year and not (first.readings or second.readings or second.until):
        return True
    start = min(span.first for span in first.spans(leniently=True))
    end = max(span.last for span in second.spans(leniently=True))
    has_one_offset = first.time and second.time and (first.offset is None) != (second.offset is None)
    return start + _clocks_apart(first, second) <= end + (_WIDEST_OFFSET if has_one_offset else 0)


def may_coincide(one: Date, other: Date, *, leniently: bool = True) -> bool:
    """Whether the two can be the same time, as 1701 and 3 May 1701 can."""
    shift = _clocks_apart(one, other)
    return bool(one.year and other.year) and any(
        ours.first + shift <= theirs.last and theirs.first <= ours.last + shift
        for ours in one.spans(leniently=leniently)
        for theirs in other.spans(leniently=leniently)
    )


def _clocks_apart(one: Date, other: Date) -> int:
    """The seconds that turn the first one's clock into the second's, where both are known."""
    return 0 if one.offset is None or other.offset is None else 60 * (other.offset - one.offset)


def as_far_as_sound(year: int | None, month: int | None, day: int | None, time: str | None = None) -> Date:
    """For a source that cannot be asked again: an impossible part is dropped, with all that is finer."""
    for known in ((month, day, time), (month, day, None), (month, None, None), (None, None, None)):
        with suppress(BadDate):
            return Date.of(year or 0, *known)
    return UNDATED


def year_name(year: int) -> str:
    if year < 0:
        return f"{-year} BC"
    return f"AD {year}" if year < 100 else str(year)


def years_after(year: int, years: int) -> int:
    later = _astronomical(year) + years
    return min(later, MAX_YEAR) if later > 0 else max(later - 1, -MAX_YEAR)


def years_between(first: int, second: int) -> int:
    return _astronomical(second) - _astronomical(first)


def _day_number(year: int, month: int, day: int, calendar: Calendar) -> int:
    year = _astronomical(year) + 4800 - (month < 3)
    days = day + (153 * ((month + 9) % 12) + 2) // 5 + 365 * year + year // 4
    return days - 32083 if calendar is Calendar.JULIAN else days - year // 100 + year // 400 - 32045


def _astronomical(year: int) -> int:
    return year + 1 if year < 0 else year


def _days_in(year: int, month: int, calendar: Calendar) -> int:
    year = _astronomical(year)
    is_leap = year % 4 == 0 and (calendar is Calendar.JULIAN or year % 100 != 0 or year % 400 == 0)
    return 28 if month == 2 and not is_leap else LONGEST_MONTHS[month - 1]
