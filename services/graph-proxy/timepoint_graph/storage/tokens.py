"""The tokens by which the full-text index finds a moment."""

import zlib
from collections.abc import Collection, Iterable, Sequence

from timepoint_api.history.common import MAX_YEAR
from timepoint_graph.moments import Moment
from timepoint_graph.search.place_terms import whereabouts_of
from timepoint_graph.search.profile import Wording
from timepoint_graph.search.words import stem
from timepoint_runtime.dates import Period

# A moment matches when it has a token from every group. Tokens hold only a-z, 0-9 and _.
Groups = Sequence[Collection[str]]

WELL_KNOWN = "is_well_known"
LASTING = "is_lasting"
PRIVATE = "is_private"
PLACELESS = "is_placeless"


def tokens_of(moment: Moment, wording: Wording) -> str:
    date, whereabouts = moment.date, whereabouts_of(moment)
    year = in_year(date.year)
    tokens = [
        *dict.fromkeys(map(stem, wording.words)),
        *map(in_name, dict.fromkeys(map(stem, wording.in_names))),
        *map(in_place, whereabouts.terms),
        *(year, year[:-1], year[:-2], year[:-3]),
        *([on_day(date.month, date.day)] if date.month and date.day else []),
        *([WELL_KNOWN] if moment.is_well_known else []),
        *{from_source(source.name) for source in moment.sources},
        *([LASTING] if moment.ended and moment.ended.year != date.year else []),
        *([] if whereabouts.has_a_country else [PLACELESS]),
        *([] if moment.public or moment.collection else [PRIVATE]),
    ]
    return " ".join(in_collection(moment.collection, tokens) if moment.collection else tokens)


def in_collection(collection: str, tokens: Iterable[str]) -> list[str]:
    """A collection has tokens of its own, so that nobody else's search reads its events, or is crowded by them."""
    mark = collection.replace("-", "_")  # FTS5 ends a token at a hyphen, which the id of a collection of fiction has.
    return [f"c_{mark}_{token}" for token in tokens]


def in_name(root: str) -> str:
    return f"n_{root}"


def in_place(root: str) -> str:
    return f"p_{root}"


def from_source(name: str) -> str:
    return f"s_{zlib.crc32(name.casefold().encode()):x}"


def on_day(month: int, day: int) -> str:
    return f"d_{month}_{day}"


def in_years(period: Period) -> list[str]:
    """Few tokens that cover the period: whole millennia, centuries and decades, then single years.

    They may cover the year before it too.
    """
    tokens, year = [], first_year_covered(period)
    while year <= period.last.year:
        fits = (n for n in (3, 2, 1, 0) if year % 10**n == 0 and year + 10**n - 1 <= period.last.year)
        digits, token = next(fits), in_year(year)
        tokens.append(token[: len(token) - digits])
        year += 10**digits
    return tokens


def first_year_covered(period: Period) -> int:
    """From 1801, a century would take nineteen tokens, and each slows the search. From 1800 it takes two."""
    first = period.first.year
    return first - 1 if first % 10 == 1 and period.last.year - first >= 8 else first


def in_year(year: int) -> str:
    return f"y_{year + MAX_YEAR + 1:06}"
