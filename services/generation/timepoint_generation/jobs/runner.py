"""Claims due jobs, up to a bound, and takes each through its steps."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from timepoint_api.errors import Refusal, Unavailable
from timepoint_generation import metrics
from timepoint_generation.jobs.job import ENDED, Job, now
from timepoint_generation.jobs.steps import Steps
from timepoint_generation.jobs.store import JobStore
from timepoint_generation.jobs.watch import Watch
from timepoint_runtime import tracing
from timepoint_runtime.tasks import every

if TYPE_CHECKING:
    from timepoint_generation.jobs.stream import JobStream

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_LONGEST_PAUSE = 16  # In poll intervals.


class Runner:
    def __init__(self, store: JobStore, steps: Steps, watch: Watch, stream: "JobStream | None") -> None:
        self._store = store
        self._steps = steps
        self._watch = watch
        self._stream = stream
        self._settings = store.settings
        self._held: dict[asyncio.Task[None], Job] = {}
        self._claiming = asyncio.Lock()
        self._nudged = asyncio.Event()
        self._stopping = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._nudged.set()
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(every(self._settings.lease_seconds / 3, self._renew_leases))
            stack.push_async_callback(self._hand_over)
            await stack.enter_async_context(every(0, self._sweep))
            if self._stream:
                await stack.enter_async_context(every(0, partial(self._answer, self._stream)))
            yield

    async def announce(self) -> None:
        """Wake one worker for a new job: this one, if the stream cannot."""
        if not (self._stream and await self._stream.wake_one()):
            self._nudged.set()

    async def _answer(self, stream: "JobStream") -> None:
        if self._is_full:
            await asyncio.wait(self._held, return_when=asyncio.FIRST_COMPLETED)
        elif await stream.next_wake():
            await self._take_one()

    async def _sweep(self) -> None:
        """Finds the jobs that no message announces: retries, and those of a dead worker or a lost stream."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.lease_seconds / 3):
                await self._nudged.wait()
        self._nudged.clear()
        while await self._take_one():
            pass

    @property
    def _is_full(self) -> bool:
        return len(self._held) >= self._settings.per_worker

    async def _take_one(self) -> bool:
        async with self._claiming:
            if self._is_full or not (job := await self._store.claim(self._steps.engines.keys())):
                return False
            task = asyncio.create_task(self._carry(job))
            self._held[task] = job
            metrics.RUNNING.inc()
            task.add_done_callback(self._let_go)
            return True

    def _let_go(self, task: asyncio.Task[None]) -> None:
        if self._is_full:
            self._nudged.set()
        job = self._held.pop(task)
        metrics.RUNNING.dec()
        if not task.cancelled() and (error := task.exception()):
            log.error("Job %s is left for its lease to run out", job.id, exc_info=error)

    async def _carry(self, job: Job) -> None:
        with tracing.serving(f"{job.kind} job", job.trace):
            while job.lease and not self._stopping:
                moved = await self._step(job)
                if moved is job:
                    await asyncio.sleep(self._settings.poll_seconds)
                elif saved := await self._save(job, moved):
                    job = saved
                else:
                    return
        if job.due_at and not job.lease:
            asyncio.get_running_loop().call_later((job.due_at - now()).total_seconds() + 0.01, self._nudged.set)

    async def _step(self, job: Job) -> Job:
        """After a setback the job is let go, so that its pause takes up no one else's place."""
        pause = self._settings.poll_seconds * min(2**job.setbacks, _LONGEST_PAUSE)
        try:
            return await self._steps.advance(job)
        except Refusal as refusal:
            log.warning("Job %s is put off while %s: %s", job.id, job.state, refusal.code)
            pause = max(pause, refusal.details.get("retry_after") or 0)
        except Exception:
            log.exception("Job %s hit a fault while %s", job.id, job.state)
        return replace(job, setbacks=job.setbacks + 1, lease=None, due_at=now() + timedelta(seconds=pause))

    # A step's outcome may have taken minutes to make, so it outwaits a restart of the database.
    @retry(retry=retry_if_exception_type(Unavailable), wait=wait_fixed(0.5), stop=stop_after_delay(60), reraise=True)
    async def _save(self, job: Job, moved: Job) -> Job | None:
        if saved := await self._store.move(job, moved):
            self._watch.tell(saved)
            if saved.state != job.state and saved.state in ENDED:
                metrics.FINISHED.labels(job.kind, job.engine, saved.state).inc()
                log.info("Job %s is %s", job.id, saved.state)
        return saved

    async def _renew_leases(self) -> None:
        if self._held:
            await self._store.renew(list(self._held.values()))
        metrics.BACKLOG.set(await self._store.backlog())

    async def _hand_over(self) -> None:
        """Let short steps finish, then give up every lease, so that no job waits for one to run out."""
        self._stopping = True
        if not (held := dict(self._held)):
            return
        await asyncio.wait(held, timeout=_GRACE_SECONDS)
        for task in held:
            task.cancel()
        await asyncio.wait(held)
        with suppress(Unavailable):
            await self._store.hand_over(held.values())
            await asyncio.gather(*(self.announce() for _ in held))
