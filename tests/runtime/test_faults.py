"""What the bus does when a worker or NATS itself fails."""

import asyncio
import itertools

import pytest

from tests.runtime.test_calls import ECHO, Echo, Question, echo, serving
from tests.support.gateway import key_of
from tests.support.waiting import eventually
from timepoint_api.errors import Refusal, TimedOut, Unavailable
from timepoint_api.tools import Effect, Operation, Service
from timepoint_runtime.bus import nats as nats_bus
from timepoint_runtime.congestion import Congestion
from timepoint_runtime.runtime import Runtime


@pytest.fixture
def on_nats(embedded, nats, monkeypatch):
    monkeypatch.setattr(nats_bus, "REPEAT_EVERY_SECONDS", 0.02)
    return embedded | {"NATS_URL": nats.url}


async def silent_worker(services, operation):
    connection = services.bus.connection
    subscription = await connection.subscribe(operation.subject, "time")
    await connection.flush()
    return subscription


async def test_a_read_reaches_the_live_worker_among_silent_ones(on_nats):
    async with serving(on_nats) as services:
        silent = [await silent_worker(services, ECHO) for _ in range(3)]
        for n in range(10):
            assert (await services.call(ECHO, Question(limit=n))).question.limit == n
        assert sum(worker.pending_msgs for worker in silent) > 0


async def test_a_slow_read_that_is_sent_again_still_runs_once(on_nats):
    runs = []

    async def slow(caller, question):
        runs.append(question)
        await eventually(lambda: sent.pending_msgs >= 3)
        return await echo(caller, question)

    async with serving(on_nats, slow) as services:
        sent = await services.bus.connection.subscribe(ECHO.subject)
        await services.call(ECHO, Question())
    assert runs == [Question()]


def test_a_burst_is_waited_out_and_lasting_overload_is_refused_until_it_ends():
    congestion = Congestion()

    def refused(waited, *, during):
        return {congestion.refuses(waited, now) for now in during}

    assert refused(5.0, during=[0, 1, 2]) == refused(5.0, during=[10, 11, 12, 13, 14]) == {False}
    assert refused(0.5, during=[15, 16, 17]) == {True}
    assert refused(0.01, during=[17, 18]) == {False}
    assert refused(0.5, during=[20, 21]) == {False}


async def test_a_write_is_never_sent_twice(on_nats):
    write = Operation(name="add", service=Service.TIME, takes=Question, returns=Echo, effect=Effect.ADDS, deadline=0.3)
    async with Runtime.open(on_nats) as runtime:
        worker = await silent_worker(runtime.services, write)
        with pytest.raises(TimedOut):
            await runtime.services.call(write, Question())
        await runtime.bus.connection.flush()
        assert worker.pending_msgs == 1


async def test_calls_are_refused_while_nats_is_down_and_resume_when_it_is_back(on_nats, nats):
    async def answers():
        try:
            return await services.call(ECHO, Question(), key_of("ada"))
        except Refusal:
            return None

    async with serving(on_nats) as services:
        await asyncio.to_thread(nats.stop)
        await eventually(lambda: not services.bus.is_connected)
        with pytest.raises(Unavailable):
            await services.call(ECHO, Question())
        await asyncio.to_thread(nats.start)
        assert (await eventually(answers)).user == "ada"


async def test_the_signing_secret_rotates_with_no_call_refused(on_nats):
    old, new = "o" * 32, "n" * 32
    steps = [(old, ""), (old, new), (new, old), (new, "")]

    async def call(caller_step, worker_step):
        caller, worker = (
            on_nats | {"MCP_SIGNING_SECRET": signs, "MCP_SIGNING_SECRET_ALSO": also}
            for signs, also in (caller_step, worker_step)
        )
        async with serving(worker), Runtime.open(caller) as runtime:
            return (await runtime.services.call(ECHO, Question(), key_of("ada"))).user

    for before, after in itertools.pairwise(steps):
        assert await call(before, after) == await call(after, before) == "ada"
    with pytest.raises(Refusal, match="token is invalid"):
        await call(steps[0], steps[-1])
