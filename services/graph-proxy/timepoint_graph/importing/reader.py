"""Reads one file into entries, and into messages about its rows."""

import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from timepoint_graph.importing.columns import Columns
from timepoint_graph.importing.day_order import DayOrders, NotYetKnown
from timepoint_graph.importing.entries import entries_in
from timepoint_graph.importing.files import rows_in
from timepoint_graph.importing.links import WrittenLink
from timepoint_graph.importing.options import BadFile, BadRow, Entry, Options, RowContext

_WAITING_IN_MEMORY = 1_000_000  # Bytes.

# A line, and its entry, why it is skipped, why the rest is, or a warning. Line 0 stands for the whole file.
Finding = tuple[int, Entry | WrittenLink | BadRow | BadFile | str]


class FileReader:
    def __init__(self, path: Path, options: Options) -> None:
        self._name, self._suffix, self._options = path.stem, path.suffix.lower(), options
        self._columns, self._orders = Columns(options.mapped), DayOrders()

    def read(self, text: TextIO) -> Iterator[Finding]:
        """Rows whose day order is unclear come last. A BadFile comes after all that could be read."""
        failure, count = None, 0
        with SpooledTemporaryFile(_WAITING_IN_MEMORY) as waiting:
            try:
                for line, cells in rows_in(text, self._suffix, self._columns):
                    try:
                        yield from [(line, cells)] if isinstance(cells, BadRow) else self._row(line, cells)
                    except NotYetKnown:
                        pickle.dump((line, cells), waiting)
                        count += 1
            except BadFile as bad:
                failure = bad
            self._orders.is_complete = True
            yield from ((0, conflict) for conflict in self._orders.conflicts())
            waiting.seek(0)
            for _ in range(count):
                yield from self._row(*pickle.load(waiting))
        if failure:
            yield 0, failure

    def _row(self, line: int, cells: Mapping[str, Any]) -> Iterator[Finding]:
        context = RowContext(partial(self._orders.for_row, line))
        try:
            for entry in entries_in(cells, self._columns, self._name, self._options, context):
                yield line, entry
        except BadRow as bad:
            yield line, bad
        else:
            for warning in context.warnings:
                yield line, warning
