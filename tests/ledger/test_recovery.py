"""Timeouts, dead workers, and what the sweep does about them."""

import asyncio

import httpx
import pytest
from prometheus_client import REGISTRY

from tests.ledger.customer import Customer
from tests.standins.gateway import Fault
from tests.support.gateway import Gateway, gateway
from tests.support.processes import Process
from tests.support.waiting import eventually
from timepoint_api.errors import Unavailable
from timepoint_api.ledger import Receipt
from timepoint_api.tools import Service
from timepoint_runtime.runtime import Runtime

IMPATIENT = {"TIMEPOINT_GATEWAY_TIMEOUT_SECONDS": "1.5"}


async def test_a_hanging_gateway_sells_nothing(embedded, upstream):
    upstream.balances["hal"] = 5
    upstream.fail(Fault.HANGS, "check", "spend")
    async with gateway(embedded | upstream.environment | IMPATIENT, Service.LEDGER_CLIENT) as running:
        hal = Customer(running, "hal")
        with pytest.raises(Unavailable):
            await hal.spend(5)
        assert (await hal.refund()).outcome == "never_charged"
    assert upstream.balances["hal"] == 5


async def test_a_spend_that_lands_after_the_timeout_is_counted_as_in_doubt_and_charged_once(embedded, upstream):
    upstream.balances["sloane"] = 10
    upstream.fail_next("spend", Fault.DELAYED)
    async with gateway(embedded | upstream.environment | IMPATIENT, Service.LEDGER_CLIENT) as running:
        sloane = Customer(running, "sloane")
        assert (await sloane.spend(5)).in_doubt
        await eventually(lambda: REGISTRY.get_sample_value("timepoint_credits_pending", {"state": "in_doubt"}) == 1)
        upstream.release()
        await eventually(lambda: upstream.balances["sloane"] == 5)
        assert await sloane.spend(5, "next") == Receipt(balance=0)


async def test_the_sweep_settles_only_what_the_balance_proves(embedded, upstream):
    settings = upstream.environment | IMPATIENT | {"TIMEPOINT_SETTLE_AFTER_SECONDS": "0"}
    async with gateway(embedded | settings, Service.LEDGER_CLIENT) as running:
        unclear, charged, spared = (Customer(running, name) for name in ("unclear", "charged", "spared"))
        for user, fault in ((unclear, Fault.REPLY_HELD), (charged, Fault.REPLY_LOST), (spared, Fault.REQUEST_LOST)):
            upstream.balances[user.id] = 20
            upstream.fail_next("spend", fault)
            spending = asyncio.create_task(user.spend(5))
            if user is unclear:
                await eventually(lambda: upstream.balances["unclear"] == 15)
                upstream.balances["unclear"] += 100
            assert (await spending).in_doubt

        async def both_are_settled():
            return not await charged.pending() and not await spared.pending()

        await eventually(both_are_settled)
        assert [await user.charges() for user in (unclear, charged, spared)] == [
            [(5, "in_doubt")],
            [(5, "charged")],
            [],
        ]


async def test_a_killed_worker_never_causes_a_second_charge_or_refund(split, upstream):
    """One kill catches three users: before the intent, after a spend was sent, and after a refund was."""
    environment = split | upstream.environment | {"TIMEPOINT_GATEWAY_TIMEOUT_SECONDS": "4"}
    async with Process(environment, "run", "ledger-client") as worker, Runtime.open(environment) as runtime:
        early, spender, refunded = (Customer(Gateway(runtime), name) for name in ("early", "spender", "refunded"))
        upstream.balances.update(early=20, spender=20, refunded=20)
        await refunded.spend(5)

        calls = []
        for route, call in (("spend", spender.spend(5)), ("grant", refunded.refund()), ("check", early.spend(5))):
            upstream.fail_next(route, Fault.REPLY_HELD)
            seen = upstream.received[route]
            calls.append(asyncio.create_task(call))
            await eventually(lambda route=route, seen=seen: upstream.received[route] > seen)
        await worker.kill()
        for call in calls:
            call.cancel()
        await worker.start()

        assert await early.spend(5) == Receipt(balance=15)
        assert await spender.spend(5) == Receipt(balance=None, in_doubt=True)
        assert (await refunded.refund()).outcome == "in_doubt"
        assert [upstream.balances[user.id] for user in (early, spender, refunded)] == [15, 15, 20]
        assert await spender.pending() == [("spend", "in_doubt", 5)]

        async def gauge_counts_both():
            return 'timepoint_credits_pending{state="in_doubt"} 2.0' in (await http.get("/metrics")).text

        async with httpx.AsyncClient(base_url=worker.url, trust_env=False) as http:
            await eventually(gauge_counts_both)
