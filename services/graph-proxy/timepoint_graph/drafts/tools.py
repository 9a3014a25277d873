import asyncio
import json
import textwrap
from contextlib import suppress
from dataclasses import dataclass, replace

from timepoint_api import drafts as api
from timepoint_api.caller import Caller
from timepoint_api.errors import InvalidArguments, Refusal, TooLarge
from timepoint_api.tools import Route
from timepoint_graph import tdf
from timepoint_graph.drafts import composing
from timepoint_graph.drafts.commons import Commons, Status, put, renamed
from timepoint_graph.drafts.refusals import NotADraft, NotYours, no_moment_of_yours, stays_public
from timepoint_graph.drafts.shelf import Shelf, held_at
from timepoint_graph.graph import Graph
from timepoint_graph.moments import Link, Moment
from timepoint_graph.paths import with_outer_slash

_LARGEST_MOMENT = 40_000  # Characters of TDF, so that get_moment can give it back.
_MOST_RECORD_LINKS = 100
_LONGEST_SUMMARY = 200
_SECONDS_FOR_LINKS = 8


@dataclass(frozen=True)
class Drafts:
    graph: Graph
    commons: Commons
    shelf: Shelf

    def routes(self) -> list[Route]:
        return [
            api.SAVE_DRAFT.served_by(self.save_draft),
            api.LIST_MY_MOMENTS.served_by(self.list_my_moments),
            api.PUBLISH_MOMENT.served_by(self.publish_moment),
            api.DELETE_DRAFT.served_by(self.delete_draft),
            api.DELETED_DRAFTS.served_by(self.deleted_drafts),
            api.INDEX_MOMENT_FROM_TDF.served_by(self.index_moment_from_tdf),
        ]

    async def save_draft(self, caller: Caller, new: api.NewDraft) -> api.SavedDraft:
        while (path := await self.shelf.saved_under(new.owner, new.idempotency_key)) is None:
            draft, links = await self._composed(new)
            async with self.shelf.store.writing() as writer:
                if await self.shelf.claim(writer, new.owner, new.idempotency_key, draft.path):
                    await writer.save([draft])
                    await self.commons.keep_links(writer, draft, links)
        return api.SavedDraft(path=path)

    async def _composed(self, new: api.NewDraft) -> tuple[Moment, list[Link]]:
        proposals = new.links[: composing.MOST_LINKS]
        known = await self._known([new.depicts or "", *(proposal.path for proposal in proposals)], new.owner)
        depicted = known.get(new.depicts or "")
        draft = self.commons.identified(composing.compose(new, depicted))
        links = [composing.depiction(draft, depicted)] if depicted else []
        for proposal in proposals:
            other = known.get(proposal.path)
            if other and other != depicted and (link := composing.proposed(draft, proposal, other)):
                links.append(link)
        return draft, links

    async def _known(self, paths: list[str], owner: str) -> dict[str, Moment | None]:
        """An outage of the graph costs the draft its links, not the user the draft."""
        known = {}
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_LINKS):
                for path in paths:
                    if 0 < len(path) <= 500 and path.isprintable():
                        known[path] = await self.graph.moment(with_outer_slash(path), owner)
        return known

    async def list_my_moments(self, caller: Caller, query: api.MyMomentsQuery) -> api.MyMoments:
        page = await self.shelf.page(caller.user, query.visibility, query.limit, query.offset)
        end = query.offset + len(page.moments)
        has_more = end < page.total
        items = [*map(_listed, page.moments)]
        return api.MyMoments(items=items, total=page.total, has_more=has_more, next_offset=end if has_more else None)

    async def publish_moment(self, caller: Caller, own: api.OwnMoment) -> api.Published:
        await self.commons.publish(with_outer_slash(own.path), caller.user)
        return api.Published(path=own.path)

    async def delete_draft(self, caller: Caller, own: api.OwnMoment) -> api.Deleted:
        path = with_outer_slash(own.path)
        async with self.shelf.store.writing() as writer:
            if draft := await held_at(writer, path, caller.user):
                await self.shelf.remove(writer, draft)
                return api.Deleted(path=own.path)
        if (other := await self.graph.moment(path, caller.user)) is None:
            raise no_moment_of_yours()
        if other.owner != caller.user:
            raise NotYours
        raise stays_public() if other.public else NotADraft()

    async def deleted_drafts(self, caller: Caller, among: api.DraftKeys) -> api.DraftKeys:
        return api.DraftKeys(keys=await self.shelf.deleted_among(among.keys))

    async def index_moment_from_tdf(self, caller: Caller, sent: api.TdfSubmission) -> api.Indexed:
        given, given_links = _checked(sent)
        moment = self.commons.identified(given if given.public else replace(given, owner=given.owner or caller.user))
        links, left_out = await self._sound(moment, renamed(given_links, given.id, moment.id), caller.user)
        if moment.public:
            status = await self.commons.index(moment, links, overwrite=sent.replace)
        else:
            status = await self._keep_private(moment, links, overwrite=sent.replace)
        outcome = api.IndexOutcome(status=status, visibility=moment.visibility, links_left_out=left_out)
        return api.Indexed(path=moment.path, result=outcome)

    async def _sound(self, moment: Moment, links: list[Link], admin: str) -> tuple[list[Link], list[str]]:
        """The links that can stand, and the far ends of those that cannot."""
        viewer = admin if not moment.public and moment.owner == admin else None
        sound, left_out = [], []
        for link in links:
            far = link.other_end(moment.id)
            other = await self.graph.moment(far, viewer) if moment.id in (link.source, link.target) else None
            [link] = renamed([link], far, other.id if other else far)
            if other and other.path != moment.path and composing.dates_allow(link, moment, other):
                sound.append(link)
            else:
                left_out.append(far[:200])
        return sound, left_out

    async def _keep_private(self, moment: Moment, links: list[Link], *, overwrite: bool) -> Status:
        if await self.graph.moment(moment.path, None):
            raise stays_public()
        has_draft = await self.shelf.drafts_at([moment.path], moment.owner)
        if not has_draft and await self.graph.moment(moment.path, moment.owner):
            # It is private in Clockchain. A draft at its path would hide it, and could never be published.
            status = await self.commons.index(moment, [], overwrite=overwrite)
            async with self.shelf.store.writing() as writer:
                await self.commons.keep_links(writer, moment, links)
            return status
        async with self.shelf.store.writing() as writer:
            draft, status = await put(writer, moment, overwrite=overwrite)
            await self.commons.keep_links(writer, draft, renamed(links, moment.id, draft.id))
        return status


def _checked(sent: api.TdfSubmission) -> tdf.Record:
    try:
        record = tdf.from_record(sent.tdf_record)
    except tdf.BadRecord as bad:
        raise InvalidArguments(f"The record was not indexed. {bad}", "Correct these fields and call again.") from None
    if len(json.dumps(tdf.to_record(record.moment), ensure_ascii=False)) > _LARGEST_MOMENT:
        raise TooLarge(f"The moment exceeds {_LARGEST_MOMENT:,} characters.", "Shorten its longest fields.")
    if len(record.links) > _MOST_RECORD_LINKS:
        raise TooLarge(f"The record has over {_MOST_RECORD_LINKS} links.", "Load it with `timepoint import`.")
    return record


def _listed(moment: Moment) -> api.MyMoment:
    return api.MyMoment(
        path=moment.path,
        name=moment.name[:_LONGEST_SUMMARY],
        one_liner=textwrap.shorten(moment.summary, _LONGEST_SUMMARY, placeholder="…"),
        date=str(moment.date),
        visibility=moment.visibility,
    )
