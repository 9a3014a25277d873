"""When an event began and ended, each from one column or from separate year, month, day and time columns."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from timepoint_api.calendar_names import MONTHS
from timepoint_api.history.common import Calendar
from timepoint_graph.date_parsing import (
    AmbiguousDate,
    DayOrder,
    are_in_order,
    month_number,
    normalised,
    plain_date,
    read_date,
)
from timepoint_graph.importing import wikidata
from timepoint_graph.importing.doubtful_dates import read_doubtful_date
from timepoint_graph.importing.options import BadRow, RowContext, quoted
from timepoint_runtime.dates import BadDate, Date, Period, year_name

_LATEST_BARE_YEAR = 2100
_PARTS = ("year", "month", "day", "time", "hour", "minute", "second", "precision", "calendar")
_START_FIELDS = ("date", *_PARTS)
_END_FIELDS = {f"end_{part}": part for part in _PARTS} | {"ended": "date"}
_OTHER_FIELDS = frozenset({"era", *_PARTS, *_END_FIELDS})
_DUAL_MONTHS = ("1", "2", "3", "jan", "feb", "mar")
_FOOTNOTE = re.compile(r"\[\w+\]")
_NOW = r"(?:the )?(?:present(?:[ -]day)?|ongoing|now|today|current|continuing)"
_NO_END = re.compile(rf"\(?(?:to )?{_NOW}\)?|to date", re.IGNORECASE)
_OPEN_RANGE = re.compile(rf"^since | ?(?:[-\u2010-\u2015]|\bto|\buntil) ?{_NOW}$| \(ongoing\)$", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?(?::\d\d| ?[ap]\.?m\b)(?!.*\b\d{4}$)", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(-?\d)[,. ](\d{3})|(-?\d+)[.,]0{1,2}")  # 1,066 and 1066.0, as spreadsheets write them.
_BARE_NUMBER = re.compile(r"(\d{4,6})(?:[.,]\d+)?|(\d\d)[,. ](\d{3})")


class Dates(NamedTuple):
    date: Date
    ended: Date | None = None
    ongoing: bool = False


def dates_of(row: Mapping[str, str], day_order: DayOrder | None, context: RowContext, *, from_wikidata: bool) -> Dates:
    """A start that cannot be read raises BadRow. An end or a time that cannot be read is left out, with a warning."""
    if not from_wikidata and "date" in row and _OTHER_FIELDS.isdisjoint(row) and (date := plain_date(row["date"])):
        return Dates(date)
    reader = _DateReader(day_order, normalised(row["era"]) if "era" in row else "", context, from_wikidata)
    start = _sorted_out({part: row[part] for part in _START_FIELDS if part in row})
    end = {part: row[field] for field, part in _END_FIELDS.items() if field in row}
    end = end and _sorted_out(end)
    period = reader.period(start, "time")
    first, last = period.first, period.last
    if end and any(_NO_END.fullmatch(end.get(part, "")) for part in ("date", "year")):
        return Dates(first, ongoing=True)
    if end.keys() & {"date", "year", "month", "day", "time"}:
        try:
            last = reader.period(_completed(end, start, last), "end time").last
        except BadRow as bad:
            context.leave_out("end", bad)
    elif any(_bare(start[part])[1] for part in ("date", "year") if part in start):
        return Dates(first, ongoing=True)
    if not are_in_order(first, last):
        raise BadRow("It ends before it begins.")
    says_more = last != first and (last.earliest != first.earliest or last.time or last.readings or first.qualifier)
    return Dates(first, last if says_more else None)


@lru_cache(8)
def _bare(date: str) -> tuple[str, int]:
    """Without footnotes and words such as "to present", and how many of those it had."""
    return _OPEN_RANGE.subn("", _FOOTNOTE.sub("", date))


def _sorted_out(parts: dict[str, str]) -> dict[str, str]:
    """A column named "start time" holds a time of day in one table, and a whole date in another."""
    if "hour" in parts:
        clock = [_whole(parts["hour"]), _whole(parts.get("minute", "0")), _whole(parts.get("second", ""))]
        parts.setdefault("time", ":".join(number.zfill(2) for number in clock if number))
    date, time = parts.get("date", ""), parts.get("time", "")
    if _CLOCK.match(date) or (date and date == time and "year" in parts and not _has_year(date)):
        parts["time"] = parts.pop("date")
    elif time and not _CLOCK.match(time) and (date == time or not parts.keys() & {"date", "year"}):
        parts["date"] = parts.pop("time")
    return parts


def _completed(end: dict[str, str], start: Mapping[str, str], began: Date) -> dict[str, str]:
    """An end borrows from the start what it leaves out, so a time alone is on the same day."""
    borrowed = {"calendar": start["calendar"]} if "calendar" in start else {}
    if not end.keys() & {"date", "year"}:
        year = f"{-began.year} BC" if began.year < 0 else f"AD {began.year}"
        borrowed = {"year": year, "month": str(began.month or 0), "calendar": began.calendar}
        borrowed |= {} if "month" in end else {"day": str(began.day or 0)}
    return borrowed | end


class _DateReader(NamedTuple):
    day_order: DayOrder | None
    era: str
    context: RowContext
    from_wikidata: bool

    def period(self, parts: Mapping[str, str], name_of_time: str) -> Period:
        calendar = _calendar(parts.get("calendar"))
        if "year" in parts and not _has_year(parts.get("date", "")):
            period = _within(self._read(parts["year"], parts, calendar), parts, calendar)
        elif "date" in parts:
            period = self._read(parts["date"], parts, calendar)
        else:
            raise BadRow("It has no date.")
        try:
            return _at(period, parts["time"]) if "time" in parts and not period.first.time else period
        except BadRow as bad:
            self.context.leave_out(name_of_time, bad)
            return period

    def _read(self, text: str, parts: Mapping[str, str], calendar: Calendar | None) -> Period:
        with _blamed_on(text):
            if self.from_wikidata and (date := wikidata.read_instant(text, parts.get("precision", ""), calendar)):
                return Period(date, date)
            if self.era != "bc" and (date := plain_date(text, calendar)):
                return Period(date, date)
            plain = _whole(_bare(text)[0].strip())
            number = _BARE_NUMBER.fullmatch(plain)
            is_a_year = self.era in ("bc", "ad") or ("month" in parts and text == parts.get("year"))
            if number and not is_a_year and int(digits := "".join(number.groups(""))) > _LATEST_BARE_YEAR:
                raise BadDate(
                    "This looks like a spreadsheet's day number. Format the column as dates and save again. "
                    f"If it is a year, write AD {digits} or {digits} BC"
                )
            takes_era = self.era == "bc" and not re.search(r"\b(bc|ad)\b", normalised(text))
            return read_doubtful_date(plain + " bc" * takes_era, self.day_order, calendar)


def _at(period: Period, time: str) -> Period:
    """The period with a time of day, or with two as in "09:00-11:00"."""
    if not _CLOCK.match(time):
        raise BadRow(f"{quoted(time)} is not a time such as 14:30 or 2:30 pm.")
    with _blamed_on(time):
        clocks = read_date(f"2000-01-01 {time}")
        if clocks.first.time and not period.first.day:
            raise BadDate("A time of day needs a day")
    first, last = (
        replace(date, time=clock.time, second=clock.second, offset=clock.offset) if date.day else date
        for date, clock in ((period.first, clocks.first), (period.last, clocks.last))
    )
    return Period(first, last if period.first == period.last or clocks.first != clocks.last else period.last)


def _has_year(date: str) -> bool:
    """Beside a year column, a date column may hold only "14" or "14 October"."""
    return bool(re.search(r"\d{3}|\d+\D+\d+\D+\d|\b(bc|ad)\b", normalised(date)))


def _within(years: Period, row: Mapping[str, str], calendar: Calendar | None) -> Period:
    month, day = _whole(row.get("month", "0")), _whole(row.get("day") or row.get("date") or "0")
    if "date" in row and "day" not in row and not day.isdecimal():
        with _blamed_on(day):
            return read_doubtful_date(f"{day} {year_name(years.first.year)}", calendar=calendar)
    if (month, day) == ("0", "0"):
        return years
    if re.fullmatch(r"1[0-7]\d\d/\d+", row["year"]) and month.lower()[:3].lstrip("0") in _DUAL_MONTHS:
        with _blamed_on(dual := f"{day.lstrip('0')} {MONTHS[month_number(month[:3]) - 1]} {row['year']}"):
            return read_doubtful_date(dual, calendar=calendar)
    with _blamed_on(" ".join(row[part] for part in ("day", "month", "year") if part in row)):
        if not (digits := re.fullmatch(r"(\d+)(?:st|nd|rd|th|\.)?", day)):
            raise BadDate("The day is not a number")
        date = Date.of(years.first.year, month_number(month) or None, int(digits[1]) or None, calendar=calendar)
    date = replace(date, approximate=years.first.approximate, qualifier=years.first.qualifier, until=years.first.until)
    return Period(date, date if years.first == years.last else years.last)


def _whole(number: str) -> str:
    found = _WHOLE_NUMBER.fullmatch(number)
    return "".join(found.groups("")) if found else number


def _calendar(name: str | None) -> Calendar | None:
    if not name:
        return None
    named = [each for each in Calendar if each in name.casefold()]
    if calendar := named[0] if len(named) == 1 else wikidata.CALENDARS.get(re.split("[/:]", name.strip("<>"))[-1]):
        return calendar
    raise BadRow(f"The calendar {quoted(name)} is neither julian nor gregorian.")


@contextmanager
def _blamed_on(text: str) -> Iterator[None]:
    try:
        yield
    except AmbiguousDate as ambiguous:
        raise BadRow(f"{quoted(text)}: {ambiguous}. Add --day-order dmy or --day-order mdy.") from None
    except BadDate as bad:
        raise BadRow(f"{quoted(text)}: {bad}.") from None
