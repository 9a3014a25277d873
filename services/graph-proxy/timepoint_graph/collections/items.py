"""Makes a collection's claims of rows, which come from a call or from a file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import MAXYEAR, UTC, datetime, timedelta
from typing import Any

from timepoint_api.history.common import Calendar
from timepoint_graph.claims.claim import Citation, LinkClaim, MomentClaim, Rank, collection_origin
from timepoint_graph.date_parsing import are_in_order
from timepoint_graph.importing.events import MAX_LISTED, MAX_NAME, MAX_SUMMARY, MAX_URL, moment_in, url_in
from timepoint_graph.importing.links import link_in
from timepoint_graph.importing.options import BadRow, Options, RowContext, quoted
from timepoint_graph.moments import Moment, event_id
from timepoint_graph.paths import make_path, slug
from timepoint_runtime import zones
from timepoint_runtime.dates import Date

OWN_SOURCE = "private collection"  # Credited when a row names nobody.
LISTS = ("figures", "aliases", "tags")
MAX_KEY = 200

_LONGEST = {"name": MAX_NAME, "summary": MAX_SUMMARY, "quote": MAX_SUMMARY, "date": 200, "ended": 200}
_LONGEST |= dict.fromkeys(("title", "section", "source"), MAX_NAME)
_DAY_ORDER_ADVICE = re.compile(r"Add --day-order.*")
_ZONE_AT_END = re.compile(
    r"(?P<date>.*\d:\d\d.*?) ?\[?(?P<zone>(?<![a-z])[a-z]{2,}(?:/[a-z][\w+-]*)+)\]?", re.IGNORECASE
)
# The importer takes this for a date with no time, as a database writes one. In a log it is midnight.
_MIDNIGHT = re.compile(r"[t ]0?0:00(?P<second>:00(?:\.\d+)?)? ?(?P<utc>z|utc|gmt|[+-]00:?00)?$", re.IGNORECASE)
_FRACTION = re.compile(r":\d\d:\d\d\.\d*[1-9]")


@dataclass(frozen=True)
class Item:
    label: str  # Names it in a message.
    row: Mapping[str, Any]  # By the importer's names for fields.
    # It is in our own form, so its text is kept to the letter, and nothing in it may be left out.
    is_exact: bool = True
    is_html: bool = False
    options: Options = field(default_factory=Options)
    context: RowContext = field(default_factory=RowContext)


def event_claim(item: Item, collection: str) -> MomentClaim:
    """Raises BadRow."""
    row = _texts(item)
    moment = _exact_moment(item, row) if item.is_exact else _moment(item, row)
    key = row.get("key") or row.get("id") or moment.id.partition(":")[2]
    if len(key) > MAX_KEY or not key.isprintable():
        raise BadRow(f"A key is one line of at most {MAX_KEY} characters.")
    moment = replace(
        moment,
        id=event_id(collection, key),
        # No slug has two hyphens in a row, so no public moment has this path.
        path=f"{make_path(moment.date, moment.place, moment.name)}--{slug(key)}",
        public=False,
        collection=collection,
        extra={"key": key},
    )
    return MomentClaim(collection_origin(collection), moment, Rank.COLLECTION, _citation(item, row))


def link_claim(item: Item, collection: str) -> LinkClaim:
    """Its ends are still as the row names them. Raises BadRow."""
    row = _texts(item)
    written = link_in(row, OWN_SOURCE, item.options)
    citation = _citation(item, row) if item.is_exact else written.citation
    link = written.between(written.one, written.other)
    return LinkClaim(collection_origin(collection), link, written.source, Rank.COLLECTION, citation)


def _texts(item: Item) -> dict[str, str]:
    given = ((name, value) for name, value in item.row.items() if value is not None and not isinstance(value, list))
    row = {name: text for name, value in given if (text := str(value).strip())}
    for name, most in _LONGEST.items():
        if item.is_exact and len(row.get(name, "")) > most:
            raise BadRow(f"Its {name} may have {most:,} characters.")
    if item.is_exact and "url" in row and not url_in(row["url"]):
        raise BadRow(f"Its url must begin with http:// or https://, and have at most {MAX_URL:,} characters.")
    return row


def _exact_moment(item: Item, row: dict[str, str]) -> Moment:
    if missing := [name for name in ("key", "name") if name not in row]:
        raise BadRow(f"It has no {missing[0]}.")
    # The reader would strip markup from these, and doubt a year of the far future.
    try:
        moment = _moment(item, row | {"name": "-", "summary": "", "era": "ad"})
    except BadRow as bad:
        raise BadRow(_DAY_ORDER_ADVICE.sub("Write it as in 2026-03-04.", str(bad))) from None
    if item.context.warnings:
        raise BadRow(re.sub(r"^Kept without its (.+?)\.", r"Its \1:", item.context.warnings.pop(0)))
    lists: dict[str, Any] = {name: _listed(item, name) for name in LISTS if isinstance(item.row.get(name), list)}
    item.context.warnings.extend(_losses(row, moment))
    return replace(moment, name=row["name"], summary=row.get("summary", ""), **lists)


def _losses(row: Mapping[str, str], moment: Moment) -> Iterator[str]:
    if any(_FRACTION.search(row.get(name, "")) for name in ("date", "ended")):
        yield "Kept without the fraction of a second, so events within one second may be listed in any order."
    given, kept = ([*filter(str.strip, text.split(","))] for text in (row.get("place", ""), str(moment.place)))
    if len(given) > len(kept):
        yield "Kept without the start of its place: only a city, a region and a country fit. Use summary."


def _moment(item: Item, row: dict[str, str]) -> Moment:
    written, named = {}, {}
    for name in row.keys() & {"date", "ended"}:
        found = _ZONE_AT_END.fullmatch(row[name])
        written[name], named[name] = (found["date"], found["zone"]) if found else (row[name], None)
    moment = moment_in(row | written, None, OWN_SOURCE, item.options, item.context, is_html=item.is_html)
    date, ended = moment.date, moment.ended
    if item.is_exact:
        date = _with_midnight(date, written["date"])
        ended = ended and _with_midnight(ended, written.get("ended", ""))
    zone = named.get("date") or row.get("timezone")
    date, ended = _in_zone(date, zone), ended and _in_zone(ended, named.get("ended") or zone)
    if ended and not are_in_order(date, ended):
        raise BadRow("It ends before it begins.")
    return replace(moment, date=date, ended=ended)


def _with_midnight(date: Date, written: str) -> Date:
    if date.time or not (date.day and (found := _MIDNIGHT.search(written))):
        return date
    return replace(date, time="0000", second=0 if found["second"] else None, offset=0 if found["utc"] else None)


def _in_zone(date: Date, name: str | None) -> Date:
    """A time that the zone's clocks skipped or showed twice is never guessed at."""
    if name is None:
        return date
    if (zone := zones.current_id(name)) is None:
        raise BadRow(f"{quoted(name)} is not an IANA time zone, such as Europe/Paris.")
    if not (date.month and date.day and date.time) or date.offset is not None:
        return date
    if date.calendar is not Calendar.GREGORIAN or not 1 < date.year < MAXYEAR:
        raise BadRow(f"No rules of {zone} are known for {date}. Give an offset, or no zone.")
    wall = datetime(date.year, date.month, date.day, int(date.time[:2]), int(date.time[2:]), tzinfo=UTC)
    reading = zones.read_wall_clock(wall.replace(tzinfo=None), zone)
    if reading.skipped:
        raise BadRow(f"The clocks of {zone} skipped {date.clock} on {date}.")
    if later := reading.second_occurrence:
        offsets = " or ".join(zones.offset_text(zones.offset_of(each)) for each in (reading.instant, later))
        raise BadRow(f"The clocks of {zone} showed {date.clock} twice on {date}. Give its offset: {offsets}.")
    return replace(date, offset=round(zones.offset_of(reading.instant) / timedelta(minutes=1)))


def _listed(item: Item, name: str) -> tuple[str, ...]:
    texts = tuple(dict.fromkeys(filter(None, (str(each).strip() for each in item.row[name]))))
    if len(texts) > MAX_LISTED or any(len(text) > MAX_NAME for text in texts):
        raise BadRow(f"It may list {MAX_LISTED} {name}, of {MAX_NAME} characters each.")
    return texts


def _citation(item: Item, row: Mapping[str, str]) -> Citation | None:
    title = row.get("title", "") if item.is_exact else ""
    section, quote = row.get("section", "")[:MAX_NAME], row.get("quote", "")[:MAX_SUMMARY]
    citation = Citation(title, url_in(row.get("url")), section, quote=quote)
    return None if citation == Citation() else citation
