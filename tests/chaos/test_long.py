"""The faults that only `make chaos` covers, as they take long or judge speed. Run it on a quiet machine."""

import asyncio
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from nats import errors as nats_errors
from starlette.responses import Response

from tests.chaos.load import QUICK_MS, READS, call, median_ms, tally
from tests.support.servers import Nats, free_port
from tests.support.waiting import eventually
from timepoint_api.tools import Service
from timepoint_generation.jobs.stream import STREAM
from timepoint_runtime.runtime import Runtime

pytestmark = pytest.mark.long_chaos

# So costly to answer that one machine can ask for five times what it can serve.
CITIES = ["Tokyo", "Paris", "Lagos", "Mumbai", "Chicago", "Sydney", "Cairo", "Lima", "Seoul", "Nairobi"]
COSTLY = ("rank_recurring_slot", {"weekday": "tuesday", "time": "09:00", "home": "London", "locations": CITIES})


def megabytes(process):
    return psutil.Process(process.process.pid).memory_info().rss / 2**20


async def test_no_call_fails_while_each_replica_is_restarted_in_turn(world, row):
    saw = row("Each service restarted in turn by SIGTERM, two replicas each")
    async with world.second_replicas(*Service) as seconds, world.under_load() as load:
        for process in (*(process for _, process in world.split.each()), *seconds):
            assert await process.stop() == 0, process.output
            await process.start()
        for process in seconds:
            assert await process.stop() == 0, process.output

    assert load.failures == []
    saw(f"{tally(load.outcomes)}.")


async def test_other_tools_keep_their_speed_while_a_worker_and_the_model_hang(world, row):
    class Hang(Response):
        reached = asyncio.Event()

        async def __call__(self, *arguments):
            self.reached.set()
            await over.wait()
            await Response(status_code=503)(*arguments)

    saw = row("graph-proxy and the model hang")
    over, [graph], others = asyncio.Event(), world.split.processes["graph-proxy"], ["get_current_time", "get_account"]
    async with world.under_load() as load:
        before = await load.flows(others, calls=40)
        world.model.will_answer("Script", Hang())
        await eventually(Hang.reached.is_set)
        graph.freeze()
        stuck = asyncio.gather(*(load.call("search_moments", READS["search_moments"]) for _ in range(300)))
        during = await load.flows(others, calls=120)
        graph.thaw()
        over.set()
        await stuck

    before, during = ([each for each in calls if each.tool in others] for calls in (before, during))
    assert {each.code for each in during} == {"ok"}
    assert median_ms(during) < 2 * median_ms(before) + 5
    saw(f"With 300 calls stuck, other tools took {median_ms(during):.0f} ms, against {median_ms(before):.0f} ms.")


async def test_five_times_the_load_is_refused_quickly_in_bounded_memory(world, row):
    def send(number):
        return call(world.http, edges[number % 2].url, *COSTLY, key)

    saw = row("Five times the load that it can serve")
    edges, (_, key) = world.split.processes["edge"], await world.new_key()
    watched = [*edges, *world.split.processes["time"]]
    for _ in range(2):  # The first round warms the worker.
        began = time.perf_counter()
        assert {each.code for each in await asyncio.gather(*map(send, range(20)))} == {"ok"}
        capacity = 20 / (time.perf_counter() - began)

    calls, peak, began = [], 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < 20:
        calls += [asyncio.create_task(send(number)) for number in range(len(calls), int(5 * capacity * elapsed))]
        peak = max(peak, *map(megabytes, watched))
        await asyncio.sleep(0.02)
    outcomes = await asyncio.gather(*calls)
    async with world.under_load() as after:
        pass

    served, refused = ([each for each in outcomes if (each.code == "ok") is ok] for ok in (True, False))
    assert served, tally(outcomes)
    assert refused, tally(outcomes)
    saw(
        f"{5 * capacity:.0f} calls a second for 20 s: {tally(outcomes)}. Refusals took {median_ms(refused):.0f} ms "
        f"and answers {median_ms(served):.0f} ms. No process passed {peak:.0f} MB."
    )
    assert all(each.is_retryable for each in refused)
    assert median_ms(refused) < QUICK_MS
    assert len(served) > capacity * 20 / 2
    assert peak < 400
    assert after.failures == []


async def test_slow_senders_are_cut_off_and_hold_up_nobody(world, row):
    async def trickle(beginning):
        reader, writer = await asyncio.open_connection("127.0.0.1", world.split.processes["edge"][0].port)
        reply = asyncio.ensure_future(reader.readline())
        writer.write(b"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\n" + beginning)
        while not (await asyncio.wait([reply], timeout=3))[0]:
            writer.write(b" ")
        writer.close()
        return reply.result().split()[1]

    saw = row("Slow senders, of headers and of bodies")
    beginnings = [b"X-Slow: ", b"Content-Type: application/json\r\nContent-Length: 1000\r\n\r\n"] * 100
    async with world.under_load() as load:
        statuses = await asyncio.gather(*map(trickle, beginnings))

    assert set(statuses) == {b"408"}
    assert load.failures == []
    saw(f"All {len(statuses)} got 408. Others: {tally(load.outcomes)}.")


async def test_services_that_start_before_their_servers_wait_and_then_become_ready(world, row):
    async def all_answer(path, status):
        return all([await process.probe(path) == status for process in processes])

    saw = row("Started in any order: the services, then NATS, PostgreSQL and Redis")
    split, processes = world.split, [process for _, process in world.split.each()]
    await asyncio.gather(*(process.stop() for process in processes))
    for server in (split.nats, split.postgres, split.redis):
        await asyncio.to_thread(server.stop)
    for process in processes:
        process.launch()
    await eventually(lambda: all_answer("/livez", 200))
    assert await all_answer("/readyz", 503)

    await asyncio.to_thread(split.nats.start)
    await eventually(lambda: "Waiting for the database" in split.processes["edge"][0].output)
    await asyncio.to_thread(split.postgres.start)
    await eventually(lambda: all_answer("/readyz", 200))
    await asyncio.to_thread(split.redis.start)
    async with world.under_load() as load:
        pass

    assert load.failures == []
    saw("Alive but not ready while they waited; then ready, with no restart.")


async def test_a_nats_cluster_keeps_three_copies_of_the_stream_and_outlives_each_node(world, row):
    async def is_replicated():
        with suppress(nats_errors.Error):
            cluster = (await watcher.bus.connection.jetstream().stream_info(STREAM)).cluster
            return cluster.leader and [copy.current for copy in cluster.replicas or ()] == [True, True]

    async def move_to(settings):
        await asyncio.gather(*(process.stop() for process in processes))
        for process in processes:
            process.environment = settings
            process.launch()
        for process in processes:
            await process.until_ready()

    saw = row("Each node of a NATS cluster restarted in turn")
    routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(3)]
    joined = ["--cluster_name", "test", "--routes", ",".join(routes)]
    processes = [process for _, process in world.split.each()]
    usual, usual_runtime = processes[0].environment, world.runtime
    with ExitStack() as stack:
        nodes = [stack.enter_context(Nats("-n", f"node{n}", "--cluster", at, *joined)) for n, at in enumerate(routes)]
        clustered = usual | {"NATS_URL": ",".join(node.url for node in nodes), "TIMEPOINT_NATS_REPLICAS": "3"}
        await move_to(clustered)
        async with Runtime.open(clustered) as watcher:
            world.runtime = watcher
            async with world.under_load() as load:
                for node in nodes:
                    await eventually(is_replicated)
                    await asyncio.to_thread(node.stop)
                    await load.flows()
                    await asyncio.to_thread(node.start)
        world.runtime = usual_runtime
        await move_to(usual)

    assert all(each.is_retryable for each in load.failures), tally(load.failures)
    saw(f"{tally(load.outcomes)}. No job lost.")
