"""What a user sees when the Gateway, which owns their credits, misbehaves."""

import pytest

from tests.generation.world import unique
from tests.standins import flash as recorded
from tests.standins.gateway import Fault
from tests.support.waiting import eventually


@pytest.fixture(scope="module", params=["embedded", "split"])
async def shared(request, make_world):
    async with make_world(request.param, ledger="gateway") as world:
        yield world


async def test_with_the_gateway_down_nothing_is_generated_and_the_same_key_works_later(world):
    ada, query = await world.user(credits=5), unique("A lamp")
    world.credits.fail(Fault.DOWN)

    error = await ada.starts(query, idempotency_key="k")

    assert error["error"] == "The credit service is not available right now. Nothing was charged."
    assert (error["retryable"], world.flash.submitted[query]) == (True, 0)
    world.recover()
    assert (await ada.starts(query, idempotency_key="k"))["balance"] == 0


async def test_with_the_gateway_hanging_nothing_is_generated(make_world):
    async with make_world("embedded", {"TIMEPOINT_GATEWAY_TIMEOUT_SECONDS": "0.2"}, ledger="gateway") as world:
        ada = await world.user(credits=0)
        world.credits.balances[ada.id] = 5
        world.credits.fail(Fault.HANGS)

        assert (await ada.generates())["code"] == "credits_unavailable"
        assert (world.flash.submitted, world.credits.balances[ada.id]) == ({}, 5)


@pytest.mark.parametrize("fault", [Fault.DOWN, Fault.REQUEST_LOST])
async def test_a_gateway_that_checks_balances_but_takes_no_spend_gives_nothing_away(world, fault):
    ada, query = await world.user(credits=5), unique("A lamp")
    world.credits.fail(fault, "spend")

    error = await ada.starts(query)

    assert (error["code"], world.flash.submitted[query]) == ("credits_unavailable", 0)
    assert await ada.account.pending() == [("spend", "in_doubt", 5)]
    await ada.account.settle(applied=False)
    assert await ada.balance() == 5


async def test_a_spend_that_lands_after_its_job_gave_up_is_given_back(world):
    ada = await world.user(credits=5)
    world.credits.fail_next("spend", Fault.ARRIVES_LATE)
    assert "unconfirmed" in (await ada.starts())["error"]

    world.recover()
    await eventually(lambda: world.credits.balances[ada.id] == 0)

    assert (await ada.starts())["status"] == "done"
    assert (await ada.balance(), len(await ada.moments()), await ada.account.pending()) == (0, 1, [])


async def test_a_lost_spend_is_listed_as_in_doubt_and_never_sent_again(world):
    ada = await world.user(credits=20)
    world.credits.fail_next("spend", Fault.REPLY_LOST)

    moment = await ada.starts()

    assert (moment["status"], moment["balance"]) == ("done", None)
    assert "did not confirm the charge" in moment["note"]
    assert await ada.account.pending() == [("spend", "in_doubt", 5)]
    assert world.credits.balances[ada.id] == 15


async def test_a_failed_job_whose_charge_is_in_doubt_is_refunded_only_once_that_is_settled(world):
    ada, query = await world.user(credits=20), unique("A lamp")
    world.flash.will_render(query, recorded.HOLLOW)
    world.credits.fail_next("spend", Fault.REPLY_LOST)

    error = await ada.starts(query)

    assert ("unconfirmed" in error["error"], error["credits_refunded"], await ada.balance()) == (True, 0, 15)
    await ada.account.settle(applied=True)
    assert await ada.balance() == 20


async def test_a_refund_that_the_gateway_cannot_take_pays_for_the_next_moment(world):
    ada, query = await world.user(credits=5), unique("A lamp")
    world.flash.will_render(query, recorded.HOLLOW)
    world.credits.has_grant_route = False

    assert "towards your next request" in (await ada.starts(query))["error"]
    assert (await ada.starts())["status"] == "done"
    assert await ada.balance() == 0
