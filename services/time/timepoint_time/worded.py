"""Clock times and days as people write them: "half past 3 pm", "next Friday", "4 July"."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta

from timepoint_runtime.zones import FIRST_YEAR, LAST_YEAR

# Spelled out because `calendar` follows the host's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
NUMBERS = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_NAMED_DAYS = {
    "christmas eve": (12, 24),
    "christmas": (12, 25),
    "boxing": (12, 26),
    "new years eve": (12, 31),
    "new years": (1, 1),
    "halloween": (10, 31),
}

NUMBER = rf"(?:[0-9]{{1,3}}|{'|'.join(NUMBERS)})"
WEEKDAY = r"(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_MONTH = rf"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\b"
_ORDINAL = r"(?:st|nd|rd|th)?\b"

CLOCK = re.compile(
    rf"""(?<![\w:.])
    (?:(?P<part>half|(?:a\ )?quarter|twenty(?:[- ]five)?|{NUMBER}(?=\ past))
       \ (?P<side>past|after|to)\ )?
    (?: (?:12(?::00)?\ ?)?(?P<word>noon|midday|midnight)
      | (?P<hour>[0-9]{{1,2}}?|{"|".join(NUMBERS)})
        (?:(?P<mark>[:.h])?(?P<minute>[0-9]{{2}})(?::(?P<second>[0-9]{{2}}))?)?
        (?P<unit>\ ?o'?\ ?clock|h|\ uhr|(?<=[0-9]{{4}})\ ?(?:hrs|hours))?
        (?:\ ?(?P<half>[ap])\.?\ ?m\b\.?|(?P<letter>[ap])\b)?
    )(?![\w]|[:.][0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
PART_OF_DAY = re.compile(
    r"\b(?:in the |at |this )?(morning|afternoon|evening|night)\b|\b(?=(tonight)\b)", re.IGNORECASE
)
DAY = re.compile(
    rf"""\b(?:(?P<stated>{WEEKDAY})\.?,?\ )?(?:the\ )?
      (?: (?P<iso>[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}})\b
        | (?P<numeric>[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.][0-9]{{4}}|[0-9]{{1,2}}/[0-9]{{1,2}})\b
        | (?: (?P<day_first>[0-9]{{1,2}}){_ORDINAL}[- ](?:of\ )?(?P<month_last>{_MONTH})
            | (?P<month_first>{_MONTH})\.?\ (?:the\ )?(?P<day_last>[0-9]{{1,2}}){_ORDINAL}
              (?!:[0-9]|\ ?[ap]\.?m\b)
            | (?P<named>christmas\ eve|christmas(?!\ island)|boxing(?=\ day)|halloween
                |new\ year'?s(?:\ eve)?)(?:\ day)?
            | (?:in|during|mid)[- ](?:mid[- ])?(?P<month_only>{_MONTH})(?!\.?\ [0-9]{{1,2}}\b)
          )(?:(?:,?\ |-)(?P<year>(?:19|20|21)[0-9]{{2}})\b)?
      )
    | \b(?:the\ )?(?P<near>day\ after\ tomorrow|day\ before\ yesterday
        |today|tonight|tomorrow|tmrw?|yesterday)\b
    | \b(?:in\ (?=\w+\ (?:day|week))|(?=\w+\ \w+\ (?:ago|from)))(?P<count>{NUMBER}|a)
        \ (?P<unit>day|week)s?\b(?:\ (?P<ago>ago)|\ from\ (?:now|today))?
    | \b(?:(?P<week_before>next|this|last)\ week,?\ (?:on\ )?)?
        (?:(?P<which>this\ coming|this|next|last|coming)\ )?
        (?P<weekday>{WEEKDAY}|weekend\b)(?:\ (?:of\ )?(?P<week_after>next|this|last)\ week\b)?
    | \b(?P<week>next|this)\ week\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MINUTES = {"quarter": 15, "twenty": 20, "twenty five": 25, "half": 30}
_NEAR_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tonight": 0}
_WEEKS = {"last": -1, "this": 0, "next": 1}


class Unreadable(ValueError):
    """A time or day that we will not guess at. The message can be shown to the user."""


@dataclass(frozen=True)
class Clock:
    since_midnight: timedelta
    assumption: str | None = None


def number(text: str) -> int:
    text = text.lower()
    return int(text) if text.isdigit() else NUMBERS.index(text) + 1 if text in NUMBERS else 1


def read_clock(text: str, part_of_day: str | None = None) -> Clock:
    found = CLOCK.fullmatch(text)
    if not found:
        raise Unreadable(f"{text!r} is not a time of day. Write it like 9:30 AM or 21:30.")
    lead = _minutes_beside_the_hour(found)
    if word := (found["word"] or "").lower():
        if word != "midnight" or part_of_day in ("night", "tonight"):
            return Clock(timedelta(hours=24 if word == "midnight" else 12) + lead)
        return Clock(lead % timedelta(days=1), "Midnight was read as the start of the day.")
    hour = number(found["hour"])
    minute, second = int(found["minute"] or 0), int(found["second"] or 0)
    half = (found["half"] or found["letter"] or "").lower()
    if not half and part_of_day and 1 <= hour <= 12:
        small_hours = part_of_day in ("night", "tonight") and hour % 12 < 5
        half = "a" if part_of_day == "morning" or small_hours else "p"
        lead += timedelta(days=small_hours and part_of_day == "tonight")
    on_a_clock = minute < 60 and second < 60 and (hour, minute, second) <= (24, 0, 0)
    if not on_a_clock or (half == "a" and hour > 12) or (half == "p" and hour in (0, 24)):
        raise Unreadable(f"No clock shows {text!r}.")
    could_be_pm = not half and 1 <= hour < 12 and len(found["hour"]) != 2
    hour = hour % 12 + 12 * (half == "p") if half else hour
    return Clock(
        timedelta(hours=hour, minutes=minute, seconds=second) + lead,
        f"{text} has no am or pm, and was read as am." if could_be_pm else None,
    )


def _minutes_beside_the_hour(found: re.Match[str]) -> timedelta:
    if not (part := (found["part"] or "").lower()):
        return timedelta()
    minutes = _MINUTES.get(part.removeprefix("a ").replace("-", " ")) or number(part)
    return timedelta(minutes=-minutes if found["side"].lower() == "to" else minutes)


def read_weekday(text: str) -> int:
    """Monday is 0, as in `date.weekday`; in the text it is 1."""
    if re.fullmatch("[1-7]", text):
        return int(text) - 1
    if re.fullmatch(WEEKDAY, re.sub(r"(?<=day)s$|\.$", "", text.lower())):
        return [name[:3] for name in WEEKDAYS].index(text[:3].title())
    raise Unreadable(f"{text!r} is not a weekday. Give its name, or 1 for Monday to 7 for Sunday.")


def read_day(text: str, today: date, locale: str | None = None) -> date:
    found = DAY.fullmatch(text)
    if not found:
        raise Unreadable(f"{text!r} is not a date. Write YYYY-MM-DD, a weekday, or 'tomorrow'.")
    said = {name: value.lower() for name, value in found.groupdict().items() if value}
    if not names_a_date(text):
        return today + timedelta(days=_days_ahead(said, today.weekday()))
    year, month, day = _calendar_parts(said, locale)
    try:
        chosen = date(year or today.year + ((month, day) < (today.month, today.day)), month, day)
    except ValueError:
        raise Unreadable(f"The calendar has no {text!r}.") from None
    if "stated" in said and read_weekday(said["stated"]) != chosen.weekday():
        raise Unreadable(f"{chosen} is a {WEEKDAYS[chosen.weekday()]}, so {text!r} is unclear.")
    check_year(chosen.year)
    return chosen


def names_a_date(text: str) -> bool:
    """As "4 July" does, while "tomorrow" and "Friday" count from today."""
    found = DAY.fullmatch(text)
    return bool(found and not any(found.group("near", "count", "weekday", "week")))


def check_year(year: int) -> None:
    if not FIRST_YEAR <= year <= LAST_YEAR:
        raise Unreadable(f"The year must be from {FIRST_YEAR} to {LAST_YEAR}.")


def _days_ahead(said: dict[str, str], today: int) -> int:
    if near := said.get("near"):
        return 2 if "after" in near else _NEAR_DAYS.get(near, 1)
    if "count" in said:
        days = number(said["count"]) * (7 if said["unit"] == "week" else 1)
        return -days if "ago" in said else days
    if "week" in said:
        return 7 - today if said["week"] == "next" else 0
    weekend = max(5, today if said.get("which") != "next" else 5)
    ahead = (weekend if said["weekday"] == "weekend" else read_weekday(said["weekday"])) - today
    if week := said.get("week_before") or said.get("week_after"):
        return ahead + 7 * _WEEKS[week]
    if said.get("which") == "last":
        return ahead % 7 - 7
    return ahead % 7 or (7 if said.get("which") == "next" else 0)


def _calendar_parts(said: dict[str, str], locale: str | None) -> tuple[int | None, int, int]:
    if "iso" in said:
        year, month, day = map(int, re.split("[-/.]", said["iso"]))
        check_year(year)
        return year, month, day
    if written := said.get("numeric"):
        first, second, *years = map(int, re.split("[-/.]", written))
        if max(first, second) <= 12 and first != second and not locale:
            raise Unreadable(f"{written} could put the day or the month first. Write YYYY-MM-DD.")
        american = (locale or "").lower().replace("_", "-").endswith("-us")
        month_first = second > 12 or (first <= 12 and american)
        month, day = (first, second) if month_first else (second, first)
        return next(iter(years), None), month, day
    stated_year = int(said["year"]) if "year" in said else None
    if "named" in said:
        return stated_year, *_NAMED_DAYS[said["named"].replace("'", "")]
    name = said.get("month_first") or said.get("month_last") or said["month_only"]
    month = [month[:3].lower() for month in MONTHS].index(name[:3]) + 1
    return stated_year, month, int(said.get("day_first") or said.get("day_last") or 15)


def split_time(text: str) -> tuple[Clock, str | None]:
    """A clock time, and the words for a day if they come with it: "3pm next Tuesday"."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    part = PART_OF_DAY.search(text)
    rest = PART_OF_DAY.sub("", text)
    day = DAY.search(rest)
    rest = re.sub(r"(?i)\b(?:at|on)\b|[,@]", " ", rest.replace(day[0], " ") if day else rest)
    part_of_day = (part[1] or part[2]).lower() if part else None
    return read_clock(" ".join(rest.split()) or text, part_of_day), day[0] if day else None
