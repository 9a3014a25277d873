"""Works out what each column holds, from its name."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from timepoint_graph.importing.options import quoted

# Where a table has two columns for one field, the earlier name wins.
USUAL_NAMES = {
    field: tuple(names.split())
    for field, names in {
        "id": "id qid wikidata wikidataid eventid key identifier uri",
        "name": "name title label eventname eventtitle eventlabel itemlabel nameofevent nameofincident headline event",
        "summary": "summary oneliner description eventdescription itemdescription desc details text abstract notes",
        "date": "date eventdate when startdate datestart start began begin starttime pointintime datetime from",
        "ended": "ended enddate dateend end endtime until to",
        "year": "year eventyear startyear yr",
        "month": "month monthnum monthname startmonth",
        "day": "day dayofmonth startday",
        "time": "time starttime timeofday",
        "hour": "hour starthour",
        "minute": "minute startminute",
        "second": "second startsecond",
        "end_year": "endyear yearend",
        "end_month": "endmonth monthend",
        "end_day": "endday dayend",
        "end_time": "endtime timeend",
        "end_hour": "endhour",
        "end_minute": "endminute",
        "end_second": "endsecond",
        "era": "era bcad adbc bcece",
        "precision": "precision dateprecision timeprecision startprecision",
        "calendar": "calendar calendarmodel timecalendarmodel datecalendar startcalendar calendarlabel",
        "end_precision": "endprecision enddateprecision",
        "end_calendar": "endcalendar enddatecalendar endcalendarlabel",
        "place": "placelabel locationlabel place location placename where",
        "city": "citylabel city town",
        "region": "regionlabel region state province",
        "country": "countrylabel country",
        "latitude": "latitude lat",
        "longitude": "longitude lon lng long",
        "coordinates": "coordinates coords coord",
        "figures": "figures people persons participants",
        "aliases": "aliases alias aka alsoknownas eventaltlabel itemaltlabel",
        "tags": "tags categories category keywords topics eventtype typeofevent type",
        "url": "url article wikipedia link sourceurl",
        "image": "image imageurl picture",
        "source": "source credit",
        "licence": "licence license",
        "from": "from source cause frompath fromid sourceid sourcepath causeid causelabel",
        "to": "to target effect topath toid targetid targetpath effectid effectlabel consequence",
        "type": "type edgetype linktype relation relationship",
        "reason": "reason why explanation description notes",
        "weight": "weight strength",
        "section": "section chapter page",
        "quote": "quote quotation excerpt passage",
    }.items()
}
MAP_ADVICE = "Say which is which, as in --map name=COLUMN --map date=COLUMN, or --map from=COLUMN --map to=COLUMN."
_GROUPS = {"properties"}.union(*(USUAL_NAMES[field] for field in ("date", "ended", "place", "coordinates", "summary")))
_NOT_SOURCE = {name for name in USUAL_NAMES["from"] if not name.startswith("source")}
_BLANKS = {"", "-", "?", "na", "n/a", "#n/a", "null", "none", "nan", "unknown"}


class Header(NamedTuple):
    """What a row's keys show. It is worked out once for all the rows that have them."""

    columns: dict[str, tuple[str, ...]]  # Those that may hold each field, the best first.
    is_of_links: bool
    is_of_events: bool
    has_words: bool  # A name or a summary.
    has_source: bool
    mapped_but_absent: list[str]


class Columns:
    def __init__(self, mapped: Mapping[str, str]) -> None:
        taken = {plain(column) for column in mapped.values()}
        self._names = {
            field: (plain(mapped[field]),) if field in mapped else tuple(name for name in usual if name not in taken)
            for field, usual in USUAL_NAMES.items()
        }
        self._mapped = mapped
        self._header = lru_cache(256)(self._examine)  # A file's rows have few different headers.

    def header(self, keys: Iterable[str]) -> Header:
        return self._header(tuple(keys))

    def read(self, cells: Mapping[str, Any]) -> dict[str, str]:
        """The row's values by field, as text. A blank cell is left out."""
        row = {}
        for field, columns in self.header(cells).columns.items():
            for column in columns:
                if text := text_of(cells[column]):
                    row[field] = text
                    break
        return row

    def read_link(self, cells: Mapping[str, Any]) -> dict[str, str]:
        """A `source` column is a link's first end, unless another column is. Then it is who states the link."""
        if "from" in self._mapped or "source" in self._mapped or not self.header(cells).has_source:
            return self.read(cells)
        named = {plain(column): cell for column, cell in cells.items()}
        credit = text_of(named.pop("source"))
        if _NOT_SOURCE.isdisjoint(named):
            return self.read(named) | ({"from": credit} if credit else {})
        return self.read(named) | ({"source": credit} if credit else {})

    def _examine(self, keys: tuple[str, ...]) -> Header:
        spelt: dict[str, list[str]] = {}
        for key in reversed(keys):
            spelt.setdefault(plain(key), []).append(key)
        found = {field: [key for name in names for key in spelt.get(name, ())] for field, names in self._names.items()}
        columns = {field: tuple(some) for field, some in found.items() if some}
        fields = columns.keys()
        has_words = bool(fields & {"name", "summary"})
        # `from` and `to` may also be an event's dates, and `source` its credit, but then it has a name.
        is_dated_name = fields >= {"name", "date"} and "from" not in self._mapped
        return Header(
            columns,
            is_of_links=fields >= {"from", "to"} and not is_dated_name,
            is_of_events=has_words and bool(fields & {"date", "year", "time"}),
            has_words=has_words,
            has_source="source" in spelt,
            mapped_but_absent=[quoted(column) for column in self._mapped.values() if plain(column) not in spelt],
        )


def flattened(cells: Mapping[str, Any]) -> Mapping[str, Any]:
    """JSON may group fields, as in "date": {"year": 1901}. A group's members count as the row's own."""
    if dict not in map(type, cells.values()):
        return cells
    groups = {key: cell for key, cell in cells.items() if isinstance(cell, dict) and plain(key) in _GROUPS}
    groups = {key: cell for key, cell in groups.items() if plain(key) == "properties" or not text_of(cell)}
    members = {
        f"end {key}" if plain(name) in USUAL_NAMES["ended"] else key: cell
        for name, group in groups.items()
        for key, cell in group.items()
    }
    own = {key: cell for key, cell in cells.items() if key not in groups}
    return own | {key: cell for key, cell in members.items() if key not in own} if groups else cells


@lru_cache(1024)
def plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column.casefold()) or column


def text_of(cell: Any) -> str:
    if not isinstance(cell, str):
        match cell:
            case None:
                return ""
            case dict():  # A SPARQL binding, or a reference to an item.
                return text_of(next((cell[key] for key in ("value", "id", "name", "label") if key in cell), None))
            case list():
                return "; ".join(filter(None, map(text_of, cell))) + ";" * (len(cell) == 1 and "," in text_of(cell[0]))
        cell = str(cell)
    text = " ".join(cell.split())
    return "" if text.casefold() in _BLANKS else text
