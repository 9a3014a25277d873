"""The ways of naming a zone directly: an id, an offset, an abbreviation or a Windows name."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from timepoint_runtime import zones
from timepoint_time.places import index
from timepoint_time.places.names import fold
from timepoint_time.places.place import Place


class Clock(NamedTuple):
    name: str
    zone: str
    abbreviations: str  # an abbreviation under several clocks is ambiguous
    also_called: tuple[str, ...] = ()
    spans_countries: bool = False


CLOCKS = (
    Clock("Coordinated Universal Time", "UTC", "UTC Z", ("zulu", "universal")),
    Clock("Greenwich Mean Time", "Etc/GMT", "GMT"),
    Clock("Eastern Time", "America/New_York", "ET EST EDT", ("east coast", "us eastern")),
    Clock("Central Time", "America/Chicago", "CT CST CDT", ("us central",)),
    Clock("Mountain Time", "America/Denver", "MT MST MDT"),
    Clock("Pacific Time", "America/Los_Angeles", "PT PST PDT", ("west coast", "us pacific")),
    Clock("Alaska Time", "America/Anchorage", "AKT AKST AKDT"),
    Clock("Hawaii Time", "Pacific/Honolulu", "HST", ("hawaii aleutian",)),
    Clock("Atlantic Time", "America/Halifax", "AST ADT"),
    Clock("Newfoundland Time", "America/St_Johns", "NST NDT"),
    Clock("Brasília Time", "America/Sao_Paulo", "BRT"),
    Clock("Argentina Time", "America/Argentina/Buenos_Aires", "ART"),
    Clock("Chile Time", "America/Santiago", "CLT CLST"),
    Clock("Colombia Time", "America/Bogota", "COT"),
    Clock("Peru Time", "America/Lima", "PET"),
    Clock("Venezuela Time", "America/Caracas", "VET"),
    Clock("British Time", "Europe/London", "BST"),
    Clock("Western European Time", "Europe/Lisbon", "WET WEST", spans_countries=True),
    Clock("Central European Time", "Europe/Berlin", "CET CEST MET MEZ MESZ", ("central europe",), spans_countries=True),
    Clock("Eastern European Time", "Europe/Athens", "EET EEST", spans_countries=True),
    Clock("Moscow Time", "Europe/Moscow", "MSK"),
    Clock("Turkey Time", "Europe/Istanbul", "TRT"),
    Clock("West Africa Time", "Africa/Lagos", "WAT", spans_countries=True),
    Clock("Central Africa Time", "Africa/Maputo", "CAT", spans_countries=True),
    Clock("East Africa Time", "Africa/Nairobi", "EAT", spans_countries=True),
    Clock("South Africa Time", "Africa/Johannesburg", "SAST", ("south african",)),
    Clock("India Time", "Asia/Kolkata", "IST", ("indian",)),
    Clock("Irish Time", "Europe/Dublin", "IST"),
    Clock("Israel Time", "Asia/Jerusalem", "IST IDT"),
    Clock("Arabia Time", "Asia/Riyadh", "AST"),
    Clock("Gulf Time", "Asia/Dubai", "GST"),
    Clock("Iran Time", "Asia/Tehran", "IRST"),
    Clock("Afghanistan Time", "Asia/Kabul", "AFT"),
    Clock("Pakistan Time", "Asia/Karachi", "PKT"),
    Clock("Nepal Time", "Asia/Kathmandu", "NPT"),
    Clock("Myanmar Time", "Asia/Yangon", "MMT"),
    Clock("Indochina Time", "Asia/Bangkok", "ICT", spans_countries=True),
    Clock("Western Indonesia Time", "Asia/Jakarta", "WIB"),
    Clock("Central Indonesia Time", "Asia/Makassar", "WITA"),
    Clock("Eastern Indonesia Time", "Asia/Jayapura", "WIT"),
    Clock("Singapore Time", "Asia/Singapore", "SGT"),
    Clock("Malaysia Time", "Asia/Kuala_Lumpur", "MYT"),
    Clock("Philippine Time", "Asia/Manila", "PHT"),
    Clock("Hong Kong Time", "Asia/Hong_Kong", "HKT"),
    Clock("China Time", "Asia/Shanghai", "CST", ("chinese", "mainland china")),
    Clock("Cuba Time", "America/Havana", "CST"),
    Clock("Korea Time", "Asia/Seoul", "KST", ("korean",)),
    Clock("Japan Time", "Asia/Tokyo", "JST", ("japanese",)),
    Clock("Australian Western Time", "Australia/Perth", "AWST"),
    Clock("Australian Central Time", "Australia/Adelaide", "ACST ACDT"),
    Clock("Australian Eastern Time", "Australia/Sydney", "AET AEST AEDT"),
    Clock("New Zealand Time", "Pacific/Auckland", "NZT NZST NZDT"),
    Clock("Chamorro Time", "Pacific/Guam", "CHST"),
    Clock("Samoa Time", "Pacific/Pago_Pago", "SST"),
    Clock("Anywhere on Earth", "Etc/GMT+12", "AOE"),
)
_NAMED_AFTER_PLACES = {"moscow", "brasilia", "alaska", "hawaii", "newfoundland"}
_SUMMER = {"BST", "CEST", "CLST", "EEST", "MESZ", "WEST"}
_SEASONAL = re.compile(r"(?:[ECMPAN]|AK|A[EC]|NZ)[SD]T|[WCE]ES?T|BST|IST|IDT")
_SEASON_WORDS = re.compile(r"(?: (?:standard|daylight(?: savings?)?|summer))?(?: time)?$")
_OFFSET = re.compile(r"(?:utc|gmt)?\s*([-+\u2212\u2013])\s*(\d{1,2})(?::?([0-5]\d)|(\.(?:5|25|75)))?", re.IGNORECASE)


def zone_place(zone: str, name: str | None = None) -> Place:
    country = zones.countries_by_zone().get(zone)
    return Place("zone", name or zone, zone, country, index.area_name(country))


def zones_named(text: str) -> list[Place]:
    """Every zone that the text names outright; usually one or none."""
    return _by_offset(text) or _by_abbreviation(text) or _by_id(text) or _by_long_name(text)


def is_abbreviation(text: str) -> bool:
    return bool(_clocks_abbreviated().get(fold(text).upper()))


@cache
def zones_by_city() -> dict[str, str]:
    """Zones by the last part of their id, since Lord Howe is in no list of cities."""
    return {fold(zone.rpartition("/")[2]): zone for zone in zones.countries_by_zone()}


@cache
def _clocks_abbreviated() -> dict[str, list[Clock]]:
    found: dict[str, list[Clock]] = {}
    for clock in CLOCKS:
        for letters in clock.abbreviations.split():
            found.setdefault(letters, []).append(clock)
    return found


@cache
def _clocks_called() -> dict[str, Clock]:
    return {fold(name).removesuffix(" time"): clock for clock in CLOCKS for name in (clock.name, *clock.also_called)}


@cache
def _windows_zones() -> dict[str, str]:
    from tzlocal.windows_tz import win_tz

    return {fold(name): zones.current_id(zone) or zone for name, zone in win_tz.items()}


def _clock_place(clock: Clock) -> Place:
    place = zone_place(clock.zone, "UTC" if clock.zone == "UTC" else clock.name)
    return replace(place, country=None, country_name=None) if clock.spans_countries else place


def _by_offset(text: str) -> list[Place]:
    if not (written := _OFFSET.fullmatch(text)):
        return []
    sign, hours, minutes, fraction = written.groups()
    size = timedelta(hours=float(hours + (fraction or "")), minutes=int(minutes or 0))
    offset = size if sign == "+" else -size
    if not timedelta(hours=-12) <= offset <= timedelta(hours=14):
        return []
    place = zone_place(zones.offset_id(offset), f"UTC{zones.offset_text(offset)}")
    return [place.assuming(f"{place.name} is a fixed offset, with no summer time.")]


def _by_abbreviation(text: str) -> list[Place]:
    letters = fold(text).upper()
    seasonal = letters if _SEASONAL.fullmatch(letters) else None
    places = [
        replace(_clock_place(clock), seasonal_name=seasonal, stands_for=_spelled_out(letters, clock))
        for clock in _clocks_abbreviated().get(letters, [])
    ]
    if letters == "GMT":
        return [places[0].assuming("GMT is UTC+00:00 all year; London leaves it in summer.")]
    return [
        place.assuming(f"{letters} was read as {place.name} ({place.zone}).") if place.zone != "UTC" else place
        for place in places
    ]


def _spelled_out(letters: str, clock: Clock) -> str:
    season = "Summer" if letters in _SUMMER else {"ST": "Standard", "DT": "Daylight"}.get(letters[-2:])
    name = clock.name.replace("Time", f"{season} Time") if season else clock.name
    year = datetime.now(UTC).year
    seasons = [datetime(year, month, 15, tzinfo=zones.rules(clock.zone)) for month in (1, 7)]
    meant = [moment for moment in seasons if moment.tzname() == letters] or seasons
    offsets = sorted({zones.offset_of(moment) for moment in meant})
    return f"{name}, {' or '.join(f'UTC{zones.offset_text(offset)}' for offset in offsets)}"


def _by_id(text: str) -> list[Place]:
    zone = zones.current_id(text)
    if zone is None:
        return []
    place = zone_place(zone)
    if place.country_name and place.country in index.areas_named(fold(text)):
        place = replace(place, kind="country", name=place.country_name)  # "Japan" is an old id too
        return [place.assuming(f"{place.name} was read as {zone}.")]
    if zone.lower() != text.lower().replace(" ", "_"):
        place = place.assuming(f"{text} is another name for {zone}.")
    if re.fullmatch(r"Etc/GMT[-+]\d+", zone):
        place = place.assuming(f"In {zone} the sign is reversed: a plus is behind UTC.")
    return [place]


def _by_long_name(text: str) -> list[Place]:
    key = fold(text)
    windows_name = key.replace("daylight time", "standard time")
    if " time" in key and (zone := _windows_zones().get(windows_name)):
        place = zone_place(zone)
    elif clock := _clocks_called().get(_SEASON_WORDS.sub("", key)):
        if key in _NAMED_AFTER_PLACES or any("." not in area for area in index.areas_named(key)):
            return []  # bare "China" is the country, and "Moscow" the city
        place = _clock_place(clock)
    else:
        return []
    return [place.assuming(f"{text} was read as the clock in {place.zone}, whatever the season.")]
