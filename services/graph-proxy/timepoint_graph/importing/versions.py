"""Tells a new version of a row that was imported before from another event that only has the same id."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from timepoint_graph.claims.claim import STARTER, STARTER_COPY, Claim, LinkClaim, MomentClaim
from timepoint_graph.claims.matching import Match, are_far_apart, dates_agree, keys_of, match, name_key
from timepoint_graph.claims.unrecorded import EARLIER_IMPORT
from timepoint_graph.importing.options import Entry, Options
from timepoint_graph.importing.records import differs
from timepoint_graph.importing.staging import Staging, event_key
from timepoint_graph.moments import CONTENT_ID_PREFIX, ROW_ID_PREFIX, Moment
from timepoint_graph.storage.claims import ClaimRepository, StoredClaim, id_key
from timepoint_graph.storage.writer import Writer


def is_another_event(old: StoredClaim, new: MomentClaim, file: str, options: Options) -> bool:
    """Tables count their rows from 1. A table may correct a row's name or its date, but another table may not."""
    was, now = old.of_moment.moment, new.moment
    if old.withdrawn or not now.id.startswith((ROW_ID_PREFIX, CONTENT_ID_PREFIX)):
        return False
    has_other_name = name_key(was.name) != name_key(now.name)
    if options.source or old.file == file:
        return not options.replace and has_other_name and not was.period.overlaps(now.period)
    is_told_otherwise = not dates_agree(was, now) or _have_other_summaries(was, now)
    # Format 1 did not record a row's file, so this may well be the same one.
    return has_other_name or are_far_apart(was.place, now.place) or (old.file is not None and is_told_otherwise)


def was_renumbered(old: StoredClaim, new: MomentClaim, staging: Staging) -> bool:
    """Whether the event that had this id now has another, which would hand its links and its path to this row."""
    was = old.of_moment.moment
    has_changed = new.key.startswith(ROW_ID_PREFIX) and event_key(was) != event_key(new.moment)
    return has_changed and not old.withdrawn and staging.tells_of(old.origin, was)


def _have_other_summaries(one: Moment, other: Moment) -> bool:
    return bool(one.summary and other.summary) and one.summary != other.summary


async def find_successors(
    stored: ClaimRepository, staging: Staging, new: Sequence[tuple[MomentClaim, str]], file: str
) -> None:
    """A row with no id is known by its name, date and place, so refining one of those changes its key.

    It may then be the new version of a stored row of its table that this import no longer has.
    Each comes with its `Entry.former_key`.
    """
    seekers: dict[str, dict[str, list[MomentClaim]]] = defaultdict(lambda: defaultdict(list))
    former_keys = {claim.key: former for claim, former in new}
    for claim, former in new:
        has_no_id = claim.key.startswith(CONTENT_ID_PREFIX)
        if has_no_id or former:
            for key in (id_key(claim.key), id_key(former), *(keys_of(claim).sought if has_no_id else ())):
                seekers[claim.origin][key].append(claim)
    for origin, by_key in seekers.items():
        pairs = {
            (old.key, claim.key): (old, claim)
            for key, old in await stored.filed_under(by_key, only_origin=origin)
            if not old.withdrawn and not staging.has_event(origin, old.key)
            for claim in by_key[key]
            if old.key.startswith(CONTENT_ID_PREFIX) or old.key == former_keys[claim.key]
            if old.file in (None, file) or not _have_other_summaries(old.of_moment.moment, claim.moment)
        }
        matches = (
            (keys, _likeness(old.of_moment, claim, former_keys[claim.key])) for keys, (old, claim) in pairs.items()
        )
        staging.add_successors((origin, *keys, int(how)) for keys, how in matches if how)


def _likeness(old: MomentClaim, new: MomentClaim, former_key: str) -> Match | None:
    is_same_row = (
        old.key == former_key and former_key.startswith(CONTENT_ID_PREFIX) and dates_agree(old.moment, new.moment)
    )
    return match(old, new) or (Match.NAME if is_same_row else None)


def as_version_of(claim: MomentClaim, old_key: str) -> MomentClaim:
    return replace(claim, moment=replace(claim.moment, id=old_key, same_as=(claim.key,)))


async def news_in_export(stored: ClaimRepository, entries: Sequence[Entry]) -> list[Claim]:
    """An export's claims, without the starter graph's own. One that is stored already stays as it is."""
    claims = [entry.claim for entry in entries]
    known = await stored.versions_of([*claims, *_as_shipped(claims)])
    suspects = [entry.claim.moment for entry in entries if entry.if_changed and isinstance(entry.claim, MomentClaim)]
    shipped = {
        each.moment: each.of_moment.moment
        for each in await stored.about([moment.id for moment in suspects])
        if each.origin == STARTER and not each.withdrawn and each.of_moment.moment.is_well_known
    }
    edited = {moment.id for moment in suspects if _is_edited(moment, shipped.get(moment.id))}
    news = []
    for claim, _, if_changed, *_ in entries:
        if (claim.origin == STARTER_COPY and (STARTER, claim.key) in known) or (if_changed and claim.key not in edited):
            continue
        old = known.get((claim.origin, claim.key))
        is_stored = old and isinstance(claim, MomentClaim) and _content(old.of_moment) == _content(claim)
        news.append(old.of_moment if old and is_stored else claim)
    return news


def _as_shipped(claims: Sequence[Claim]) -> Iterator[MomentClaim | LinkClaim]:
    return (replace(claim, origin=STARTER) for claim in claims if claim.origin == STARTER_COPY)


def _is_edited(exported: Moment, shipped: Moment | None) -> bool:
    """Releases revise aliases, so those do not count."""
    return shipped is not None and differs(replace(exported, aliases=shipped.aliases), shipped)


def _content(claim: MomentClaim) -> MomentClaim:
    return replace(claim, pinned_to=None, moment=replace(claim.moment, same_as=(), former_paths=()))


async def take_over_earlier_links(writer: Writer, stated: Sequence[StoredClaim], batch: int) -> None:
    """Format 1 did not record a link's source. One that states the same again is taken to be it."""
    if not await writer.claims.has_any(EARLIER_IMPORT):
        return
    ours = {
        (each.ends, each.of_link.link.type): each.of_link.link.reason
        for each in (await writer.claims.keyed({(new.origin, new.key) for new in stated})).values()
        if each.is_of_link and each.origin != EARLIER_IMPORT
    }
    others = await writer.claims.between({ends for ends, _ in ours})
    earlier = [each for each in others if each.origin == EARLIER_IMPORT]
    same = [each for each in earlier if ours.get((each.ends, each.of_link.link.type)) == each.of_link.link.reason]
    await writer.withdraw(same, batch)
