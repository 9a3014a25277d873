"""The full-text index: FTS5 on SQLite, GIN on PostgreSQL. Both are given finished tokens, so both match alike."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Integer, column, table

from timepoint_graph.moments import Viewer
from timepoint_graph.storage.tokens import Groups, in_collection
from timepoint_runtime.database.sql import Sql

entries = table("graph_search", column("rowid", Integer), column("tokens"))

_PLAIN = re.compile(r"[\w ()&|!]+")  # Safe between quotes.


@dataclass(frozen=True)
class TokenIndex:
    is_postgres: bool
    viewer: Viewer = field(default_factory=Viewer)

    def search(self, groups: Groups, without: Collection[str] = (), *, inline: bool = False) -> Sql:
        """The numbers of the moments that match, as `rowid`.

        GIN lists every match before it gives one. With the tokens `inline`, PostgreSQL can tell that so many will
        match that a LIMIT is sooner met by reading rows.
        """
        return Sql("SELECT rowid FROM graph_search WHERE ?", self._matches(groups, without, inline=inline))

    def finds(self, groups: Groups) -> Sql:
        """Whether `number` matches, by listing all that do. Given a join, PostgreSQL would rather read both tables."""
        return Sql("number = ANY(ARRAY(?))" if self.is_postgres else "number IN (?)", self.search(groups))

    def holds(self, groups: Groups) -> Sql:
        """Whether `number` matches, by reading its own tokens. FTS5 would set up a whole search for each moment."""
        if not groups:
            return Sql("true")
        if self.is_postgres:
            return Sql("(SELECT ? FROM graph_search WHERE graph_search.rowid = number)", self._matches(groups))
        # This is the plain table in which FTS5 keeps what it was given.
        verdict = Sql.joined(" AND ", map(self._has_one_of, groups))
        return Sql("(SELECT ? FROM graph_search_content WHERE graph_search_content.id = number)", verdict)

    def insertion(self) -> str:
        tokens = "array_to_tsvector(string_to_array(?, ' '))" if self.is_postgres else "?"
        return f"INSERT INTO graph_search (rowid, tokens) VALUES (?, {tokens})"

    def _spelt(self, tokens: Collection[str]) -> list[str]:
        """As the moments that the viewer may see have them."""
        collected = in_collection(self.viewer.collection, tokens) if self.viewer.collection else []
        return sorted(collected if self.viewer.only else [*tokens, *collected])

    def _has_one_of(self, tokens: Collection[str]) -> Sql:
        spaced = [f" {token} " for token in self._spelt(tokens)]
        return Sql("(" + " OR ".join(["instr(' ' || c0 || ' ', ?)"] * len(spaced)) + ")", *spaced)

    def _matches(self, groups: Groups, without: Collection[str] = (), *, inline: bool = False) -> Sql:
        both, either, but_not = (" & ", " | ", " & !") if self.is_postgres else (" AND ", " OR ", " NOT ")
        query = both.join([f"({either.join(self._spelt(group))})" for group in groups])
        if without:
            query = f"({query}){but_not}({either.join(self._spelt(without))})"
        if not self.is_postgres:
            return Sql("graph_search MATCH ?", query)
        if inline and _PLAIN.fullmatch(query):
            return Sql(f"tokens @@ CAST('{query}' AS tsquery)")
        return Sql("tokens @@ CAST(? AS tsquery)", query)
