"""The one moment or link that a set of claims amounts to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from timepoint_api.history.common import Calendar
from timepoint_graph.claims.claim import STARTER, STARTER_COPY, SYNC, Claim, History, LinkClaim, MomentClaim
from timepoint_graph.claims.matching import are_far_apart, name_key
from timepoint_graph.headlines import is_untitled
from timepoint_graph.moments import Link, Moment, Place, Source
from timepoint_runtime.dates import Date, may_coincide, may_precede

T = TypeVar("T")
C = TypeVar("C", bound=Claim)

Ranks = Mapping[str, int]  # Those that the operator has set, by source name.


def most_trusted_first(claims: Iterable[C], ranks: Ranks) -> list[C]:
    if len(listed := [*claims]) < 2:
        return listed

    def order(claim: Claim) -> tuple[Any, ...]:
        fills_only = isinstance(claim, MomentClaim) and claim.fills_only
        rank = ranks.get(claim.source.name, claim.rank)
        # Among equals, what is kept up to date goes before a snapshot.
        return fills_only, -rank, claim.origin != SYNC, claim.source.name, claim.origin, claim.key

    return sorted(listed, key=order)


def best_moment(histories: Sequence[History], ranks: Ranks) -> Moment:
    """At least one of the claims must stand. Only the id depends on which came first."""
    if len(histories) == 1 and _is_its_own_view(histories[0]):
        return histories[0].claim.moment
    histories = sorted(histories, key=lambda history: history.age)
    standing = [history.claim for history in histories if not history.withdrawn]
    claims = most_trusted_first(
        (claim for claim in standing if shares_an_audience(claim.moment, standing[0].moment)), ranks
    )
    view = _combined(claims) if len(claims) > 1 else claims[0].moment
    moment_id = histories[0].claim.pinned_to or histories[0].claim.moment.id
    ids = {each for history in histories for each in history.claim.ids}
    paths = {path for each in histories for path in (*each.former_paths, *paths_of(each.claim))}
    urls = [*(claim.source.url for claim in claims), *(claim.citation.url for claim in claims if claim.citation)]
    same_as, former_paths = tuple(sorted(ids - {moment_id})), tuple(sorted(paths - {view.path}))
    other_url = None if view.source.url else _first(urls, None)
    if (moment_id, same_as, former_paths, other_url) == (view.id, view.same_as, view.former_paths, view.other_url):
        return view
    return replace(view, id=moment_id, same_as=same_as, former_paths=former_paths, other_url=other_url)


def _is_its_own_view(only: History) -> bool:
    """As most imported rows are: no other id, path or address is to be gathered."""
    claim, moment = only.claim, only.claim.moment
    has_more = claim.pinned_to or claim.citation or only.former_paths
    return not (has_more or moment.same_as or moment.former_paths or moment.other_url is not None)


def shares_an_audience(one: Moment, other: Moment) -> bool:
    return one.public == other.public and (one.public or (one.owner, one.collection) == (other.owner, other.collection))


def paths_of(claim: MomentClaim) -> tuple[str, ...]:
    return (claim.moment.path, *claim.moment.former_paths)


def best_link(claims: Iterable[LinkClaim], ranks: Ranks) -> Link:
    """It has the ends of its most trusted claim."""
    claims = most_trusted_first(claims, ranks)
    lead, weight, theme, cited = claims[0].link, 1.0, "", False
    for claim in reversed(claims):  # So the most trusted has the last word.
        link = claim.link
        lead = link if link.reason else lead
        weight = link.weight if link.reason or link.weight != 1 else weight
        theme = link.theme or theme
        cited = cited or bool(claim.citation and claim.citation.is_checkable)
    sources = _distinct([replace(claim.source, url=None) if claim.source.url else claim.source for claim in claims])
    return Link(*lead.key, lead.reason, weight, theme, lead.created_by, sources, cited, lead.direction_unknown)


def disagrees(claimed: Moment, shown: Moment) -> bool:
    """Whether a claim's dates rule out those shown. One date for a lasting event may be any time within it."""
    if not (claimed.date.year and shown.date.year):
        return False
    if claimed.ended and shown.ended:
        return not (_agree(claimed.date, shown.date) and _agree(claimed.ended, shown.ended))
    return not (_is_within(claimed.date, shown) or _is_within(shown.date, claimed))


def _combined(claims: Sequence[MomentClaim]) -> Moment:
    """The most trusted claim, with its blanks filled and its dates refined by the others."""
    moments = [claim.moment for claim in claims]
    titled = [moment for moment in moments if not is_untitled(moment)] or moments[:1]
    lead, told = titled[0], next((moment for moment in moments if moment.summary), moments[0])
    dated = [claim.moment for claim in claims if claim.moment.date.year and not claim.fills_only] or [lead]
    date, ended = _dates(dated)
    names = {name_key(name): name for moment in reversed(titled) for name in (*moment.aliases, moment.name)}
    aliases = dict.fromkeys(name for moment in titled for name in (moment.name, *moment.aliases))
    view = replace(
        lead,
        path=min(claims, key=lambda claim: _path_order(claim, date)).moment.path,
        date=date,
        ended=ended,
        ongoing=not ended and any(moment.ongoing for moment in moments),
        summary=told.summary,
        place=_place([moment.place for moment in moments]),
        figures=_first((moment.figures for moment in moments), ()),
        aliases=tuple(name for name in aliases if names[name_key(name)] == name != lead.name),
        tags=_first((moment.tags for moment in moments), ()),
        image_url=_first((moment.image_url for moment in moments), None),
        scene=_first((moment.scene for moment in moments), None),
        extra={name: value for moment in reversed(moments) for name, value in moment.extra.items()},
        importance=max(moment.importance for moment in moments),
        other_sources=_distinct(moment.source for moment in (lead, *moments))[1:],
        has_model_summary=bool(told.summary) and told.source.model_written and not lead.source.model_written,
    )
    return replace(view, disputed=any(disagrees(moment, view) for moment in dated))


def _dates(moments: Sequence[Moment]) -> tuple[Date, Date | None]:
    base = moments[0]
    if not base.ended:  # Its one date may be the last day of what another source gives whole.
        base = next((each for each in moments if each.ended and _is_within(base.date, each)), base)
    if not base.ended:
        return _finest(base.date, (each.date for each in moments)), None
    # The most trusted date leads if it can be the start. Another source's single day may be any day of the event.
    lasting = [each for each in moments if each.ended and _agree(each.date, base.date)]
    is_start = _agree(moments[0].date, base.date) and not _agree(moments[0].date, base.ended)
    start = _finest(moments[0].date if is_start else base.date, (each.date for each in lasting))
    return start, _finest(base.ended, (each.period.last for each in lasting))


def _finest(date: Date, others: Iterable[Date]) -> Date:
    for other in others:
        if _detail(other) > _detail(date) and _agree(date, other, leniently=False):
            date = other
    return date


def _detail(date: Date) -> tuple[bool, ...]:
    parts = (date.month, date.day, date.readings or None, date.time, date.second, date.offset)
    # Gregorian is what a later date is taken to be when its source does not say.
    calendar = (date.calendar_known, date.calendar is Calendar.JULIAN)
    return (date.qualifier in (None, "dual"), *(part is not None for part in parts), *calendar)


def _agree(one: Date, other: Date, *, leniently: bool = True) -> bool:
    same_spelling = (
        one.earliest == other.earliest and not (one.time and other.time) and one.qualifier == other.qualifier
    )
    return same_spelling or may_coincide(one, other, leniently=leniently)


def _is_within(date: Date, moment: Moment) -> bool:
    if _agree(date, moment.date) or not moment.ended:
        return _agree(date, moment.date)
    return _agree(date, moment.ended) or (may_precede(moment.date, date) and may_precede(date, moment.ended))


def _path_order(claim: MomentClaim, shown: Date) -> tuple[bool, bool, int, str]:
    """A path should spell the date that is shown, stay put if it is widely known, and say as much as it can."""
    is_settled = claim.pinned_to is not None or claim.origin in (STARTER, STARTER_COPY)
    path = claim.moment.path
    return (
        claim.moment.date.earliest != shown.earliest,
        not is_settled,
        path.split("/").count("-"),
        "" if is_settled else path,
    )


def _place(places: Sequence[Place]) -> Place:
    place = next((each for each in places if str(each)), places[0])
    for other in places:
        if are_far_apart(place, other):
            continue
        if not place.city and other.city and place.country in (None, other.country):
            place = replace(place, city=other.city, region=place.region or other.region)
        place = replace(place, country=place.country or other.country)
        if place.latitude is None:
            place = replace(place, latitude=other.latitude, longitude=other.longitude)
    return place


def _distinct(sources: Iterable[Source]) -> tuple[Source, ...]:
    by_name: dict[tuple[str, bool], Source] = {}
    for source in sources:
        by_name.setdefault((source.name, source.model_written), source)
    return tuple(by_name.values())


def _first(values: Iterable[T | None], blank: T) -> T:
    return next(filter(None, values), blank)
