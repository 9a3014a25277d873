"""Joins the open files into the events that ship, and into a figure for how well known each moment of the core is."""

import json
import lzma
import math
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from scripts.events import names
from scripts.events.dating import claims_of, is_contradicted
from scripts.events.day_pages import rows_from_days
from scripts.events.identity import Event, by_ids, by_names, title_of, unknown, with_core
from scripts.events.places import Gazetteer
from scripts.events.rows import File, Parts, parts_of, read_rows, records
from scripts.events.twins import without_renamed_core, without_second_items
from scripts.events.wholes import part_of_links
from timepoint_graph.claims.best_view import best_moment, disagrees
from timepoint_graph.claims.claim import STARTER, History, MomentClaim, Rank
from timepoint_graph.moments import WELL_KNOWN, Moment
from timepoint_graph.paths import make_path
from timepoint_graph.starter.events import moment_claims
from timepoint_graph.starter.files import read_starter

Record = dict[str, Any]

_CORRECTIONS = tomllib.loads((Path(__file__).parent / "corrections.toml").read_text("utf-8"))
_RIVAL_YEARS = 5
_COMMONEST = re.compile(r"(?:\w+ )?(?:Battle|Siege|Action|Capture|COVID-19)\b")
_SERIES = re.compile(r"\b(?:wars|conflicts|invasions|expeditions)$", re.IGNORECASE)
_NO_EVENT = re.compile(
    r"^(?:Q\d+$|Lists? of|Timeline of|Death of|Death and|Birth of|Category:|Wikipedia:|History of)|#|order of battle"
)


@dataclass(frozen=True)
class Built:
    records: dict[Event, Record]
    shown: dict[Event, Moment]
    renown: dict[str, float]

    @property
    def events_file(self) -> bytes:
        records = sorted(
            (each for each in self.records.values() if each["claims"] or "part_of" in each), key=lambda each: each["id"]
        )
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
        return lzma.compress("".join(lines).encode())

    @property
    def renown_file(self) -> bytes:
        return (json.dumps(self.renown, indent=0, sort_keys=True) + "\n").encode()


def build(folder: Path) -> Built:
    core = [claim.moment for claim in read_starter() if isinstance(claim, MomentClaim)]
    events = _events(folder, core)
    gazetteer = Gazetteer(records(folder, "countries-m49"))
    gazetteer.learn_items(events)
    found = {event: _record(event, gazetteer) for event in events}
    found = {event: record for event, record in found.items() if event.core or _is_sound(event, record)}
    found = _without_lost_signs(found)
    shown = {event: _shown(event, record) for event, record in found.items()}
    links = part_of_links(shown)
    parts = Counter(whole for wholes in links.values() for whole in {whole for whole, _ in wholes})
    for part, wholes in links.items():
        found[part]["part_of"] = sorted([whole.id, source] for whole, source in wholes)
    renown = _renown(folder, shown, parts)
    for event, record in found.items():
        if not event.core:
            record["importance"] = round((WELL_KNOWN - 0.01) * renown[event], 2)
    _tell_namesakes_apart(found, shown)
    _give_paths(found, shown)
    return Built(found, shown, {event.id.partition(":")[2]: round(renown[event], 2) for event in found if event.core})


def _events(folder: Path, core: list[Moment]) -> list[Event]:
    left_out = {*_CORRECTIONS["left_out"]}
    events = [event for event in by_ids(read_rows(folder)) if _is_event(event, left_out)]
    events = with_core(by_names(events), core, _CORRECTIONS["core"])
    new = [event for event in rows_from_days(records(folder, File.DAYS.value), events) if _is_event(event, left_out)]
    return without_second_items(without_renamed_core([*events, *unknown(new, events)]))


def _is_event(event: Event, left_out: set[str]) -> bool:
    if not event.name or _NO_EVENT.search(event.name) or any({row.article, row.item} & left_out for row in event.rows):
        return False
    return bool(names.theme_of(event.name)) or any(row.theme for row in event.rows)


def _is_sound(event: Event, record: Record) -> bool:
    """Whether it has a date, and enough to show that it is an event of that name."""
    if not record["claims"] or not (event.article or event.item):
        return False
    year = record["claims"][0][2][0]
    if is_contradicted(event, year) or (year < -1000 and year % 100 == 99):  # Such as 3001 BC, for "the 31st century".
        return False
    if _SERIES.search(event.name) and len(record["claims"][0]) < 4:  # One year may be that of any war of the series.
        return False
    if event.has(File.RANKED) and record["tags"] == ["exploration"]:
        return True
    if not event.article:
        # A bare year in the file of battles may stand for a century, and there is nothing to check it against.
        is_dated = any(len(row.date) > 1 or row.file is not File.BATTLES for row in event.rows)
        return is_dated and bool(names.theme_of(event.name))
    return any(names.theme_of(text) for text in (event.name, *(row.text[:45] for row in event.rows)))


def _without_lost_signs(found: Mapping[Event, Record]) -> dict[Event, Record]:
    """Leaves out an event with the bare year AD 229 if one of its name is in 229 BC."""
    dated = {
        event: (names.proper_words(event.name), record["claims"][0][2][0])
        for event, record in found.items()
        if record["claims"]
    }
    mirrored = {(words, off - year) for words, year in dated.values() if words and year < 0 for off in (-1, 0, 1)}
    return {
        event: record for event, record in found.items() if event.core or event.days or dated[event] not in mirrored
    }


def _record(event: Event, gazetteer: Gazetteer) -> Record:
    record = {"id": event.id, "name": event.name, "article": event.article, "item": event.item}
    if event.core:
        record["article"] = event.article or title_of(event.core)
        record["name"] = event.name or event.core.name
    else:
        place = [*astuple(gazetteer.place_of(event))]
        while place and place[-1] is None:
            place.pop()
        label = names.capitalised(names.bare(event.rows[0].name))
        theme = next((row.theme for row in event.rows if row.theme), None)
        record |= {
            "place": place,
            "aliases": [label] if names.theme_of(label) and names.key_of(label) != names.key_of(event.name) else [],
            "tags": [names.theme_of(event.name) or theme],
        }
    record["claims"] = claims_of(event) if event.rows else []
    if event.core:
        record["claims"] = _fitted(record, event.core)
    return {name: value for name, value in record.items() if value or name == "claims"}


def _fitted(record: Record, core: Moment) -> list[list[object]]:
    """The claims that a moment of the core takes. They are cut to its precision, since many finer dates are guesses."""
    lengths = [len(parts_of(date)) for date in (core.date, core.ended) if date]
    distinct: dict[tuple[str, Parts], list[object]] = {}
    for source, rank, *dates in record["claims"]:
        cut = [date[:length] for date, length in zip(dates, lengths, strict=False)]
        distinct.setdefault((source, cut[0]), [source, rank, *cut])
    claims = [claim for (_, start), claim in distinct.items() if not _is_far_from(core, start[0])]
    if core.id.partition(":")[2] not in _CORRECTIONS["other_dates"]:
        return claims
    stated = moment_claims(record | {"claims": claims}, core.path)
    return [claim for claim, each in zip(claims, stated, strict=True) if not disagrees(each.moment, core)]


def _is_far_from(core: Moment, year: int) -> bool:
    """Whether a year is too far from a modern, exact date to be a rival to it. It is a slip, or something else's."""
    is_sure = core.date.year >= 1500 and not core.date.approximate
    return is_sure and not core.date.year - _RIVAL_YEARS <= year <= core.period.last.year + _RIVAL_YEARS


def _shown(event: Event, record: Record) -> Moment:
    own = [MomentClaim(STARTER, event.core, Rank.CORE)] if event.core else []
    return best_moment([History(claim) for claim in (*own, *moment_claims(record, ""))], {})


def _renown(folder: Path, shown: Mapping[Event, Moment], parts: Mapping[Event, int]) -> dict[Event, float]:
    """From 0 to 1. Sitelinks are known for few events, so the other signs stand in for them."""
    vital = {lead["title"] for lead in records(folder, "wikipedia-leads") if lead["set"] == "vital"}
    translated = {record["en"].replace("_", " ") for record in records(folder, "event-titles-de-ru")}
    sitelinks = {names.key_of(row["label"]): row["sitelinks"] for row in records(folder, File.RANKED.value)}
    renown = {}
    for event in shown:
        title = title_of(event.core) if event.core else event.article
        links = max((row.sitelinks for row in event.rows), default=0)
        links = links or (sitelinks.get(names.key_of(title), 0) if event.core and title else 0)
        signs = (
            0.1 * bool(title),
            0.06 * (not _COMMONEST.match(shown[event].name)),
            0.75 * min(1, links / 150) ** 0.6,
            0.5 * min(1, math.log1p(event.mentions) / math.log(40)),
            0.4 * min(1, math.log1p(parts.get(event, 0)) / math.log(200)),
            0.45 * (title in vital),
            0.1 * (title in translated),
        )
        renown[event] = 1 - math.prod(1 - sign for sign in signs)
    return renown


def _tell_namesakes_apart(found: Mapping[Event, Record], shown: Mapping[Event, Moment]) -> None:
    """Two events of one name and year keep their articles' whole titles."""
    counts = Counter((moment.name, moment.date.year) for moment in shown.values())
    for event, moment in shown.items():
        if not event.core and counts[moment.name, moment.date.year] > 1 and names.bare(event.article) == moment.name:
            found[event]["name"] = event.article


def _give_paths(found: Mapping[Event, Record], shown: Mapping[Event, Moment]) -> None:
    taken = {path for event in found if event.core for path in (event.core.path, *event.core.former_paths)}
    for event in sorted((event for event in found if not event.core), key=lambda event: event.id):
        plain = path = make_path(shown[event].date, shown[event].place, found[event]["name"])
        number = 1
        while path in taken:
            path = f"{plain}-{(number := number + 1)}"
        taken.add(path)
        found[event]["path"] = path
