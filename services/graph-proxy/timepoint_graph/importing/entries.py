"""Tells what a row is: a TDF record, an event or a link."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from timepoint_graph import tdf
from timepoint_graph.importing.columns import MAP_ADVICE, Columns, flattened
from timepoint_graph.importing.events import moment_in
from timepoint_graph.importing.links import link_in, pairs_within
from timepoint_graph.importing.options import BadRow, Options, quoted
from timepoint_graph.moments import Link, Moment


class Entry(NamedTuple):
    item: Moment | Link
    is_ours: bool = False  # It comes from our own export, so it is stored as it stands.


def entries_in(cells: Mapping[str, Any], columns: Columns, file_name: str, options: Options) -> Iterator[Entry]:
    _check_storable(cells)
    if "payload" in cells or "provenance" in cells:
        try:
            moment, links = tdf.from_record(cells)
        except tdf.BadRecord as bad:
            raise BadRow(str(bad)) from None
        is_ours = "timepoint_mcp" in cells["payload"]
        # Should it merge into a moment at another path, its own path must still find it.
        yield Entry(moment if is_ours else replace(moment, former_paths=(moment.path,)), is_ours)
        yield from (Entry(link, is_ours) for link in links)
        return
    cells = flattened(cells)
    if columns.are_of_links(cells):
        yield Entry(link_in(columns.read(cells)))
    elif not columns.are_of_events(cells) and (pairs := [*pairs_within(cells)]):
        yield from (Entry(link_in(columns.read(pair))) for pair in pairs)
    elif columns.fields_in(cells) & {"name", "summary"} and not columns.mapped_but_absent(cells):
        yield Entry(moment_in(columns.read(cells), cells, file_name, options))
    else:
        keys = ", ".join(map(quoted, [*cells][:20])) or "none"
        raise BadRow(f"No name and date were recognised among its keys: {keys}. {MAP_ADVICE}")


def _check_storable(cells: Mapping[str, Any]) -> None:
    try:
        written = orjson.dumps(cells)
    except TypeError as error:
        raise BadRow(f"It cannot be stored: {error}.") from None
    if b"\\u0000" in written.replace(b"\\\\", b""):
        raise BadRow("It holds a NUL character.")
