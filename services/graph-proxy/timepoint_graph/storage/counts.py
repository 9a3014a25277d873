"""The counts that writes keep, so that stats, browsing and spelling never read the whole graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import Table, bindparam, delete
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_graph.moments import COLLECTION_PREFIX, Moment
from timepoint_graph.search.words import sound, stem
from timepoint_graph.storage.rows import EVERYONE, audience_of
from timepoint_graph.tables import counts, vocabulary
from timepoint_runtime.database import Database

COUNTED_DEPTH = 3  # Years, months and days. The kind of such a count is the path above it, such as "/1914".
CONFIDENCE_UNITS = 1_000_000


class CountChanges:
    """The changes of one write, gathered so that each count is touched once."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str, str], int] = defaultdict(int)
        self._words: dict[tuple[str, str], int] = defaultdict(int)  # By word and audience.
        self._links: dict[str, int] = defaultdict(int)

    def moment(self, moment: Moment, words: Iterable[str], change: Literal[-1, 1]) -> None:
        audience = audience_of(moment)
        for kind, key, amount in _counted(moment):
            self._counts[kind, key[:200], audience] += change * amount
        for word in set(words):
            self._words[word, audience] += change

    def links(self, rows: Iterable[Sequence[Any]], change: Literal[-1, 1]) -> None:
        """Rows of either table of links."""
        for row in rows:
            source, target, kind, audience = row[:4]
            self._counts["edge_type", kind, audience] += change
            if audience == EVERYONE:
                self._links[source] += change
                self._links[target] += change
            elif audience.startswith(COLLECTION_PREFIX):
                for end in (source, target):
                    self._links[end] += change * end.startswith(COLLECTION_PREFIX)

    @property
    def links_gained(self) -> int:
        return sum(change for (kind, _, _), change in self._counts.items() if kind == "edge_type")

    async def write(self, database: Database, connection: AsyncConnection) -> None:
        counted = [(*key, change) for key, change in self._counts.items() if change]
        used = [
            (word, audience, stem(word), sound(word), change)
            for (word, audience), change in self._words.items()
            if change
        ]
        await _add(database, connection, counts, counted)
        await _add(database, connection, vocabulary, used)
        await self.write_links(database, connection)

    async def write_links(self, database: Database, connection: AsyncConnection) -> None:
        """Each moment's count of links. Call it before deleting a moment, whose id may come back."""
        changes = [(change, end) for end, change in sorted(self._links.items()) if change]
        self._links.clear()
        # For a statement that may change several rows, SQLite first copies each page to a journal.
        await database.execute_many(
            connection, "UPDATE graph_moments SET link_count = link_count + ? WHERE id = ?", changes
        )


async def _add(database: Database, connection: AsyncConnection, table: Table, rows: list[Any]) -> None:
    """Each row ends with its change."""
    key = ", ".join(column.name for column in table.primary_key)
    adding = f"ON CONFLICT ({key}) DO UPDATE SET count = {table.name}.count + excluded.count"
    await database.insert_many(connection, table, rows, adding)
    if lowered := [dict(zip(table.c.keys(), row, strict=True)) for row in rows if row[-1] < 0]:
        same_key = (column == bindparam(column.name) for column in table.primary_key)
        await connection.execute(delete(table).where(table.c["count"] == 0, *same_key), lowered)


def _counted(moment: Moment) -> list[tuple[str, str, int]]:
    counted = [
        ("total", "moments", 1),
        ("total", "images", bool(moment.image_url)),
        ("layer", str(moment.layer), 1),
        ("source", moment.source.name, 1),
        ("source_type", moment.source_type, 1),
        *{("stated_by", source.name, 1) for source in moment.sources},
    ]
    counted += [(kind, str(value), 1) for kind in ("schema_version", "text_model") if (value := moment.extra.get(kind))]
    if isinstance(confidence := moment.extra.get("confidence"), (int, float)) and 0 <= confidence <= 1:
        counted += ("total", "rated", 1), ("total", "confidence", round(confidence * CONFIDENCE_UNITS))
    above = ""
    for segment in moment.path.split("/")[1 : COUNTED_DEPTH + 1]:
        counted.append((above or "/", segment, 1))
        above += f"/{segment}"
    return counted
