"""Runs an import: reads every file, then states its moments and then its links, a few parts to a transaction."""

import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, nullcontext
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TextIO, TypeVar

from timepoint_graph.claims.claim import MomentClaim
from timepoint_graph.importing import versions
from timepoint_graph.importing.ends import EndFinder, between_moments
from timepoint_graph.importing.links import WrittenLink
from timepoint_graph.importing.options import BadFile, BadRow, Entry, Options, quoted
from timepoint_graph.importing.reader import FileReader, Finding
from timepoint_graph.importing.staging import Repeat, Row, Staging
from timepoint_graph.moments import ROW_ID_PREFIX
from timepoint_graph.storage.batches import BatchRepository
from timepoint_graph.storage.claims import StoredClaim
from timepoint_graph.storage.copying import scratch_copy
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.writer import Outcome, Writer

T = TypeVar("T")
Advance = Callable[[int], None]
Successors = Mapping[tuple[str, str], str]  # The stored key that each origin and new key succeeds.

_READ_AT_ONCE = 200
_EVENTS_AT_ONCE, _LINKS_AT_ONCE = 1000, 5000
# Rows land all over the indexes, so a short transaction writes a page or three for each. Other writers wait meanwhile.
_EVENTS_TO_A_WRITE, _LINKS_TO_A_WRITE = 3000, 20_000
_WORTH_ANALYZING = 1000
_TWO_TABLES = (
    "If this is another table, give it a --source of its own. "
    "If it is a new version of that one, add --source {source} --replace."
)
_RENUMBERED = (
    "That event now has another id, and links and paths follow ids. "
    "Give each row its earlier id, or undo the earlier imports of this --source first."
)


@dataclass
class Report:
    """What became of one file. Each of its claims is counted once."""

    path: Path
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    failure: str | None = None
    # The origins that it speaks for, each with whether that is of links.
    scopes: set[tuple[str, bool]] = field(default_factory=set)

    @property
    def digest(self) -> str:
        return hashlib.sha256(bytes(self.path.resolve())).hexdigest()[:12]


@asynccontextmanager
async def importing(store: GraphRepository, options: Options, tell: Callable[[str], None]) -> AsyncIterator["Importer"]:
    """A dry run does all the work on a copy of the graph, so its counts are the real ones."""
    with closing(Staging()) as staging:
        async with scratch_copy(store) if options.dry_run else nullcontext(store) as target:
            yield Importer(target, staging, options, tell)


@dataclass
class Importer:
    store: GraphRepository
    staging: Staging
    options: Options
    tell: Callable[[str], None]
    reports: list[Report] = field(default_factory=list)
    batch: int = 0
    withdrawn: int = 0

    def read(self, path: Path, text: TextIO) -> None:
        self.reports.append(report := Report(path))
        file = len(self.reports) - 1
        try:
            for part in _parts(FileReader(path, self.options).read(text), _READ_AT_ONCE):
                for _, alike in groupby(part, lambda finding: type(finding[1])):
                    self._take(file, [*alike])
        except BadFile as bad:
            report.failure = str(bad)

    async def store_all(self, advance: Advance = lambda _: None) -> None:
        """Call it once, when every file has been read."""
        for file in range(len(self.reports)):
            await self._compare_with_stored(file)
        if not self.staging.count():
            return
        batches = BatchRepository(self.store)
        self.batch = await batches.begin(", ".join(str(report.path) for report in self.reports))
        successors = self.staging.clear_successors()
        for file in range(len(self.reports)):
            await self._state_all(file, successors, advance, of_links=False)
        await self._withdraw_the_rest(of_links=False)
        await self._find_ends(advance)
        for file in range(len(self.reports)):
            await self._state_all(file, {}, advance, of_links=True)
        await self._withdraw_the_rest(of_links=True)
        await batches.finish(self.batch, self.summary)
        if self.totals.total() + self.withdrawn >= _WORTH_ANALYZING:
            await self.store.analyze()

    @property
    def totals(self) -> Counter[Outcome]:
        return sum((report.outcomes for report in self.reports), Counter[Outcome]())

    @property
    def summary(self) -> str:
        *changed, unchanged, skipped = (self.totals[outcome] for outcome in Outcome)
        withdrawn = f", {self.withdrawn:,} withdrawn" if self.options.replace else ""
        return f"{sum(changed):,} imported, {unchanged:,} unchanged, {skipped:,} skipped{withdrawn}."

    def _take(self, file: int, findings: Sequence[Finding]) -> None:
        """They are of one kind, so what is told of them comes in the order of their lines."""
        report, rows, links = self.reports[file], [], []
        for line, found in findings:
            if isinstance(found, WrittenLink):
                report.scopes.add((found.origin, True))
                links.append((line, found))
            elif isinstance(found, Entry):
                if not found.is_exported:
                    report.scopes.add((found.claim.origin, False))
                rows.append(Row.of(file, line, found))
            elif isinstance(found, BadRow):
                self._skip(file, line, found)
            elif isinstance(found, BadFile):
                raise found
            else:
                self.tell(f"{report.path}, line {line}: {found}" if line else f"{report.path}: {found}")
        if links:
            self.staging.hold_links(file, links)
        self._stage(rows)

    def _stage(self, rows: Sequence[Row]) -> None:
        if rows and not self.staging.add_unless_repeated(rows):
            for row in rows:
                if repeat := self.staging.add(row):
                    self._settle(row, repeat)

    def _settle(self, row: Row, repeat: Repeat) -> None:
        kept, dropped, is_identical = repeat
        if is_identical:
            self.reports[row.file].outcomes[Outcome.UNCHANGED] += not row.entry.is_exported
        elif kept.file == dropped.file:
            self._skip(row.file, dropped.line, BadRow(f"Line {kept.line} gives this one too, with other details."))
        elif isinstance(claim := kept.entry.claim, MomentClaim) and claim.key.startswith(ROW_ID_PREFIX):
            raise self._refusal(row, claim)
        else:
            other = self.reports[kept.file].path
            self._skip(row.file, row.line, BadRow(f"{other} gives this one too, with other details."))

    async def _compare_with_stored(self, file: int) -> None:
        """Refuses a file whose ids are another table's, and notes which rows may be new versions of stored ones."""
        report = self.reports[file]
        async with self.store.claims() as stored:
            if not any([await stored.has_any(origin) for origin, of_links in report.scopes if not of_links]):
                return
            for rows in _parts(self.staging.rows(file, of_links=False), _EVENTS_AT_ONCE):
                own = [(r, c) for r in rows if isinstance(c := r.entry.claim, MomentClaim) and not r.entry.is_exported]
                known, new = await stored.versions_of(claim for _, claim in own), []
                for row, claim in own:
                    if not (old := known.get((claim.origin, claim.key))):
                        new.append((claim, row.entry.former_key))
                    elif versions.was_renumbered(old, claim, self.staging) and (
                        self.options.source or old.file in (None, report.digest)
                    ):
                        report.failure = str(self._refusal(row, old.of_moment, _RENUMBERED))
                        return
                    elif versions.is_another_event(old, claim, report.digest, self.options):
                        report.failure = str(self._refusal(row, old.of_moment))
                        return
                await versions.find_successors(stored, self.staging, new, report.digest)

    def _refusal(self, row: Row, holder: MomentClaim, advice: str = _TWO_TABLES) -> BadFile:
        self.staging.drop_file(row.file)
        self.reports[row.file].scopes.clear()
        return BadFile(
            f"Nothing was imported from it: line {row.line} would replace {quoted(holder.moment.name)}, "
            f"{holder.moment.date}. {advice.format(source=holder.origin.partition(':')[2])}"
        )

    async def _state_all(self, file: int, successors: Successors, advance: Advance, *, of_links: bool) -> None:
        size, most = (_LINKS_AT_ONCE, _LINKS_TO_A_WRITE) if of_links else (_EVENTS_AT_ONCE, _EVENTS_TO_A_WRITE)
        parts = _parts(self.staging.rows(file, of_links=of_links), size)
        for first in parts:
            async with self.store.writing(then_yield=True) as writer:
                for rows in islice(chain([first], parts), most // size):
                    await self._state(writer, self.reports[file], rows, successors)
                    advance(len(rows))

    async def _state(self, writer: Writer, report: Report, rows: Sequence[Row], successors: Successors) -> None:
        claims = [_succeeding(row, successors) for row in rows if not row.entry.is_exported]
        if exported := [row.entry for row in rows if row.entry.is_exported]:
            claims += map(StoredClaim.of, news := await versions.news_in_export(writer.claims, exported))
            report.outcomes[Outcome.UNCHANGED] += max(0, sum(not e.if_changed for e in exported) - len(news))
        # An export is not the table that its claims came from.
        report.outcomes.update(await writer.state_recorded(claims, self.batch, None if exported else report.digest))
        await versions.take_over_earlier_links(writer, claims, self.batch)

    async def _find_ends(self, advance: Advance) -> None:
        finder = EndFinder(self.store, self.staging, self.batch)
        for held in _parts(self.staging.held_links(), _LINKS_AT_ONCE):
            ends = await finder.look_up(link for _, _, link in held)
            sound, found = [], []
            for file, line, link in held:
                try:
                    found.append(between_moments(link, ends[link.origin]))
                    sound.append((file, line))
                except BadRow as bad:
                    self._skip(file, line, bad)
                    advance(1)
            stated = zip(sound, await finder.as_stated_before(found), strict=True)
            for part in _parts(stated, _READ_AT_ONCE):
                self._stage([Row.of(file, line, Entry(claim)) for (file, line), claim in part])

    async def _withdraw_the_rest(self, *, of_links: bool) -> None:
        """With --replace: what these files' sources stated before, and no longer do."""
        scopes = {origin for report in self.reports for origin, kind in report.scopes if kind == of_links}
        kind = "links" if of_links else "moments"
        for origin in sorted(scopes) if self.options.replace else ():
            name = quoted(origin.partition(":")[2])
            async with self.store.claims() as stored:
                unstated = await stored.unstated(origin, self.batch, of_links=of_links)
            standing = sum(not withdrawn for _, withdrawn in unstated)
            if standing and (self.totals[Outcome.SKIPPED] or any(report.failure for report in self.reports)):
                self.tell(f"{name} no longer states {standing:,} of its {kind}. They stay, as some rows were not read.")
                continue
            if standing:
                self.tell(f"{name} no longer states {standing:,} of its {kind}. Withdrawing them.")
            # Those that are withdrawn already are withdrawn again, in case the batch that did so is undone.
            lost_links = 0
            for numbers in _parts((number for number, _ in unstated), _EVENTS_AT_ONCE):
                async with self.store.writing(then_yield=True) as writer:
                    await writer.withdraw(await writer.claims.numbered(numbers), self.batch)
                    lost_links -= writer.rows.counts.links_gained
            self.withdrawn += standing
            if lost_links and not of_links:
                self.tell(f"{lost_links:,} links lost an end with them, and no longer show. Import those links again.")

    def _skip(self, file: int, line: int, reason: BadRow) -> None:
        report = self.reports[file]
        report.outcomes[Outcome.SKIPPED] += 1
        self.tell(f"{report.path}, line {line}: {reason}")


def _succeeding(row: Row, successors: Successors) -> StoredClaim:
    claim = row.entry.claim
    if successors and isinstance(claim, MomentClaim) and (old_key := successors.get((claim.origin, claim.key))):
        return StoredClaim.of(versions.as_version_of(claim, old_key))
    return StoredClaim.of(claim, row.record)


def _parts(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while part := [*islice(rest, size)]:
        yield part
