"""Reads a link from a table's row."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from timepoint_api.history.common import EdgeType
from timepoint_graph.claims.claim import Citation, import_origin
from timepoint_graph.importing.columns import plain
from timepoint_graph.importing.events import MAX_NAME, MAX_SUMMARY, source_named, url_in
from timepoint_graph.importing.markup import without_markup
from timepoint_graph.importing.options import BadRow, Options, quoted
from timepoint_graph.moments import Link, Source

_TYPES = {
    **{plain(kind): kind for kind in EdgeType},
    **dict.fromkeys(("cause", "caused", "ledto", "leadsto", "haseffect"), EdgeType.CAUSES),
    **dict.fromkeys(("influence", "influenced"), EdgeType.INFLUENCES),
    **dict.fromkeys(("hasparts", "includes", "contains"), EdgeType.HAS_PART),
    "ispartof": EdgeType.PART_OF,
    "hascause": EdgeType.CAUSED_BY,
    "followedby": EdgeType.PRECEDES,
}
_WEIGHT = re.compile(r"1(\.0*)?|0|0?\.\d+")


class WrittenLink(NamedTuple):
    """A link whose ends are as its row names them. It becomes a claim once they have been found."""

    origin: str
    one: str
    type: EdgeType
    other: str
    reason: str
    weight: float
    source: Source
    citation: Citation | None

    def between(self, source: str, target: str) -> Link:
        return Link(source, self.type, target, self.reason, self.weight)


def link_in(row: Mapping[str, str], file_name: str, options: Options) -> WrittenLink:
    if "from" not in row or "to" not in row:
        raise BadRow("A link needs both of its ends.")
    if not (kind := _TYPES.get(plain(row.get("type", "causes")))):
        raise BadRow(f"{quoted(row['type'])} is not a type of link. Use one of {', '.join(EdgeType)}.")
    weight = row.get("weight", "1").replace(",", ".")
    if not _WEIGHT.fullmatch(weight):
        raise BadRow(f"The weight {quoted(row['weight'])} is not a number from 0 to 1.")
    reason, quote, section = row.get("reason", ""), row.get("quote", ""), row.get("section", "")
    if len(reason) > MAX_SUMMARY or len(quote) > MAX_SUMMARY:
        raise BadRow(f"A reason or a quote may have {MAX_SUMMARY:,} characters.")
    source_url = url_in(row.get("source"))
    credited = "" if source_url else row.get("source", "")
    if len(credited) > MAX_NAME or (len(section) > MAX_NAME and not url_in(section)):
        raise BadRow(f"A source or a section may have {MAX_NAME} characters.")
    if "url" in row and not url_in(row["url"]):
        raise BadRow(
            f"The url {quoted(row['url'])} must begin with http:// or https://, and have at most 1,000 characters."
        )
    licence = options.licence or row.get("licence", "")[:MAX_NAME] or None
    source = source_named(options.source or credited or file_name, licence, None, options.model_written)
    citation = None
    if (url := row.get("url") or source_url) or section or quote:  # A source's name alone does not say where to check.
        title = credited or options.source or ""
        citation = Citation(title, url, section, quote=quote, model_labelled=options.model_written)
    origin = import_origin(options.source or file_name)
    return WrittenLink(origin, row["from"], kind, row["to"], without_markup(reason), float(weight), source, citation)


def pairs_within(cells: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Objects with a cause and an effect, however deep a JSON row keeps them."""
    pending: list[Any] = [*reversed([*cells.values()])]
    while pending:
        match pending.pop():
            case {"cause": _, "effect": _} as pair:
                yield pair
            case dict(members):
                pending += reversed(members.values())
            case list(items):
                pending += reversed(items)
