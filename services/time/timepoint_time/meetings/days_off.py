"""Weekends and public holidays, by country."""

from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from timepoint_time.places.place import Place

if TYPE_CHECKING:
    from holidays import HolidayBase

WEEKEND = "the weekend"
_SATURDAY = 5
# Where most holidays are set by region: GeoNames' code, and the holidays library's.
_SUBDIVISIONS = {
    "AU.01": "ACT",
    "AU.02": "NSW",
    "AU.03": "NT",
    "AU.04": "QLD",
    "AU.05": "SA",
    "AU.06": "TAS",
    "AU.07": "VIC",
    "AU.08": "WA",
    "CA.01": "AB",
    "CA.02": "BC",
    "CA.03": "MB",
    "CA.04": "NB",
    "CA.05": "NL",
    "CA.07": "NS",
    "CA.08": "ON",
    "CA.09": "PE",
    "CA.10": "QC",
    "CA.11": "SK",
    "CA.12": "YT",
    "CA.13": "NT",
    "CA.14": "NU",
    "GB.ENG": "ENG",
    "GB.NIR": "NIR",
    "GB.SCT": "SCT",
    "GB.WLS": "WLS",
}


def day_off(place: Place, day: date) -> str | None:
    """Why people there are not at work that day: a holiday's name, or the weekend."""
    calendar = _calendar_of(place, day.year)
    if calendar is None:
        return WEEKEND if day.weekday() >= _SATURDAY else None
    if calendar.is_working_day(day):
        return None
    holiday: str | None = calendar.get(day)
    return WEEKEND if holiday in (None, "Sunday") else holiday  # Sweden lists every Sunday


def has_calendar(place: Place, year: int) -> bool:
    return _calendar_of(place, year) is not None


def _calendar_of(place: Place, year: int) -> "HolidayBase | None":
    return _calendar(place.country, _SUBDIVISIONS.get(place.region or ""), year)


@lru_cache(maxsize=512)
def _calendar(country: str | None, subdivision: str | None, year: int) -> "HolidayBase | None":
    if country is None:
        return None
    import holidays

    try:
        return holidays.country_holidays(country, subdivision, years=year, language="en_US")
    except NotImplementedError:
        return None
