"""When two claims are about one event, and the keys by which such claims find each other."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from timepoint_graph.claims.claim import STARTER, STARTER_COPY, MomentClaim
from timepoint_graph.headlines import is_untitled
from timepoint_graph.moments import ROW_ID_PREFIX, WIKIDATA_PREFIX, Moment, Place
from timepoint_graph.search.words import words
from timepoint_runtime.dates import DAY, Date, may_coincide, may_precede

_SAME_PLACE_KM = 500
_MOST_YEARS = 12
_ARTICLE = re.compile(r"https?://(\w+)(?:\.m)?\.wikipedia\.org/wiki/([^#]+)")


class Match(IntEnum):
    """Why two claims are about one event, the weakest reason first."""

    REPORT = 1
    NAME = 2
    NAME_AND_DATE = 3
    ARTICLE = 4
    ID = 5


class Keys(NamedTuple):
    """Two claims can match only if they share an id, or one is `filed` under a key that the other has `sought`."""

    ids: set[str]
    filed: set[str]
    sought: set[str]


def keys_of(claim: MomentClaim) -> Keys:
    """They are stored: a change here needs a new index version."""
    keys, moment = Keys(claim.ids, set(), set()), claim.moment
    if moment.public:
        # A link's row may name its ends by these.
        keys.filed.update((name_key(moment.name), *map(alias_key, moment.aliases)))
        keys.filed.update([each.rpartition("@")[0] for each in moment.ids if each.startswith(ROW_ID_PREFIX)])
    if not claim.is_personal:
        for filed, sought in _likenesses(moment):
            keys.filed.add(filed)
            keys.sought.add(sought)
    return keys


def _likenesses(moment: Moment) -> Iterator[tuple[str, str]]:
    """Names are kept apart by time, so that a name which recurs daily does not make each row read all the others."""
    if article := article_of(moment):
        yield (f"article {article}",) * 2
    date, last = moment.date, (moment.ended or moment.date).year
    for day in _spellings(date) if date.day or date.readings else ():
        kinds = (f"sentence {day}", f"title {day}")
        yield kinds if is_untitled(moment) else kinds[::-1]
    for name in map(_plain, (moment.name, *moment.aliases)):
        if date.day and not (moment.ended or date.qualifier):
            yield f"point {name} {date.year}", f"span {name} {date.year}"
            for span in date.in_either_calendar().spans():
                yield (f"day {name} {span.first // DAY}",) * 2
            continue
        is_long = last - date.year > _MOST_YEARS or name != _plain(moment.name)
        for year in (date.year, last) if is_long else range(date.year, last + 1):
            yield f"span {name} {year}", f"span {name} {year}"
            yield f"span {name} {year}", f"point {name} {year}"


def name_key(name: str) -> str:
    return f"name {_plain(name)}"


def alias_key(name: str) -> str:
    return f"alias {_plain(name)}"


def match(one: MomentClaim, other: MomentClaim) -> Match | None:
    if one.ids & other.ids:
        return Match.ID
    ours, theirs = one.moment, other.moment
    same_article = article_of(ours) is not None and article_of(ours) == article_of(theirs)
    if same_article and is_its_articles_subject(one) and is_its_articles_subject(other):
        return Match.ARTICLE
    if not dates_agree(ours, theirs):
        return None
    same_dates = _spellings(ours.date) & _spellings(theirs.date) and _spellings(ours.period.last) & _spellings(
        theirs.period.last
    )
    if same_article and same_dates and {*words(ours.name)} & {*words(theirs.name)}:
        return Match.NAME_AND_DATE
    if are_far_apart(ours.place, theirs.place):
        return None
    if is_untitled(ours) and is_untitled(theirs):
        return Match.NAME_AND_DATE if _plain(ours.summary) == _plain(theirs.summary) else None
    if _plain(ours.name) == _plain(theirs.name):
        return Match.NAME_AND_DATE if ours.date.earliest == theirs.date.earliest else Match.NAME
    # A war's aliases may be its best known battles, so an alias needs the very same dates.
    if same_dates and (_has_alias(ours, theirs.name) or _has_alias(theirs, ours.name)):
        return Match.NAME
    return Match.REPORT if _reports(ours, theirs) or _reports(theirs, ours) else None


def dates_agree(one: Moment, other: Moment) -> bool:
    """Sources date a siege by its first day or its last, and a day by either calendar."""
    if (one.ended or other.ended) and all(
        date.time for date in (one.date, one.period.last, other.date, other.period.last)
    ):
        return may_precede(one.date, other.period.last) and may_precede(other.date, one.period.last)
    if one.ended or other.ended:
        return one.period.overlaps(other.period)
    return may_coincide(one.date.in_either_calendar(), other.date.in_either_calendar(), leniently=False)


def are_far_apart(one: Place, other: Place) -> bool:
    if (km := one.km_from(other)) is not None:
        return km > _SAME_PLACE_KM
    if one.city and other.city and not {*words(one.city)} & {*words(str(other))}:
        return True
    return bool(str(one) and str(other)) and not {*words(str(one))} & {*words(str(other))}


def _reports(sentence: Moment, titled: Moment) -> bool:
    """Whether a sentence of the very day names the event, as "The Battle of Hastings begins" does."""
    if not is_untitled(sentence) or is_untitled(titled) or not _spellings(sentence.date) & _spellings(titled.date):
        return False
    topic, _, report = sentence.summary.partition(": ")
    # A war's name heads the report of anything that happened in it.
    text = (
        report
        if report and (titled.ended or re.search(r"\b(Wars?|Revolution|Campaign)\b", topic))
        else sentence.summary
    )
    name = _plain(titled.name)
    return " " in name and f" {name} " in f" {_plain(text)} "


def article_of(moment: Moment) -> str | None:
    """The language and title of the Wikipedia article that it cites. A section of one is about something narrower."""
    found = _ARTICLE.fullmatch(moment.source.url or "")
    return found and f"{found[1]}:{unquote(found[2]).replace('_', ' ').casefold()}"


def is_its_articles_subject(claim: MomentClaim) -> bool:
    """A soldier's wedding may well cite the article on his war."""
    title = re.sub(r"^\w+:| \(.*\)$", "", article_of(claim.moment) or "")
    is_curated = claim.origin in (STARTER, STARTER_COPY) or claim.moment.id.startswith(WIKIDATA_PREFIX)
    return is_curated or _plain(title) == _plain(claim.moment.name)


def _spellings(date: Date) -> set[int]:
    """A date with several readings may be any of them."""
    return {each.earliest for each in date.readings} or {date.earliest}


def _has_alias(moment: Moment, name: str) -> bool:
    return _plain(name) in map(_plain, moment.aliases)


@lru_cache(4096)
def _plain(text: str) -> str:
    return " ".join(words(text)) or text
