"""The service's tools. Each only accepts or finds a job and waits for it, so a caller that leaves loses nothing."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from timepoint_api import generation as api
from timepoint_api.caller import Caller, Identity
from timepoint_api.errors import NotFound
from timepoint_api.model import Model
from timepoint_api.tools import Route
from timepoint_generation import reports
from timepoint_generation.chat import Chats
from timepoint_generation.engines import FLASH, MODEL
from timepoint_generation.engines.flash import NoFlashScene
from timepoint_generation.jobs.job import Job
from timepoint_generation.jobs.runner import Runner
from timepoint_generation.jobs.store import JobStore
from timepoint_generation.jobs.watch import Watch
from timepoint_generation.orders import MomentOrder
from timepoint_runtime.dispatch import seconds_left

Request = api.MomentRequest | api.ChatRequest
Report = TypeVar("Report", api.GeneratedMoment, api.CharacterReply)

_SECONDS_TO_REPLY = 1


@dataclass(frozen=True)
class Desk:
    store: JobStore
    runner: Runner
    watch: Watch
    chats: Chats
    engines: Collection[str]
    wait_seconds: float

    def routes(self) -> list[Route]:
        return [
            api.GENERATE_MOMENT.served_by(self.generate_moment),
            api.GET_GENERATION.served_by(self.get_generation),
            api.CHAT_WITH_CHARACTER.served_by(self.chat_with_character),
        ]

    async def generate_moment(self, caller: Caller, request: api.MomentRequest) -> api.GeneratedMoment:
        order = MomentOrder(query=request.query, preset=request.preset, visibility=request.visibility)
        job = _new_job(caller, request, self._first_of(FLASH, MODEL), order, api.PRICES[request.preset])
        return await self._submit(job, request.idempotency_key, reports.moment_report)

    async def chat_with_character(self, caller: Caller, request: api.ChatRequest) -> api.CharacterReply:
        # A retry gets its answer even if that turn filled the conversation.
        key = request.idempotency_key
        if key and (earlier := await self.store.under_key(caller.user, key, _fingerprint(request))):
            return await self._repeat(earlier, reports.chat_report)
        engine = self._first_of(MODEL, FLASH)
        order = await self.chats.order_for(caller.user, request)
        if engine == FLASH and not order.flash_id:
            raise NoFlashScene
        return await self._submit(_new_job(caller, request, engine, order, api.CHAT_PRICE), key, reports.chat_report)

    async def get_generation(self, caller: Caller, query: api.JobQuery) -> api.Generations:
        if not query.job_id:
            jobs = await self.store.recent(caller.user, query.limit + 1)
            return api.Generations(jobs=[*map(reports.listing, jobs[: query.limit])], has_more=len(jobs) > query.limit)
        job = await self.store.owned(caller.user, query.job_id)
        if job is None:
            raise NotFound("You have no job with that id.", "Call get_generation with no job_id to list yours.")
        report = reports.moment_report if job.kind == api.JobKind.MOMENT else reports.chat_report
        return api.Generations(**report(await self._outcome(job)).model_dump(exclude_unset=True))

    def _first_of(self, *engines: str) -> str:
        for engine in engines:
            if engine in self.engines:
                return engine
        raise api.GenerationOff

    async def _submit(self, job: Job, key: str | None, report: Callable[[Job], Report]) -> Report:
        accepted = await self.store.accept(job, key)
        if accepted is not job:
            return await self._repeat(accepted, report)
        await self.runner.announce()
        return report(await self._outcome(job))

    async def _repeat(self, earlier: Job, report: Callable[[Job], Report]) -> Report:
        return report(await self._outcome(earlier)).model_copy(update={"repeated": True})

    async def _outcome(self, job: Job) -> Job:
        return await self.watch.outcome(job, min(self.wait_seconds, seconds_left() - _SECONDS_TO_REPLY))


def _new_job(caller: Caller, request: Request, engine: str, order: Model, price: int) -> Job:
    return Job(
        owner=caller.user,
        kind=api.JobKind.MOMENT if isinstance(request, api.MomentRequest) else api.JobKind.CHAT,
        engine=engine,
        fingerprint=_fingerprint(request),
        order=order.model_dump(),
        price=0 if caller.identity is Identity.OWNER else price,
    )


def _fingerprint(request: Request) -> str:
    asked = request.model_dump_json(exclude={"idempotency_key"}, exclude_defaults=True)
    return hashlib.sha256(asked.encode()).hexdigest()
