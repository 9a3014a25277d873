"""Makes a moment of a table's row."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from timepoint_graph.headlines import headline
from timepoint_graph.importing import wikidata
from timepoint_graph.importing.columns import text_of
from timepoint_graph.importing.event_dates import dates_of
from timepoint_graph.importing.markup import without_markup
from timepoint_graph.importing.options import BadRow, Options, RowContext, quoted
from timepoint_graph.moments import CONTENT_ID_PREFIX, ROW_ID_PREFIX, Moment, Place, Source
from timepoint_graph.paths import make_path, slug
from timepoint_graph.search.lexicon import is_a_country

MAX_NAME, MAX_SUMMARY, MAX_URL, MAX_LISTED = 300, 2000, 1000, 50
_NUMBER = r"([+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)"
_POINT = re.compile(rf"Point\({_NUMBER} {_NUMBER}\)", re.IGNORECASE)
_DEGREES = {sides: re.compile(rf"{_NUMBER} ?°? ?([{sides}]?)", re.IGNORECASE) for sides in ("NS", "EW")}
_NUMBERED_ID = re.compile(rf"({ROW_ID_PREFIX}\d+)(\.0)?(@.*)")
source_named = lru_cache(256)(Source)  # A file credits few, and one object is pickled once.


def moment_in(
    row: Mapping[str, str],
    item: str | None,
    file_name: str,
    options: Options,
    context: RowContext,
    *,
    is_html: bool = False,
) -> Moment:
    """`row` is by field. `item` is the Wikidata item of a query's result."""
    name, summary = _name_and_summary(
        without_markup(row.get("name", ""), is_html=is_html), without_markup(row.get("summary", ""), is_html=is_html)
    )
    day_order = options.day_order or context.day_order_for(
        (row.get("date", ""), row.get("ended", ""), row.get("time", ""))
    )
    date, ended, ongoing = dates_of(row, day_order, context, from_wikidata=item is not None)
    place = _place(row, context)
    for field in ("url", "image"):
        if field in row and not url_in(row[field]):
            context.leave_out(field, f"{quoted(row[field])} is not a web address of at most {MAX_URL:,} characters.")
    credited = row.get("source", "")
    source = source_named(
        options.source or (wikidata.SOURCE if item else (not url_in(credited) and credited[:MAX_NAME]) or file_name),
        options.licence or (wikidata.LICENCE if item else row.get("licence", "")[:MAX_NAME] or None),
        url_in(row.get("url"))
        or url_in(credited)
        or (item and f"https://www.wikidata.org/wiki/{item.partition(':')[2]}"),
        options.model_written,
    )
    if item or (item := wikidata.id_in(row.get("id", ""))):
        identity = item
    elif "id" in row:
        identity = row_id(row["id"], options.source or file_name)
    else:
        identity = _content_id(row, f"{date}{date.clock}", place)
    return Moment(
        id=identity,
        path=make_path(date, place, name),
        name=name,
        date=date,
        ended=ended,
        ongoing=ongoing,
        summary=summary,
        source=source,
        place=place,
        figures=_listed(row, "figures"),
        aliases=_listed(row, "aliases"),
        tags=_listed(row, "tags"),
        image_url=url_in(row.get("image")),
    )


def former_id(row: Mapping[str, str], moment: Moment) -> str:
    """A spreadsheet may save the id 7 as 7.0, and in format 1 a time of day was no part of a row's key."""
    if number := _NUMBERED_ID.fullmatch(moment.id):
        return f"{number[1]}{'' if number[2] else '.0'}{number[3]}"
    is_timed = moment.date.time and moment.id.startswith(CONTENT_ID_PREFIX)
    return _content_id(row, str(moment.date), moment.place) if is_timed else ""


def _content_id(row: Mapping[str, str], when: str, place: Place) -> str:
    facts = f"{row.get('name') or row.get('summary')}|{when}|{place}".casefold()
    return CONTENT_ID_PREFIX + hashlib.sha256(facts.encode()).hexdigest()[:20]


def row_id(given: str, source: str) -> str:
    """Two tables may both count from 1, so an id holds only within its source."""
    if len(given) > MAX_NAME:
        raise BadRow(f"The id is longer than {MAX_NAME} characters.")
    return f"{ROW_ID_PREFIX}{given}@{slug(source)}"


def wikidata_item(cells: Mapping[str, Any]) -> str | None:
    """A query's result starts with the item, and may go on to name others, such as its country."""
    for column in ("event", "item", "id", next(iter(cells))):
        if column in cells and wikidata.ENTITY.fullmatch(text := text_of(cells[column])):
            return wikidata.id_in(text)
    return None


def _name_and_summary(name: str, summary: str) -> tuple[str, str]:
    if wikidata.ENTITY.fullmatch(name):
        raise BadRow("It has no label. Add the label to the query.")
    if len(name) > MAX_NAME and not summary:
        name, summary = "", name
    if len(name) > MAX_NAME or len(summary) > MAX_SUMMARY:
        raise BadRow(f"A name may have {MAX_NAME} characters, and a summary {MAX_SUMMARY:,}.")
    if not (name := name or headline(summary)):
        raise BadRow("It has neither a name nor a description.")
    return name, summary


def _place(row: Mapping[str, str], context: RowContext) -> Place:
    texts = row.get("place", ""), row.get("city", ""), row.get("region", ""), row.get("country", "")
    if max(map(len, texts)) > MAX_NAME:
        raise BadRow(f"A place's name may have {MAX_NAME} characters.")
    words, city, region, country = ["" if text and wikidata.id_in(text) else text for text in texts]
    try:
        coordinates = _coordinates(row)
    except BadRow as bad:
        context.leave_out("coordinates", bad)
        coordinates = None, None
    # Neither "Leeds" nor "Austin, Texas" ends in a country.
    ends_in_country = words.endswith(country) if country else is_a_country(words.rpartition(",")[2])
    named = Place.named(words if ends_in_country else f"{words}, its country")
    named_country = named.country if ends_in_country else None
    return Place(country or named_country, region or named.region, city or named.city, *coordinates)


def _coordinates(row: Mapping[str, str]) -> tuple[float, float] | tuple[None, None]:
    pair = row.get("coordinates", "")
    if pair and (globe := wikidata.ENTITY.match(pair)) and globe[1] != wikidata.EARTH:
        raise BadRow("They are not on the Earth.")
    if point := _POINT.search(pair):
        latitude, longitude = point[2], point[1]
    elif pair:
        latitude, _, longitude = pair.partition(";" if ";" in pair else ",")
    else:
        latitude, longitude = row.get("latitude", ""), row.get("longitude", "")
    if bool(latitude) != bool(longitude):
        raise BadRow(f"{quoted(pair or latitude or longitude)} is only one of latitude and longitude.")
    return (_degrees(latitude, "NS", 90), _degrees(longitude, "EW", 180)) if latitude else (None, None)


def _degrees(text: str, hemispheres: str, most: int) -> float:
    found = _DEGREES[hemispheres].fullmatch(text.strip().replace("\u2212", "-"))
    if not found or abs(degrees := float(found[1].replace(",", "."))) > most:
        raise BadRow(f"The coordinate {quoted(text)} is not a number of degrees between -{most} and {most}.")
    return -abs(degrees) if found[2].upper() == hemispheres[1] else degrees


def _listed(row: Mapping[str, str], field: str) -> tuple[str, ...]:
    if not (text := row.get(field)):
        return ()
    parts = text.replace("|", ";").split(";" if ";" in text or "|" in text else ",")
    items = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
    if len(items) > MAX_LISTED or max(map(len, items), default=0) > MAX_NAME:
        raise BadRow(f"It may list {MAX_LISTED} {field}, of {MAX_NAME} characters each.")
    return items


def url_in(text: str | None) -> str | None:
    return text if text and text.startswith(("http://", "https://")) and len(text) <= MAX_URL else None
