"""Turns a graph of the invented history's first moments into one many times as large, in SQL.

Stating a million moments as claims would take a quarter of an hour. The copies can be read, but not merged with.
"""

import sqlite3
from collections import Counter

from bench.history import invented
from timepoint_graph import tables
from timepoint_graph.search.words import sound
from timepoint_graph.storage.records import sources_record

_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples are spread evenly.
_NUMBERED = {"graph_moments": "number", "graph_handles": "moment", "graph_claims": "number"}


def multiply(graph: sqlite3.Connection, size: int) -> None:
    """The graph holds `invented.ORIGINALS` moments, each with `invented.UNMARKED` for its mark, and no links."""
    graph.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000")
    graph.create_function("sound", 1, sound)
    graph.create_function("importance_of", 1, _importance_of)
    definitions = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL"
    indexes = graph.execute(definitions).fetchall()
    for name, _ in indexes:
        graph.execute(f"DROP INDEX {name}")
    copies = size // invented.ORIGINALS
    graph.execute("CREATE TEMPORARY TABLE copies (first, mark)")
    graph.executemany(
        "INSERT INTO copies VALUES (?, ?)",
        zip(range(0, size, invented.ORIGINALS), invented.MARKS[:copies], strict=True),
    )
    for table, number in _NUMBERED.items():
        names = [name for (name,) in graph.execute("SELECT name FROM pragma_table_info(?)", [table])]
        _copy(graph, table, {name: f"first + {name}" if name == number else _marked(name) for name in names})
    graph.execute(
        "UPDATE graph_moments SET importance = importance_of(number),"
        " record = json_set(record, '$.importance', importance_of(number))"
    )
    _copy(graph, "graph_search", {"rowid": "first + original", "tokens": _marked("tokens")})
    _copy_words(graph, copies)
    graph.execute("DELETE FROM graph_match_keys")
    graph.execute("UPDATE graph_counts SET count = count * ?", [copies])
    _link(graph, size)
    for _, definition in indexes:
        graph.execute(definition)
    graph.commit()


def _importance_of(number: int) -> float:
    """Each copy has its own, or else a search's best hundred would all be copies of one moment."""
    return round((number * _GOLDEN_RATIO % 1) ** 3 / 2, 3)


def _marked(column: str) -> str:
    return f"iif(typeof({column}) = 'text', replace({column}, '{invented.UNMARKED}', mark), {column})"


def _copy(graph: sqlite3.Connection, table: str, columns: dict[str, str], where: str = "true") -> None:
    graph.execute(f"CREATE TEMPORARY TABLE originals AS SELECT rowid AS original, * FROM {table} WHERE {where}")
    graph.execute(f"DELETE FROM {table} WHERE {where}")
    copied = f"SELECT {', '.join(columns.values())} FROM copies CROSS JOIN originals"
    graph.execute(f"INSERT INTO {table} ({', '.join(columns)}) {copied}")
    graph.execute("DROP TABLE originals")


def _copy_words(graph: sqlite3.Connection, copies: int) -> None:
    is_a_name = f"word LIKE '%{invented.UNMARKED}'"
    graph.execute(f"UPDATE graph_vocabulary SET count = count * ? WHERE NOT {is_a_name}", [copies])
    columns = {name: _marked(name) for name in ("word", "audience", "stem", "count")}
    _copy(graph, "graph_vocabulary", columns | {"sound": f"sound({_marked('word')})"}, is_a_name)


def _link(graph: sqlite3.Connection, size: int) -> None:
    links = sorted(invented.links(size))
    alike = f"'', ?4, '{invented.REASON}', '', 'system', '{sources_record((invented.SOURCE,))}', false"
    graph.executemany(f"INSERT INTO {tables.links.name} VALUES (?1, ?3, ?2, {alike})", links)
    kinds = Counter(kind for _, kind, _, _ in links)
    graph.executemany("INSERT INTO graph_counts VALUES ('edge_type', ?, '', ?)", kinds.items())
    ends = Counter(end for link in links for end in link[::2])
    graph.executemany("UPDATE graph_moments SET link_count = ?2 WHERE id = ?1", ends.items())
