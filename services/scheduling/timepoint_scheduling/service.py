from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from timepoint_api.tools import Route, Service
from timepoint_runtime.runtime import Runtime, Worker
from timepoint_runtime.tasks import every
from timepoint_scheduling.booking.calendars import CalendarLinks
from timepoint_scheduling.booking.desk import Desk
from timepoint_scheduling.booking.guests import GuestTools
from timepoint_scheduling.booking.hosts import HostTools
from timepoint_scheduling.booking.page_setup import PageTools
from timepoint_scheduling.booking.views import Views
from timepoint_scheduling.places import Places
from timepoint_scheduling.settings import SchedulingSettings
from timepoint_scheduling.teams import TeamTools

PRUNE_EVERY_SECONDS = 600


@asynccontextmanager
async def start(
    runtime: Runtime, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
) -> AsyncIterator[Sequence[Route]]:
    patience = timedelta(hours=SchedulingSettings.read(runtime.environment).answer_hours)
    retention = timedelta(days=runtime.settings.retention_days)
    places = Places(runtime.services)
    desk = Desk(runtime.database, clock, Views(runtime.settings.public_url))
    async with every(PRUNE_EVERY_SECONDS, lambda: desk.prune(retention)):
        yield [
            *TeamTools(runtime.database, places, runtime.services).routes(),
            *GuestTools(desk, places, patience).routes(),
            *HostTools(desk).routes(),
            *PageTools(desk, places).routes(),
            *CalendarLinks(desk).routes(),
        ]


async def migrate(runtime: Runtime) -> None:
    await runtime.database.migrate("scheduling", Path(__file__).parent / "migrations")


WORKER = Worker(Service.SCHEDULING, start, migrate)
