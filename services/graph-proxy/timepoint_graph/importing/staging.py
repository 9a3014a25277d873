"""An import's rows, held in a temporary database: memory stays flat, and they are stored in an order of their own."""

import io
import json
import pickle
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from timepoint_graph.claims.claim import LinkClaim
from timepoint_graph.importing.links import WrittenLink
from timepoint_graph.importing.options import Entry
from timepoint_graph.moments import Moment
from timepoint_graph.storage.records import claim_record, read_link_claim, read_moment_claim
from timepoint_runtime.dates import Date

_SCHEMA = """
PRAGMA cache_size = -40000;  -- In kB. Keys arrive in no order, so a small cache reads the disk for each.
CREATE TABLE rows (
    origin, key, is_link, file, line, is_exported, if_changed, former_key, record, PRIMARY KEY (is_link, origin, key)
);
CREATE TABLE events (origin, event, PRIMARY KEY (origin, event)) WITHOUT ROWID;
CREATE TABLE written_links (file, size, links);
CREATE TABLE ends (origin, name, found, PRIMARY KEY (origin, name)) WITHOUT ROWID;
CREATE TABLE successors (origin, old, new, strength);
"""
_ROW = "is_link, file, line, is_exported, if_changed, former_key, record"
_INTO_ROWS = "INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_ENDS_IN_MEMORY = 30_000  # About 20 MB. The ends of most links are among the first that are met.


class Row(NamedTuple):
    file: int  # Its place among the files of the import.
    line: int
    entry: Entry
    record: str  # Its claim, as it will be stored.

    @classmethod
    def of(cls, file: int, line: int, entry: Entry) -> "Row":
        return cls(file, line, entry, claim_record(entry.claim))


HeldLink = tuple[int, int, WrittenLink]  # With its file and line.


class Repeat(NamedTuple):
    """Two rows with one key."""

    kept: Row
    dropped: Row
    is_identical: bool


class Staging:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)
        self._lists_events = False
        self._first_ends: dict[tuple[str, str], object] = {}

    def close(self) -> None:
        self._database.close()

    def add_unless_repeated(self, rows: Sequence[Row]) -> bool:
        """Adds all of them, or none if one has the key of another row."""
        [last] = self._database.execute("SELECT coalesce(max(rowid), 0) FROM rows").fetchone()
        added = self._database.executemany(f"INSERT OR IGNORE {_INTO_ROWS}", [*map(_columns, rows)]).rowcount
        if added < len(rows):  # A savepoint would copy each page that is touched.
            self._database.execute("DELETE FROM rows WHERE rowid > ?", [last])
        return added == len(rows)

    def add(self, row: Row) -> Repeat | None:
        """Of two rows with one key it keeps the fuller, whichever came first. An earlier file's row always stays."""
        values = _columns(row)
        if self._database.execute(f"INSERT OR IGNORE {_INTO_ROWS}", values).rowcount:
            return None
        query = f"SELECT {_ROW} FROM rows WHERE (origin, key, is_link) = (?, ?, ?)"
        other = _row(self._database.execute(query, values[:3]).fetchone())
        self._list_events((other, row))
        if other.file != row.file or (len(other.record), row.record) >= (len(row.record), other.record):
            return Repeat(other, row, row.record == other.record)
        self._database.execute(f"REPLACE {_INTO_ROWS}", values)
        return Repeat(row, other, is_identical=False)

    def has_event(self, origin: str, key: str) -> bool:
        query = "SELECT 1 FROM rows WHERE (is_link, origin, key) = (0, ?, ?)"
        return self._database.execute(query, (origin, key)).fetchone() is not None

    def tells_of(self, origin: str, moment: Moment) -> bool:
        """Whether a row has this moment's name, date and place, under whatever id. Few imports need to ask."""
        if not self._lists_events:
            self._list_events(self._rows_where("is_link = 0"))
            self._lists_events = True
        query = "SELECT 1 FROM events WHERE (origin, event) = (?, ?)"
        return self._database.execute(query, (origin, event_key(moment))).fetchone() is not None

    def rows(self, file: int, *, of_links: bool) -> Iterator[Row]:
        """In the order of their keys."""
        return self._rows_where("is_link = ? AND file = ? ORDER BY origin, key", of_links, file)

    def count(self) -> int:
        query = "SELECT (SELECT count(*) FROM rows) + (SELECT total(size) FROM written_links)"
        return int(self._database.execute(query).fetchone()[0])

    def drop_file(self, file: int) -> None:
        self._list_events(self._rows_where("is_link = 0 AND file = ?", file))
        for table in ("rows", "written_links"):
            self._database.execute(f"DELETE FROM {table} WHERE file = ?", [file])

    def hold_links(self, file: int, links: Sequence[tuple[int, WrittenLink]]) -> None:
        """A link waits, with its line, until every file's moments are stored and its ends can be found."""
        held = pickle.dumps([(line, tuple(link)) for line, link in links])
        self._database.execute("INSERT INTO written_links VALUES (?, ?, ?)", (file, len(links), held))

    def held_links(self) -> Iterator[HeldLink]:
        for file, held in self._database.execute("SELECT file, links FROM written_links"):
            yield from [(file, line, WrittenLink._make(link)) for line, link in pickle.loads(held)]

    def ends(self, origin: str, names: Collection[str]) -> dict[str, Any]:
        """What was kept for each of these names, if anything was."""
        known = {name: end for name in names if (end := self._first_ends.get((origin, name)))}
        query = "SELECT name, found FROM ends WHERE origin = ? AND name IN (SELECT value FROM json_each(?))"
        rows = self._database.execute(query, (origin, json.dumps([name for name in names if name not in known])))
        return known | {name: pickle.loads(found) for name, found in rows}

    def keep_ends(self, origin: str, ends: Mapping[str, object]) -> None:
        for name, found in ends.items():
            if len(self._first_ends) < _ENDS_IN_MEMORY:
                self._first_ends[origin, name] = found
            else:
                self._database.execute("INSERT INTO ends VALUES (?, ?, ?)", (origin, name, _pickled(found)))

    def add_successors(self, candidates: Iterable[tuple[str, str, str, int]]) -> None:
        """Each is an origin, a stored claim's key, the key of a row that may be its new version, and how likely."""
        self._database.executemany("INSERT INTO successors VALUES (?, ?, ?, ?)", candidates)

    def clear_successors(self) -> dict[tuple[str, str], str]:
        """The stored key for each origin and new key, where each is the other's one best match."""
        query = """
            SELECT origin, new, old FROM (
                SELECT *, count(*) OVER (PARTITION BY origin, old ORDER BY strength DESC) AS for_old,
                          count(*) OVER (PARTITION BY origin, new ORDER BY strength DESC) AS for_new
                FROM successors
            ) WHERE for_old = 1 AND for_new = 1
        """
        return {(origin, new): old for origin, new, old in self._database.execute(query)}

    def _rows_where(self, condition: str, *values: object) -> Iterator[Row]:
        return map(_row, self._database.execute(f"SELECT {_ROW} FROM rows WHERE {condition}", values))

    def _list_events(self, rows: Iterable[Row]) -> None:
        claims = (row.entry.claim for row in rows)
        events = ((claim.origin, event_key(claim.moment)) for claim in claims if not isinstance(claim, LinkClaim))
        self._database.executemany("INSERT OR IGNORE INTO events VALUES (?, ?)", events)


def event_key(moment: Moment) -> str:
    return f"{moment.name}|{moment.date.instant}|{moment.place}"


def _columns(row: Row) -> tuple[str | int, ...]:
    file, line, (claim, is_exported, if_changed, former_key), record = row
    # The driver is slow to bind a bool.
    is_link = int(isinstance(claim, LinkClaim))
    return claim.origin, claim.key, is_link, file, line, int(is_exported), int(if_changed), former_key, record


def _row(columns: Iterable[Any]) -> Row:
    is_link, file, line, is_exported, if_changed, former_key, record = columns
    claim = read_link_claim(record) if is_link else read_moment_claim(record)
    return Row(file, line, Entry(claim, bool(is_exported), bool(if_changed), former_key), record)


# Left to itself, a dataclass with slots lists its fields again for every object that it pickles or unpickles.
_fields_of_date = attrgetter(*(each.name for each in fields(Date)))


def _pickled(value: object) -> bytes:
    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.dispatch_table = {Date: lambda date: (Date, _fields_of_date(date))}
    pickler.dump(value)
    return written.getvalue()
