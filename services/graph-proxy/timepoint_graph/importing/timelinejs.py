"""TimelineJS's slides, from its spreadsheet or either of its JSON forms, as ordinary rows."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from timepoint_graph.importing.columns import plain, text_of

_DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")
_COMMA_DATE = re.compile(r"-?\d{1,6}(?:, ?\d\d?){1,5}(?:, ?\d{1,3})?")  # The older form's "2011,12,10".
_IMAGE = re.compile(
    r"https?://(?![^/]*(?<!upload)\.wiki[mp]edia\.org/).+\.(?:jpe?g|png|gif|webp|svg)(?:\?.*)?", re.IGNORECASE
)
_ARTICLE = re.compile(r"https?://[\w.]+\.wikipedia\.org/wiki/[^:]+")


def is_slide(cells: Mapping[str, Any]) -> bool:
    if (by_name := _is_slide_by_name(tuple(cells))) is not None:
        return by_name
    return isinstance(cells.get("start_date"), dict) and isinstance(cells.get("text"), dict)


@lru_cache(256)
def _is_slide_by_name(keys: tuple[str, ...]) -> bool | None:
    names = set(map(plain, keys))
    return not names.isdisjoint(("text", "media", "asset", "startdate", "endyear")) if "headline" in names else None


def is_title(slide: Mapping[str, Any]) -> bool:
    """The spreadsheet's opening slide, which names the timeline and is no event unless it has a date."""
    texts = {plain(column): text_of(cell).casefold() for column, cell in slide.items()}
    return texts.get("type") == "title" and not (texts.get("year") or texts.get("startdate"))


def as_row(slide: Mapping[str, Any]) -> dict[str, Any]:
    row, more = dict(slide), dict[str, Any]()
    for column, cell in slide.items():
        match plain(column), cell:
            case "startdate" | "enddate", str() if _COMMA_DATE.fullmatch(cell.strip()):
                row[column] = dict(zip(_DATE_PARTS, cell.split(","), strict=False))
            case ("media", {"url": address}) | ("asset", {"media": address}) | ("media", address):
                if (
                    field := "picture"
                    if _IMAGE.fullmatch(text_of(address))
                    else _ARTICLE.fullmatch(text_of(address)) and "link"
                ):
                    more[field] = address
            case "group" | "tag", _:
                more["topics"] = [cell]
        if isinstance(row[column], dict) and plain(column) == "startdate":
            more["era"] = "AD"  # Its year is no spreadsheet's day number.
    return more | row
