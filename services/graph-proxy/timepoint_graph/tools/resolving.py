"""Finds the moment that a path or a name means, and guesses only when one moment clearly fits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from timepoint_api.errors import NotFound
from timepoint_api.history.common import Resolution
from timepoint_graph.dates import MONTHS, Period
from timepoint_graph.graph import Graph, Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.paths import with_outer_slash
from timepoint_graph.search.query import read_query
from timepoint_graph.search.ranking import Ranked
from timepoint_graph.tools.presenting import mention

_CONSIDERED = 10
_OFFERED = 5
_WHOLLY = 0.99
_CLEAR_LEAD = 0.1
_LOOKS_LIKE_A_PATH = re.compile(r"/(?![\w -]+$)|-?\d+/[a-z-]|.*/.*/", re.IGNORECASE)
_NEAR_MISS = re.compile(r"/(?P<year>-?[1-9]\d{0,4})(?P<middle>(?:/[\w -]*)*)/(?P<slug>[\w -]+)")


class MomentNotFound(NotFound):
    def __init__(self, asked: str, candidates: Sequence[Moment] = ()) -> None:
        super().__init__(
            f"No one moment clearly matches {asked!r}." if candidates else f"No moment matches {asked!r}.",
            "Call again with a candidate's path, or use search_moments." if candidates else "Use search_moments.",
            candidates=[*map(mention, candidates[:_OFFERED])],
        )


class Resolved(NamedTuple):
    moment: Moment
    notice: list[Resolution]  # Empty when the path was exact.


async def resolve(graph: Graph, asked: str, viewer: Viewer) -> Resolved:
    path = with_outer_slash(asked)
    moment = await graph.moment(asked, viewer) if re.fullmatch(r"[\w-]+:\S+", asked) else None
    moment = moment or await graph.moment(path, viewer) or await _nearly(graph, path, viewer)
    if moment is None:
        is_path = _LOOKS_LIKE_A_PATH.match(asked)
        found = await graph.search(read_query(_gist(path) if is_path else asked), Selection(limit=_CONSIDERED), viewer)
        if is_path or not (moment := _clear_winner(found.ranked)):
            raise MomentNotFound(asked, [ranked.moment for ranked in found.ranked] or found.near)
    notice = Resolution(asked=asked, path=moment.path, name=mention(moment)["name"])
    return Resolved(moment, [] if moment.path == path else [notice])


def _gist(path: str) -> str:
    """Its last segment, or its date if it stops at that."""
    segments = path.split("/")[1:]
    is_a_date = len(segments) <= 3 and (segments[-1].isdecimal() or segments[-1].title() in MONTHS)
    return " ".join(reversed(segments)) if is_a_date else segments[-1].replace("-", " ")


async def _nearly(graph: Graph, path: str, viewer: Viewer) -> Moment | None:
    """The moment of a path whose year and last segment are right, but for a missing minus sign."""
    parts = _NEAR_MISS.fullmatch(path.lower())
    if not parts or parts["slug"].isdecimal():
        return None
    year, query = int(parts["year"]), read_query(parts["slug"].replace("-", " "))
    for meant in dict.fromkeys((year, -abs(year))):
        found = await graph.search(query, Selection(period=Period.of_years(meant, meant), limit=_CONSIDERED), viewer)
        same_slug = [ranked.moment for ranked in found.ranked if ranked.moment.slug == parts["slug"]]
        if len(same_slug) == 1:
            return same_slug[0]
        that_day = [ranked for ranked in found.ranked if _agrees(ranked.moment, parts["middle"])]
        if moment := _clear_winner(that_day, by_name=not parts["middle"]):
            return moment
    return None


def _agrees(moment: Moment, middle: str) -> bool:
    month, day, *_ = [*middle.split("/")[1:], "", ""]
    date = moment.date
    has_other_month = date.month and month.title() in MONTHS and month.title() != MONTHS[date.month - 1]
    return not has_other_month and not (date.day and day.isdecimal() and int(day) != date.day)


def _clear_winner(ranked: Sequence[Ranked], *, by_name: bool = True) -> Moment | None:
    complete = [each for each in ranked if each.coverage >= _WHOLLY]
    if named := [each.moment for each in complete if each.name_fit >= _WHOLLY]:
        famous = [moment for moment in named if moment.is_starter] or named
        return famous[0] if len(famous) == 1 else None
    if not complete or complete[0] is not ranked[0] or (by_name and not complete[0].name_fit):
        return None
    is_clear = len(complete) == 1 or complete[0].score - complete[1].score >= _CLEAR_LEAD
    return complete[0].moment if is_clear else None
