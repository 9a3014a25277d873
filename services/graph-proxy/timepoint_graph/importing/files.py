"""Streams the rows of a CSV, TSV, JSON or JSONL file, each with the line that it starts on."""

import csv
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

import ijson

from timepoint_graph.importing.columns import MAP_ADVICE, Columns
from timepoint_graph.importing.options import BadFile, BadRow, quoted

MAX_LINE_CHARACTERS = 4_000_000
_LINES_BEFORE_HEADER = 50
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
# Rows are the items of the file's array, of an array under one of its keys, of a SPARQL result, or of
# an older TimelineJS file.
_JSON_ROW = re.compile(r"([^.]*\.|results\.bindings\.|timeline\.(date|era)\.)?item")


Row = tuple[int, dict[str, Any] | BadRow]  # A line, and its cells.


def rows_in(text: TextIO, suffix: str, columns: Columns) -> Iterator[Row]:
    if suffix in _SPREADSHEETS:
        raise BadFile("This is a spreadsheet's own format. Save it as CSV UTF-8.")
    try:
        if suffix in (".jsonl", ".ndjson", ".tdf"):
            yield from _json_lines(text)
        elif suffix == ".json":
            yield from _json_items(text)
        else:
            yield from _table(text, columns)
    except UnicodeError:
        raise BadFile(
            f"This is not {text.encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from None


def _lines(text: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise BadFile(f"Line {number} is longer than {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _json_lines(text: TextIO) -> Iterator[Row]:
    for number, line in enumerate(_lines(text), 1):
        if line.strip():
            try:
                yield _json_row(number, json.loads(line))
            except (ValueError, RecursionError):
                yield number, BadRow("This line is not valid JSON.")


def _json_row(line: int, item: Any) -> Row:
    return line, item if isinstance(item, dict) else BadRow("This is not a JSON object.")


def _json_items(text: TextIO) -> Iterator[Row]:
    whole, row = ijson.ObjectBuilder(), None
    row_prefix, row_line, has_rows = "", 0, False
    for line, prefix, event, value in _json_events(text):
        is_row = prefix == "item" or (event == "start_map" and _JSON_ROW.fullmatch(prefix))
        if row is None and is_row:
            row, row_prefix, row_line, has_rows = ijson.ObjectBuilder(), prefix, line, True
        if row is not None:
            row.event(event, value)
            if prefix == row_prefix and event not in ("start_map", "start_array", "map_key"):
                yield _json_row(row_line, row.value)
                row = None
        elif not has_rows:  # An object that holds no rows is one itself, as a single TDF record is.
            whole.event(event, value)
            if (prefix, event) == ("", "end_map"):
                yield line if row_line else 1, whole.value
                whole, row_line = ijson.ObjectBuilder(), line


def _json_events(text: TextIO) -> Iterator[tuple[int, str, str, Any]]:
    events = ijson.sendable_list()
    parser = ijson.parse_coro(events, use_float=True, multiple_values=True)
    line = 1
    try:
        for piece in iter(partial(text.readline, 65_536), ""):
            parser.send(piece.encode())
            yield from ((line, prefix, event, value) for prefix, event, value in events)
            events.clear()
            line += piece.endswith(("\n", "\r"))
        parser.close()
    except ijson.JSONError as broken:
        yield from ((line, prefix, event, value) for prefix, event, value in events)
        raise BadFile(f"The JSON breaks off at line {line}: {str(broken).splitlines()[0]}") from None


def _table(text: TextIO, columns: Columns) -> Iterator[Row]:
    lines = _lines(text)
    opening = [*islice(lines, _LINES_BEFORE_HEADER)]
    header_line, delimiter, header = _find_header(opening, columns)
    reader = csv.reader(chain(opening[header_line:], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last_line = header_line + reader.line_num
            lost = f" The lines up to {last_line} were read as part of it." if last_line > line else ""
            yield line, BadRow(f"A quotation mark is left open or out of place.{lost}")
            continue
        if any(map(str.strip, cells)) and cells != header:
            yield line, _under(header, cells, delimiter)


def _under(header: list[str], cells: list[str], delimiter: str) -> dict[str, Any] | BadRow:
    if len(header) == len(cells) == len(row := dict(zip(header, cells, strict=False))):
        return row
    if any(map(str.strip, cells[len(header) :])):
        return BadRow(f"It has more cells than the header. Put quotation marks around a cell that holds {delimiter!r}.")
    # Of two columns with one name, the first wins.
    return dict.fromkeys(header) | dict(reversed([*zip(header, cells, strict=False)]))


def _find_header(opening: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The first line that names the columns of events or of links. Titles and notes may stand above it."""
    candidates = [
        (number, delimiter, cells)
        for number, line in enumerate(opening, 1)
        for delimiter in ",;\t|"
        if len(line) < csv.field_size_limit()
        and len(cells := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) > 1
    ]
    for number, delimiter, header in candidates:
        if (shown := columns.header(header)).is_of_events or shown.is_of_links:
            if absent := shown.mapped_but_absent:
                raise BadFile(f"--map names {', '.join(absent)}, but the columns are {_listed(header)}.")
            return number, delimiter, header
    if not candidates:
        raise BadFile("It holds no table with a header row. A JSON file's name must end in .json or .jsonl.")
    widest = max((header for *_, header in candidates), key=lambda header: sum(map(bool, header)))
    raise BadFile(f"No name and date were recognised among the columns {_listed(widest)}. {MAP_ADVICE}")


def _listed(header: list[str]) -> str:
    return ", ".join(quoted(column) for column in header[:20] if column)
