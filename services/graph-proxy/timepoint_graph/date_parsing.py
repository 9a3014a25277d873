"""Reads dates and periods as people type them: "14 Oct 1066", "c. 383", "431-404 BC", "the 1960s"."""

import re
from dataclasses import replace
from typing import Literal

from timepoint_api.calendar_names import MONTHS
from timepoint_api.history.common import Calendar
from timepoint_runtime.dates import LONGEST_MONTHS, BadDate, Date, Period, may_precede

DayOrder = Literal["dmy", "mdy"]

ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh"),
    *("twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth"),
    *("twentieth", "twenty-first"),
)
_MONTH_NUMBERS = {"sept": 9} | {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name.lower(), name[:3].lower())
}
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:ad )?(?P<year>-?\d{1,6})(?: (?P<era>bc|ad))?"
_CLOCK = (
    r"(?P<hour>\d\d?)(?=:| ?[ap]\.?m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)? ?(?:(?P<half>[ap])\.?m\.?)?"
)
_OFFSET = r" ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?"
_TIME = rf"(?:(?:t| | at ){_CLOCK}{_OFFSET})?"

_DATES = [
    re.compile(form)
    for form in (
        _YEAR,
        rf"(?:{_DAY}(?: of |[ -])?)?{_MONTH}(?: of |[ -]){_YEAR}{_TIME}",
        rf"{_MONTH} {_DAY} {_YEAR}{_TIME}",
        rf"(?P<year>-?\d{{3,6}})[ -]{_MONTH}(?:[ -]{_DAY})?",
        rf"(?P<year>[+-]\d{{1,6}}|\d{{3,6}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}(?: (?P<era>bc|ad))?",
        r"(?P<year>[12]\d{3})(?P<month>[01]\d)(?P<day>[0-3]\d)",
        r"(?P<year>[+-]?\d{4})[-/](?P<month>0\d|1[0-2])",
        r"(?P<month>0?\d|1[0-2])/(?P<year>\d{4})",
    )
]
_PLAIN = re.compile(
    r"(?:(?P<day>\d\d?) (?P<month>[a-z]+) )?(?P<year>1?\d{3}|20\d\d)(?(day)|(?:-(?P<mm>\d\d)-(?P<dd>\d\d))?)", re.ASCII
)
_DAYS_OF_YEAR = [
    re.compile(form)
    for form in (rf"{_DAY}(?: of |[ -])?{_MONTH}", rf"{_MONTH}[ -](?:the )?{_DAY}", r"(?P<month>\d\d)-(?P<day>\d\d)")
]
_ALL_NUMBERS = re.compile(rf"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.]{_YEAR}{_TIME}")
_HOURS = re.compile(r"(?P<day>.+) (?P<start>\d\d?:\d\d(?: ?[ap]m)?)(?P<dash>-| - | to )(?P<end>\d\d?:\d\d(?: ?[ap]m)?)")
_DECADE = re.compile(r"(?P<year>\d{1,3}0)'?s(?: (?P<era>bc|ad))?")
_NTH = rf"(?P<nth>\d\d?(?:st|nd|rd|th)|{'|'.join(ORDINALS)})"
_CENTURY = re.compile(rf"{_NTH}[ -](?P<unit>century|c\.?|millennium)(?: (?P<era>bc|ad))?")
# A spreadsheet writes 12 March 1921 as 12-Mar-21, and "July 4" is no month of AD 4.
_CUT_YEAR = re.compile(r"(?:\d\d?-)?[a-z]+-\d\d?|.*[a-z]\.? 0\d|[a-z]+\.? (?:[12]?\d|3[01])")
_SEASON = re.compile(r"^(?:spring|summer|autumn|fall|winter) (?:of )?(?=\d)")
_PART = re.compile(r"(early|mid|late)[ -](.+)")
_ABOUT = re.compile(r"^(?:circa|about|around|approx\.?|approximately|ca?\.?|~) ?(?=\d)|^(?:circa|about|ca?\.?) |\?$")
_UNTIL = re.compile(r" (?:to|until|till|through|and) | ?(?:-|/|\.\.) ?")
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)? ")
_DASH = re.compile("[\u2010-\u2015\u2212]")
_THOUSANDS = re.compile(r"(?<![\d,])(\d\d?),(?=\d00\b)")
# A pattern that starts with a letter is sought far sooner than one that starts by looking back.
_BC = re.compile(r"b(?<![a-z]b)\.? ?c(?:\.? ?e)?\b\.?")
_AD = re.compile(r"(?:a(?<![a-z]a)\.? ?d|c(?<![a-z]c)\.? ?e)(?![a-z])\.?")


class AmbiguousDate(BadDate):
    """Day and month could be either way round. A `day_order` settles it."""


def read_date(text: str, day_order: DayOrder | None = None, calendar: Calendar | None = None) -> Period:
    """One date is a period whose `first` and `last` are equal. Raises BadDate."""
    plain = _WEEKDAY.sub("", normalised(text[:200])).removeprefix("from ").removeprefix("between ").removeprefix("the ")
    plain, abouts = _ABOUT.subn("", _SEASON.sub("", plain))
    if hours := _hours_of_a_day(plain, day_order, calendar):
        period = hours
    elif date := _one_date(plain, day_order, calendar):
        period = Period(date, date)
    elif found := _named_period(plain) or _range(plain, day_order, calendar):
        period = found
    else:
        raise BadDate("This is not a date such as 14 Oct 1066, Dec 1192, 55 BC, c. 383 or 1914-1918")
    if not abouts:
        return period
    first = replace(period.first, approximate=True)
    return Period(first, first if period.first == period.last else period.last)


def plain_date(text: str, calendar: Calendar | None = None) -> Date | None:
    """What `read_date` gives for 1066, 1066-10-14 or 14 October 1066, far sooner. None for any other text."""
    if not (found := _PLAIN.fullmatch(text.lower())):
        return None
    year, month, day = found["year"], found["month"] or found["mm"] or "0", found["day"] or found["dd"] or "0"
    try:
        return Date.of(int(year), month_number(month) or None, int(day) or None, calendar=calendar)
    except BadDate:
        return None


def read_day_of_year(text: str) -> tuple[int, int]:
    """The month and day of "14 July", "07-14" or a whole date. Raises BadDate."""
    if found := _first_match(_DAYS_OF_YEAR, normalised(text).removeprefix("the ")):
        month, day = month_number(found["month"]), int(found["day"])
        if not (1 <= month <= 12 and 1 <= day <= LONGEST_MONTHS[month - 1]):
            raise BadDate(f"No year has a day {day} in month {month}")
        return month, day
    if re.fullmatch(r"\d\d?[/.]\d\d?", text):
        text += "/2000"  # A leap year.
    date = read_date(text).first
    if not (date.month and date.day):
        raise BadDate("This names no day")
    return date.month, date.day


def are_in_order(start: Date, end: Date) -> bool:
    return may_precede(start, end) if start.time and end.time else start.earliest <= end.latest


def month_number(text: str) -> int:
    name = text.strip().lower().removesuffix(".")
    if name.isdecimal():
        return int(name)
    if name not in _MONTH_NUMBERS:
        raise BadDate("This is not the name of a month")
    return _MONTH_NUMBERS[name]


def normalised(text: str) -> str:
    """Lower case, with one spelling for dashes and eras, and no commas."""
    text = text.lower() if text.isascii() else _DASH.sub("-", text.lower().replace("\u2019", "'"))
    text = _THOUSANDS.sub(r"\1", text) if "," in text else text
    text = _AD.sub(" ad ", _BC.sub(" bc ", text))
    return " ".join(text.replace(",", " ").split())


def _first_match(forms: list[re.Pattern[str]], text: str) -> dict[str, str] | None:
    for form in forms:
        if found := form.fullmatch(text):
            return found.groupdict("")
    return None


def _one_date(text: str, day_order: DayOrder | None, calendar: Calendar | None) -> Date | None:
    parts = _first_match(_DATES, text) or _all_numbers(text, day_order)
    if parts is None:
        return None
    if parts.get("month") and not parts.get("era") and "ad " not in text and _CUT_YEAR.fullmatch(text):
        raise BadDate("The year is missing or cut short. Write it in full, with AD before a year below 100")
    year = -abs(int(parts["year"])) if parts.get("era") == "bc" else int(parts["year"])
    month, day = month_number(parts.get("month") or "0"), int(parts.get("day") or 0)
    time, second, offset = _time_of_day(parts)
    return Date.of(year, month or None, day or None, time, calendar=calendar, second=second, offset=offset)


def _all_numbers(text: str, day_order: DayOrder | None) -> dict[str, str] | None:
    if not (parts := _first_match([_ALL_NUMBERS], text)):
        return None
    if len(parts["year"]) <= 2 and not parts["era"]:
        raise BadDate("A two-digit year could be in any century")
    one, other = int(parts["one"]), int(parts["other"])
    if day_order is None and one != other and max(one, other) <= 12:
        raise AmbiguousDate("The day and the month could be either way round")
    day, month = (one, other) if day_order == "dmy" or (day_order is None and one > 12) else (other, one)
    return parts | {"day": str(day), "month": str(month)}


def _time_of_day(parts: dict[str, str]) -> tuple[str | None, int | None, int | None]:
    """HHMM, the second and the offset. A bare 00:00, also in UTC, is how programs write a date with no time."""
    if not parts.get("hour"):
        return None, None, None
    hour, minute, second = int(parts["hour"]), int(parts["minute"] or 0), int(parts["second"] or 0)
    offset = (60 * int(parts["hours"] or 0) + int(parts["minutes"] or 0)) * (-1 if parts["sign"] == "-" else 1)
    if parts["half"]:
        hour = hour if hour > 12 else hour % 12 + 12 * (parts["half"] == "p")
    elif not (hour or minute or second or offset):
        return None, None, None
    return (
        f"{hour:02}{minute:02}",
        second if parts["second"] else None,
        offset if parts["utc"] or parts["sign"] else None,
    )


def _hours_of_a_day(text: str, day_order: DayOrder | None, calendar: Calendar | None) -> Period | None:
    """Such as "5 March 2024 09:00-11:00", where -11:00 is no offset."""
    if ":" not in text or not (found := _HOURS.fullmatch(text)):
        return None
    start, end = (_one_date(f"{found['day']} {found[side]}", day_order, calendar) for side in ("start", "end"))
    if not (start and end):
        return None
    if (start.time or "") <= (end.time or "") and found["start"].endswith("m") == found["end"].endswith("m"):
        return Period(start, end)
    raise BadDate("The second time is unclear. Write an end in full, or an offset as in 2024-03-05T09:15-05:00")


def _named_period(text: str) -> Period | None:
    part = _PART.fullmatch(text)
    if found := _DECADE.fullmatch(part[2] if part else text):
        start = int(found["year"])
        first, last = start, start + (99 if start % 100 == 0 and start < 2000 else 9)
    elif found := _CENTURY.fullmatch(part[2] if part else text):
        nth = ORDINALS.index(found["nth"]) + 1 if found["nth"] in ORDINALS else int(found["nth"][:-2])
        years = 1000 if found["unit"] == "millennium" else 100
        first, last = (nth - 1) * years + 1, nth * years
    else:
        return None
    if found["era"] == "bc":
        first, last = -last, -first
    if part:
        tenth = (last - first + 1) // 10
        first += tenth * {"early": 0, "mid": 3, "late": 6}[part[1]]
        last = first + 4 * tenth - 1
    return Period(Date.of(first), Date.of(last))


def _range(text: str, day_order: DayOrder | None, calendar: Calendar | None) -> Period | None:
    text = re.sub(rf"^{_MONTH} (\d\d?) ?- ?(\d\d?) (?=\d)", r"\2-\3 \1 ", text)  # July 1-3 1863
    for until in _UNTIL.finditer(text, 1):
        start, end = text[: until.start()], _ABOUT.sub("", text[until.end() :].removeprefix("the "))
        if start.isdecimal() and end.isdecimal() and len(end) <= 2 < len(start):
            end = start[: -len(end)] + end
        last = _either(end, day_order, calendar)
        if last and (first := _either(_completed(start, end), day_order, calendar)):
            if not are_in_order(first.first, last.last):
                raise BadDate("The range ends before it begins")
            return Period(first.first, last.last)
    return None


def _either(text: str, day_order: DayOrder | None, calendar: Calendar | None) -> Period | None:
    date = _one_date(text, day_order, calendar)
    return Period(date, date) if date else _named_period(text)


def _completed(start: str, end: str) -> str:
    """The start of a range borrows what it leaves out from the end: "1-3 July 1863", "431-404 BC"."""
    if re.fullmatch(_DAY, start) and (rest := re.fullmatch(rf"{_DAY} (?P<rest>{_MONTH} .+)", end)):
        return f"{start} {rest['rest']}"
    lacks_year = re.fullmatch(_MONTH, start) or _first_match(_DAYS_OF_YEAR[:2], start)
    if lacks_year and (year := re.search(rf"{_YEAR}$", end)):
        return f"{start} {year[0]}"
    return f"{start} bc" if end.endswith(" bc") and "bc" not in start else start
