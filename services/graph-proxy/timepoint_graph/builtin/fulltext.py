"""The full-text index: FTS5 on SQLite, GIN on PostgreSQL. Both are given finished tokens, so both match alike."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Integer, TextClause, cast, column, literal, table, text
from sqlalchemy.dialects.postgresql import TSQUERY

from timepoint_api.history.common import MAX_YEAR
from timepoint_graph.dates import Period
from timepoint_graph.moments import Moment
from timepoint_graph.search.profile import NAME, profile_of
from timepoint_graph.search.whereabouts import places_of

# A moment matches when it has a token from every group. Tokens hold only a-z, 0-9 and _.
Groups = Sequence[Collection[str]]

STARTER = "is_starter"
LASTING = "is_lasting"
PRIVATE = "is_private"

# FTS5 is searched through a hidden column that has the table's name.
index = table("graph_search", column("rowid", Integer), column("tokens"), column("graph_search"))


def tokens_of(moment: Moment) -> str:
    profile, date = profile_of(moment), moment.date
    year = in_year(date.year)
    tokens = [
        *profile.strengths,
        *(in_name(stem) for stem, strength in profile.strengths.items() if strength == NAME),
        *map(in_place, places_of(moment)),
        *(year[: len(year) - digits] for digits in range(4)),
        *([on_day(date.month, date.day)] if date.month and date.day else []),
        *([STARTER] if moment.is_starter else []),
        *([LASTING] if moment.period.last.year != date.year else []),
        *([] if moment.public else [PRIVATE]),
    ]
    return " ".join(tokens)


def in_name(stem: str) -> str:
    return f"n_{stem}"


def in_place(stem: str) -> str:
    return f"p_{stem}"


def on_day(month: int, day: int) -> str:
    return f"d_{month}_{day}"


def in_years(period: Period) -> list[str]:
    """Few tokens that cover the period: whole millennia, centuries and decades, then single years."""
    tokens, year = [], period.first.year
    while year <= period.last.year:
        fits = (n for n in (3, 2, 1, 0) if year % 10**n == 0 and year + 10**n - 1 <= period.last.year)
        digits, token = next(fits), in_year(year)
        tokens.append(token[: len(token) - digits])
        year += 10**digits
    return tokens


def in_year(year: int) -> str:
    return f"y_{year + MAX_YEAR + 1:06}"


def matches(groups: Groups, without: Collection[str], *, is_postgres: bool) -> ColumnElement[bool]:
    both, either, but_not = (" & ", " | ", " & !") if is_postgres else (" AND ", " OR ", " NOT ")
    query = both.join(f"({either.join(sorted(group))})" for group in groups)
    if without:
        query = f"({query}){but_not}({either.join(sorted(without))})"
    if is_postgres:
        return index.c.tokens.bool_op("@@")(cast(literal(query), TSQUERY))
    return index.c.graph_search.bool_op("MATCH")(query)


def insertion(*, is_postgres: bool) -> TextClause:
    tokens = "array_to_tsvector(string_to_array(:tokens, ' '))" if is_postgres else ":tokens"
    return text(f"INSERT INTO graph_search (rowid, tokens) VALUES (:number, {tokens})")
