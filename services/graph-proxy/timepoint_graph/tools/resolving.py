"""Finds the moment that a path or a name means, and guesses only when one moment clearly fits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from timepoint_api.calendar_names import MONTHS
from timepoint_api.errors import NotFound
from timepoint_api.history.common import Mention, Resolution
from timepoint_graph.graph import Graph, Matches, Selection
from timepoint_graph.importing import wikidata
from timepoint_graph.moments import Moment, Viewer, event_id
from timepoint_graph.paths import with_outer_slash
from timepoint_graph.search.differences import is_its_very_name
from timepoint_graph.search.names import Naming, is_in_a_name
from timepoint_graph.search.query import Query, read_query
from timepoint_graph.search.ranking import Ranked
from timepoint_graph.tools.presenting import clipped, mention, name_of
from timepoint_runtime.dates import Period

_CONSIDERED = 10
_OFFERED = 5
_SOURCES_NAMED = 20
_WHOLLY, _MOSTLY, _MUCH = 0.99, 0.6, 0.3
_FAR_MORE_LINKS, _FAR_MORE_IMPORTANT = 3, 0.25
_CLEAR_LEAD = 0.1
_ID = re.compile(r"[\w-]+:\S+")
_LOOKS_LIKE_A_PATH = re.compile(r"/(?![\w -]+$)|-?\d+/[a-z-]|.*/.*/", re.IGNORECASE)
_NEAR_MISS = re.compile(r"/(?P<year>-?[1-9]\d{0,4})(?P<middle>(?:/[\w -]*)*)/(?P<slug>[\w -]+)")


class MomentNotFound(NotFound):
    def __init__(self, asked: str, candidates: Sequence[Moment] = ()) -> None:
        super().__init__(
            f"No one moment clearly matches {asked!r}." if candidates else f"No moment matches {asked!r}.",
            "Call again with a candidate's path, or use search_moments." if candidates else "Use search_moments.",
            asked=asked,
            candidates=[*map(mention, candidates[:_OFFERED])],
        )


class Resolved(NamedTuple):
    moment: Moment
    notice: list[Resolution]  # Empty when the path was exact.


async def resolve(graph: Graph, asked: str, viewer: Viewer) -> Resolved:
    path = with_outer_slash(asked)
    identity = wikidata.id_in(asked) or asked
    moment = await _in_collection(graph, asked, viewer)
    moment = moment or (await graph.moment(identity, viewer) if _ID.fullmatch(identity) else None)
    moment = moment or await graph.moment(path, viewer) or await _nearly(graph, path, viewer)
    others: list[Mention] = []
    if moment is None:
        is_path = _LOOKS_LIKE_A_PATH.match(asked)
        found = await graph.search(read_query(_gist(path) if is_path else asked), Selection(limit=_CONSIDERED), viewer)
        if is_path or not (moment := _named(found.query, found.ranked)):
            raise MomentNotFound(asked, [ranked.moment for ranked in found.ranked] or found.near)
        others = _others(found, moment)
    if moment.path == path:
        return Resolved(moment, [])
    return Resolved(moment, [Resolution(asked=asked, path=moment.path, name=name_of(moment), namesakes=others or None)])


async def _in_collection(graph: Graph, asked: str, viewer: Viewer) -> Moment | None:
    """The event with this key or this very name, which is meant before any public moment."""
    if not viewer.collection:
        return None
    if keyed := await graph.moment(event_id(viewer.collection, asked), viewer):
        return keyed
    if asked.startswith("/"):
        return None
    found = await graph.search(read_query(asked), Selection(limit=_CONSIDERED), replace(viewer, only=True))
    named = [each.moment for each in found.ranked if each.moment.name.casefold() == asked.casefold()]
    if len(named) > 1:
        raise MomentNotFound(asked, named)
    return named[0] if named else None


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
        if moment := _clear_leader(that_day) if parts["middle"] else _named(found.query, that_day):
            return moment
    return None


def _agrees(moment: Moment, middle: str) -> bool:
    month, day, *_ = [*middle.split("/")[1:], "", ""]
    date = moment.date
    has_other_month = date.month and month.title() in MONTHS and month.title() != MONTHS[date.month - 1]
    return not has_other_month and not (date.day and day.isdecimal() and int(day) != date.day)


def _named(query: Query, ranked: Sequence[Ranked]) -> Moment | None:
    """The moment that the query is a name for, unless another has about as good a claim to it."""
    public = [each.moment for each in ranked if each.naming and each.moment.public and not _is_generated(each)]
    taken = {name.casefold() for moment in public for name in (moment.name, *moment.aliases)}
    ranked = [each for each in ranked if not (_is_generated(each) and each.moment.name.casefold() in taken)]
    named = [each for each in ranked if each.naming]
    if not named:
        return None
    very = [each for each in named if is_its_very_name(query, each.moment)]
    if len(very) == 1 and not any(_contests(query, each.moment) for each in ranked if each is not very[0]):
        return very[0].moment
    best = max(
        named,
        key=lambda each: (min(each.naming, Naming.DATED_NAME), each.moment.is_well_known, each.naming, each.score),
    )
    return (
        best.moment if all(_prevails(best, rival) for rival in _namesakes(query, ranked) if rival is not best) else None
    )


def _is_generated(found: Ranked) -> bool:
    return found.moment.source_type == "generated"


def _contests(query: Query, rival: Moment) -> bool:
    """Whether the rival may be meant, though the query is another moment's name to the letter."""
    if rival.is_well_known and not query.when:
        return True
    names = [rival.name] if query.when else [rival.name, *rival.aliases]
    return any(query.text.strip().casefold() in name.casefold() for name in names)


def _namesakes(query: Query, ranked: Sequence[Ranked]) -> list[Ranked]:
    """Those that have the name, or a longer one such as "Second Battle of Panipat"."""
    fitting = (each for each in ranked if each.naming or (not each.unmatched and each.name_fit >= _MUCH))
    return [each for each in fitting if each.naming or is_in_a_name(query, (each.moment.name, *each.moment.aliases))]


def _others(found: Matches, meant: Moment) -> list[Mention]:
    """The namesakes that are worth naming beside the one that was taken."""
    alike = (
        each.moment
        for each in found.ranked
        if each.naming or (each.name_fit > _MOSTLY and is_in_a_name(found.query, [each.moment.name]))
    )
    return [Mention(**mention(moment)) for moment in alike if moment is not meant][:_OFFERED]


def _prevails(best: Ranked, rival: Ranked) -> bool:
    mine, theirs = best.moment, rival.moment
    if best.naming is Naming.SHORT_NAME:
        return _is_far_better_known(mine, theirs)
    if rival.naming in (Naming.NONE, Naming.SHORT_NAME):
        # An obscure "Battle of Panipat" is no likelier than the famous First and Third.
        return mine.is_well_known or not (theirs.is_well_known and rival.name_fit > _MOSTLY)
    # The fall of Rome in 1849 yields to that of 476, but a battle does not yield to its own war.
    is_a_weak_alias = rival.naming is Naming.ALIAS and (not theirs.is_well_known or mine.period.overlaps(theirs.period))
    if best.naming > rival.naming and (is_a_weak_alias or mine.is_well_known):
        return True
    return _is_far_better_known(mine, theirs)


def _is_far_better_known(moment: Moment, other: Moment) -> bool:
    if moment.is_well_known and other.is_well_known:
        return moment.link_count >= _FAR_MORE_LINKS * max(other.link_count, 1)
    return moment.is_well_known or moment.importance - other.importance >= _FAR_MORE_IMPORTANT


def _clear_leader(ranked: Sequence[Ranked]) -> Moment | None:
    complete = [each for each in ranked if each.coverage >= _WHOLLY]
    if not complete or complete[0] is not ranked[0]:
        return None
    is_clear = len(complete) == 1 or complete[0].score - complete[1].score >= _CLEAR_LEAD
    return complete[0].moment if is_clear else None


async def known_source(graph: Graph, asked: str | None, viewer: Viewer) -> str | None:
    """A source that the graph lacks is refused, since an empty list would say that it tells of nothing."""
    if not asked:
        return None
    sources = await graph.claims("source").sources(viewer)
    if asked.casefold() not in map(str.casefold, sources):
        known = ", ".join(repr(clipped(name, 60)) for name, _ in sources.most_common(_SOURCES_NAMED)) or "none"
        raise NotFound(f"No moment comes from a source named {asked!r}.", f"The largest sources are: {known}.")
    return asked
