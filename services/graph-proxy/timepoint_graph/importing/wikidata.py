"""Wikidata's query results, read for what they mean."""

import re
from collections.abc import Mapping
from dataclasses import replace

from timepoint_api.history.common import Calendar
from timepoint_graph.importing.options import BadRow, RowContext
from timepoint_graph.moments import WIKIDATA_PREFIX
from timepoint_runtime.dates import Date

SOURCE, LICENCE = "Wikidata", "CC0-1.0"
EARTH = "Q2"
CALENDARS = {"Q1985727": Calendar.GREGORIAN, "Q1985786": Calendar.JULIAN}

ENTITY = re.compile(r"<?(?:https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/|wd:)(Q\d+)>?")
BARE_ID = re.compile(r"(Q\d+)")
_INSTANT = re.compile(r"([+-]?\d{4,9})-(\d\d)-(\d\d)(?:[T ][\d:]+Z?)?")
_UNKNOWN_VALUE = re.compile(r"<?https?://[^/ ]+/\.well-known/genid/\w+>?")
_DECADE, _YEAR, _MONTH, _DAY = 8, 9, 10, 11  # Wikidata's numbers for precision.


def id_in(text: str) -> str | None:
    found = ENTITY.fullmatch(text) or BARE_ID.fullmatch(text) if "Q" in text else None
    return found and WIKIDATA_PREFIX + found[1]


def without_unknown_values(row: Mapping[str, str], context: RowContext) -> Mapping[str, str]:
    """Where an editor chose "unknown value", the service gives an address, whatever the field."""
    if "genid" not in "".join(row.values()):
        return row
    unknown = {field: text for field, text in row.items() if _UNKNOWN_VALUE.fullmatch(text)}
    if "date" in unknown and "year" not in row:
        raise BadRow("Wikidata gives its date as an unknown value.")
    for field in {text: field for field, text in reversed(unknown.items())}.values():  # A column may fill two fields.
        context.leave_out("end" if field == "ended" else field, "Wikidata gives it as an unknown value.")
    return {field: text for field, text in row.items() if field not in unknown}


def read_instant(text: str, precision: str = "", calendar: Calendar | None = None) -> Date | None:
    """The query service counts a year 0, and fills in 1 for what it does not know.

    It turns a day that is marked Julian into a Gregorian one, but editors often leave a Julian day unmarked.
    """
    if not (found := _INSTANT.fullmatch(text)):
        return None
    year, month, day = map(int, found.groups())
    known = int(precision) if precision.isdecimal() else _DAY if day > 1 else _MONTH if month > 1 else _YEAR
    year -= year == 0 or (year < 0 and known > _DECADE)
    if known < _DAY:
        return Date.of(year, month if known == _MONTH else None, approximate=known <= _DECADE)
    gregorian, as_written = Date.of(year, month, day, calendar=Calendar.GREGORIAN), Date.of(year, month, day)
    converted = Date.of_day_number(gregorian.day_number, Calendar.JULIAN)
    if calendar is Calendar.JULIAN or converted == as_written:
        return converted
    if as_written.calendar is Calendar.GREGORIAN:
        return gregorian if calendar else gregorian.in_either_calendar()
    if calendar:
        return replace(gregorian, calendar_known=False)
    readings = tuple(sorted((converted, as_written), key=lambda date: date.earliest))
    shared = Date.of(year, month if converted.month == month else None, approximate=converted.year != year)
    return replace(shared, readings=readings)
