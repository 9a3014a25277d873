"""Scheduling and time workers on a clock that the test sets, and people who call them."""

import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from tests.support.gateway import Gateway, gateway, person
from timepoint_api.caller import Caller
from timepoint_api.tools import Service
from timepoint_scheduling import service

FRIDAY_NOON = datetime(2027, 3, 5, 12, tzinfo=UTC)  # New York's clocks change on the 14th, and Berlin's on the 28th.
MONDAY_TEN = "2027-03-08T10:00:00+01:00"
MONDAY_TWO = "2027-03-08T14:00:00+01:00"


@dataclass
class Clock:
    now: datetime = FRIDAY_NOON

    def __call__(self):
        return self.now

    def advance(self, **by):
        self.now += timedelta(**by)


@dataclass
class User:
    gateway: Gateway
    caller: Caller
    handle: str

    async def call(self, tool, **arguments):
        return await self.gateway.call(tool, self.caller, **arguments)

    async def do(self, tool, **arguments):
        """A write, read back and then confirmed."""
        await self.call(tool, **arguments)
        return await self.call(tool, **arguments, confirm=True)

    async def slots(self, host, **search):
        found = await self.call("find_host_slots", handle=host.handle, **{"limit": 200} | search)
        return [slot["start"] for slot in found["slots"]]

    async def requests(self, host, start=MONDAY_TEN, **arguments):
        arguments = {"handle": host.handle, "start": start, "timezone": "America/New_York"} | arguments
        return (await self.do("request_booking", **arguments))["booking"]["bookingId"]

    async def books(self, host, start=MONDAY_TEN, **arguments):
        booking_id = await self.requests(host, start, **arguments)
        await host.do("approve_booking_request", bookingId=booking_id)
        return booking_id

    async def booking(self, booking_id):
        return await self.call("get_booking_status", bookingId=booking_id)


@dataclass
class World:
    gateway: Gateway
    clock: Clock

    def user(self, name, *scopes, **how):
        handle = f"{name}-{uuid.uuid4().hex[:8]}"
        return User(self.gateway, replace(person(name, *scopes, **how), user_id=handle), handle)

    async def host(self, name="hedy", **page):
        host = self.user(name)
        page = {"handle": host.handle, "timezone": "Europe/Berlin", "meetingLengths": [60, 30]} | page
        await host.do("update_booking_page", **page)
        return host


@asynccontextmanager
async def running_world(environment, clock):
    worker = replace(service.WORKER, start=partial(service.start, clock=clock))
    async with gateway(environment, Service.TIME) as running:
        await service.migrate(running.runtime)
        async with worker.running(running.runtime):
            yield World(running, clock)
