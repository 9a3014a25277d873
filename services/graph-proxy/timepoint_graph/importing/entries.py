"""Tells what a row is, a TDF record, an event or a link, and makes claims of it."""

from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from timepoint_graph.claims.claim import MomentClaim, import_origin
from timepoint_graph.claims.unrecorded import rank_of_import
from timepoint_graph.importing import timelinejs, wikidata
from timepoint_graph.importing.columns import MAP_ADVICE, Columns, flattened
from timepoint_graph.importing.events import former_id, moment_in, wikidata_item
from timepoint_graph.importing.links import WrittenLink, link_in, pairs_within
from timepoint_graph.importing.options import BadRow, Entry, Options, RowContext, quoted
from timepoint_graph.importing.records import entries_of_record


def entries_in(
    cells: Mapping[str, Any], columns: Columns, file_name: str, options: Options, context: RowContext
) -> Iterator[Entry | WrittenLink]:
    check_storable(cells)
    if "payload" in cells or "provenance" in cells:
        yield from entries_of_record(cells, import_origin(options.source or file_name))
        return
    is_slide = timelinejs.is_slide(cells)
    if is_slide and timelinejs.is_title(cells):
        return
    cells = flattened(timelinejs.as_row(cells) if is_slide else cells)
    header = columns.header(cells)
    if header.is_of_links:
        yield link_in(columns.read_link(cells), file_name, options)
    elif not header.is_of_events and (pairs := [*pairs_within(cells)]):
        yield from (link_in(columns.read_link(pair), file_name, options) for pair in pairs)
    elif header.has_words and not header.mapped_but_absent:
        row, item = wikidata.without_unknown_values(columns.read(cells), context), wikidata_item(cells)
        moment, from_wikidata = moment_in(row, item, file_name, options, context, is_html=is_slide), bool(item)
        origin = import_origin(options.source or (wikidata.SOURCE if from_wikidata else file_name))
        claim = MomentClaim(origin, moment, rank_of_import(moment.source, from_wikidata=from_wikidata))
        yield Entry(claim, former_key=former_id(row, moment))
    else:
        keys = ", ".join(map(quoted, [*cells][:20])) or "none"
        raise BadRow(f"No name and date were recognised among its keys: {keys}. {MAP_ADVICE}")


def check_storable(cells: Mapping[str, Any]) -> None:
    try:
        written = orjson.dumps(cells)
    except TypeError as error:
        raise BadRow(f"It cannot be stored: {error}.") from None
    if b"\\u0000" in written and b"\\u0000" in written.replace(b"\\\\", b""):
        raise BadRow("It holds a NUL character.")
