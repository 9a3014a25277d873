"""Imports files into a collection: all their events and then all their links, a part to a transaction."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from timepoint_graph.collections.files import exported_row
from timepoint_graph.collections.items import Item
from timepoint_graph.collections.refusals import LimitReached
from timepoint_graph.collections.saving import Saver
from timepoint_graph.importing import timelinejs
from timepoint_graph.importing.columns import MAP_ADVICE, Columns, flattened
from timepoint_graph.importing.entries import check_storable
from timepoint_graph.importing.files import rows_in
from timepoint_graph.importing.options import BadFile, BadRow, Options, quoted
from timepoint_graph.storage.writer import Outcome

_AT_ONCE = 1000


@dataclass
class CollectionImporter:
    saver: Saver
    user: str
    collection: str
    options: Options
    tell: Callable[[str], None]
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    failures: dict[Path | None, str] = field(default_factory=dict)  # By the file that each is about.
    _keys: dict[str, str] = field(default_factory=dict)  # The label of the row that gave each.

    async def run(self, paths: Sequence[Path]) -> None:
        try:
            await self._save(paths)
        except LimitReached as full:
            self.failures[None] = f"The import stopped, and keeps what it had stored. The limit is {full.limit}."
        if self.outcomes.total() >= _AT_ONCE:
            await self.saver.repository.store.analyze()

    async def _save(self, paths: Sequence[Path]) -> None:
        for of_links in (False, True):
            items = (item for path in paths for item in self._items(path, of_links=of_links))
            while part := [*islice(items, _AT_ONCE)]:
                report = await self.saver.save(self.user, self.collection, *(([], part) if of_links else (part, [])))
                self.outcomes += report.events + report.links + Counter({Outcome.SKIPPED: len(report.faults)})
                for label, message in (*report.faults, *report.warnings):
                    self.tell(f"{label}: {message}")
                for each in report.resolved:
                    if each.asked not in (each.name, each.path) and ":" not in each.asked:
                        self.tell(f"{quoted(each.asked)} was taken to mean {each.path}.")

    def _items(self, path: Path, *, of_links: bool) -> Iterator[Item]:
        columns, suffix = Columns(self.options.mapped), path.suffix.lower()
        try:
            with path.open(encoding=self.options.encoding, newline="") as text:
                for line, cells in rows_in(text, suffix, columns):
                    label = f"{path}, line {line}"
                    try:
                        if isinstance(cells, BadRow):
                            raise cells
                        if timelinejs.is_slide(cells) and timelinejs.is_title(cells):
                            continue
                        item, is_link = self._item(label, cells, columns, is_csv=suffix in (".csv", ".tsv"))
                        if is_link == of_links:
                            yield item if is_link else self._with_new_key(item)
                    except BadRow as bad:
                        if not of_links:  # Each file is read twice.
                            self.outcomes[Outcome.SKIPPED] += 1
                            self.tell(f"{label}: {bad}")
        except BadFile as bad:
            self.failures[path] = f"{path}: {bad}"

    def _item(self, label: str, cells: Mapping[str, Any], columns: Columns, *, is_csv: bool) -> tuple[Item, bool]:
        check_storable(cells)
        if row := exported_row(cells, is_csv=is_csv):
            return Item(label, row, options=self.options), row["kind"] == "link"
        is_slide = timelinejs.is_slide(cells)
        cells = flattened(timelinejs.as_row(cells) if is_slide else cells)
        header = columns.header(cells)
        if not ((is_link := header.is_of_links) or header.is_of_events):
            raise BadRow(f"It is neither an event with a name and a date, nor a link. {MAP_ADVICE}")
        row = columns.read_link(cells) if is_link else columns.read(cells) | {"timezone": cells.get("timezone")}
        return Item(label, row, is_exact=False, is_html=is_slide, options=self.options), is_link

    def _with_new_key(self, item: Item) -> Item:
        """Two tables may both count from 1, and the second must not replace the first."""
        key = str(item.row.get("key") or item.row.get("id") or "")
        if key and (first := self._keys.setdefault(key, item.label)) != item.label:
            raise BadRow(f"Its key {quoted(key)} is that of {first}.")
        return item
