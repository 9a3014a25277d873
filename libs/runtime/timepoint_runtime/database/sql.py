"""Plain SQL, for reads that are made so often that building them with SQLAlchemy would cost more than running them."""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson


class Sql:
    """A statement or a part of one. Each `?` stands for a value to bind, or for more `Sql` to splice in.

    A list is one value, so that one prepared statement serves any length. On both databases, it is tested with
    `= ANY(?)`, and read as rows with `unnest(CAST(? AS text[])) AS value`.
    """

    __slots__ = ("text", "values")

    def __init__(self, text: str, *parts: object) -> None:
        self.text, self.values = text, parts
        if Sql in map(type, parts):
            self.text = text.replace("?", "{}").format(*[part.text if type(part) is Sql else "?" for part in parts])
            self.values = ()
            for part in parts:
                self.values += part.values if type(part) is Sql else (part,)

    @classmethod
    def joined(cls, separator: str, parts: Iterable["Sql"]) -> "Sql":
        listed = [*parts]
        return cls(separator.join("?" * len(listed)), *listed)

    def unindexed(self) -> "Sql":
        """This condition, hidden from the planner, so that another index leads."""
        return Sql("CASE WHEN ? THEN true ELSE false END", self)

    def for_sqlite(self) -> tuple[str, tuple[Any, ...]]:
        values = [orjson.dumps(value).decode() if type(value) is list else value for value in self.values]
        return _with_json_lists(self.text), tuple(values)

    def for_postgres(self) -> tuple[str, tuple[Any, ...]]:
        return _numbered(self.text), self.values


@lru_cache(maxsize=256)
def _with_json_lists(text: str) -> str:
    text = text.replace("= ANY(?)", "IN (SELECT value FROM json_each(?))")
    return text.replace("unnest(CAST(? AS text[]))", "json_each(?)")


@lru_cache(maxsize=256)
def _numbered(text: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", text)
