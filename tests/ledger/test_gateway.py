"""What becomes of the money when the Gateway misbehaves."""

import asyncio

import pytest

from tests.standins.gateway import Fault
from tests.support.waiting import eventually
from timepoint_api.errors import NotFound, Refusal, Unavailable
from timepoint_api.ledger import ChargeDeclined, CreditsInDoubt, NotEnoughCredits, Receipt

IN_DOUBT = Receipt(balance=None, in_doubt=True)


@pytest.fixture(scope="module")
async def deployment(deploy, standin):
    return await deploy(standin.environment)


@pytest.fixture
def ada(ada, upstream):
    upstream.balances[ada.id] = 20
    return ada


async def spend_is_lost(ada, upstream, fault=Fault.REPLY_LOST, amount=5, key="job"):
    upstream.fail_next("spend", fault)
    if fault is Fault.REQUEST_LOST:
        with pytest.raises(Unavailable):
            await ada.spend(amount, key)
    else:
        assert await ada.spend(amount, key) == IN_DOUBT


async def is_owed(ada, upstream, amount):
    upstream.has_grant_route = False
    await ada.spend(amount, "failed")
    assert (await ada.refund("failed")).outcome == "owed"


@pytest.mark.parametrize(
    ("route", "fault"),
    [("check", Fault.DOWN), ("check", Fault.GARBLED), ("check", Fault.REPLY_LOST), ("spend", Fault.THROTTLED)],
)
async def test_a_spend_that_plainly_failed_can_be_tried_again(ada, upstream, route, fault):
    upstream.fail(fault, route)
    with pytest.raises(Unavailable):
        await ada.spend(5)
    upstream.recover()
    assert await ada.spend(5) == Receipt(balance=15)
    assert await ada.pending() == []


async def test_with_the_gateway_gone_nothing_is_sold_and_the_account_says_why(ada, upstream):
    await upstream.stop()
    try:
        with pytest.raises(Unavailable):
            await ada.spend(5)
        account = await ada.account()
    finally:
        await upstream.start()
    assert (account["balance"], account["tier"]) == (None, "free")
    assert "not available" in account["note"]


@pytest.mark.parametrize(("route", "fault"), [("spend", Fault.DECLINES), ("check", Fault.NOT_FOUND)])
async def test_a_declined_charge_or_an_unknown_user_is_no_receipt(ada, upstream, route, fault):
    upstream.fail_next(route, fault)
    for _ in range(2):
        with pytest.raises(ChargeDeclined):
            await ada.spend(5)
    assert await ada.balance() == 20


async def test_credits_spent_elsewhere_after_the_check_are_too_few(ada, upstream, monkeypatch):
    monkeypatch.setattr(upstream, "guards_balance", True)
    upstream.fail_next("spend", Fault.DELAYED)
    before = upstream.received["spend"]
    spending = asyncio.create_task(ada.spend(5))
    await eventually(lambda: upstream.received["spend"] > before)
    upstream.balances[ada.id] = 2
    upstream.release()
    with pytest.raises(NotEnoughCredits, match="has 2"):
        await spending


@pytest.mark.parametrize("fault", [Fault.REPLY_LOST, Fault.ERROR_AFTER_APPLYING, Fault.GARBLED])
async def test_a_lost_spend_is_listed_and_never_sent_again(ada, upstream, fault):
    await spend_is_lost(ada, upstream, fault)
    assert await ada.spend(5) == IN_DOUBT
    assert upstream.balances[ada.id] == 15
    assert await ada.pending() == [("spend", "in_doubt", 5)]
    assert await ada.charges() == [(5, "in_doubt")]


async def test_the_expected_balance_ends_the_doubt_at_the_next_spend(ada, upstream):
    await spend_is_lost(ada, upstream)
    assert await ada.spend(5, "next") == Receipt(balance=10)
    assert await ada.charges() == [(5, "charged"), (5, "charged")]


@pytest.mark.parametrize("balance", [20, 14, 115], ids=["may still arrive", "spent elsewhere", "topped up"])
async def test_any_other_balance_keeps_spending_on_hold_until_the_operator_settles(ada, upstream, balance):
    await spend_is_lost(ada, upstream, Fault.REQUEST_LOST)
    upstream.balances[ada.id] = balance
    with pytest.raises(CreditsInDoubt) as refusal:
        await ada.spend(5, "next")
    assert refusal.value.retryable
    await ada.settle(applied=False)
    assert await ada.spend(5, "next") == Receipt(balance=balance - 5)
    with pytest.raises(Unavailable):
        await ada.spend(5)
    assert upstream.balances[ada.id] == balance - 5


async def test_a_lost_spend_buys_nothing_until_it_shows_in_the_balance(ada, upstream):
    upstream.fail_next("spend", Fault.ARRIVES_LATE)
    for _ in range(2):
        with pytest.raises(Unavailable):
            await ada.spend(5)
    assert await ada.pending() == [("spend", "in_doubt", 5)]
    upstream.release()
    await eventually(lambda: upstream.balances[ada.id] == 15)
    assert await ada.spend(5) == IN_DOUBT
    assert await ada.spend(5, "next") == Receipt(balance=10)


@pytest.mark.parametrize(("fault", "applied", "owed"), [(Fault.REPLY_LOST, True, 5), (Fault.REQUEST_LOST, False, 0)])
async def test_the_refund_of_a_doubtful_spend_waits_for_the_truth(ada, upstream, fault, applied, owed):
    await spend_is_lost(ada, upstream, fault)
    assert (await ada.refund()).outcome == "in_doubt"
    assert (await ada.settle(applied=applied)).owed == owed
    assert (upstream.balances[ada.id], await ada.balance()) == (20 - owed, 20)


async def test_an_entry_is_settled_only_once(ada, upstream):
    await spend_is_lost(ada, upstream)
    [entry] = await ada.pending_entries()
    await ada.settle(applied=True)
    with pytest.raises(NotFound):
        await ada.settle(applied=False, entry_id=entry.id)


@pytest.mark.parametrize(
    ("route", "fault"), [("grant", Fault.NOT_FOUND), ("grant", Fault.DECLINES), ("check", Fault.DOWN)]
)
async def test_a_refund_that_was_not_taken_is_owed(ada, upstream, route, fault):
    await ada.spend(5)
    upstream.fail_next(route, fault)
    assert (await ada.refund()).outcome == (await ada.refund()).outcome == "owed"
    assert await ada.pending() == [("refund", "owed", 5)]
    account = await ada.account()
    assert (upstream.balances[ada.id], account["balance"], account["owed"]) == (15, 20, 5)


async def test_what_is_owed_counts_towards_the_next_prices(ada, upstream):
    await is_owed(ada, upstream, 10)
    assert await ada.spend(1, "chat") == Receipt(balance=19)
    assert (upstream.balances[ada.id], await ada.pending()) == (10, [("refund", "owed", 9)])
    with pytest.raises(NotEnoughCredits, match="has 19"):
        await ada.spend(20, "too dear")
    assert await ada.spend(19, "all the rest") == Receipt(balance=0)
    assert (upstream.balances[ada.id], await ada.pending()) == (0, [])


async def test_owed_credits_come_back_when_the_spend_that_used_them_fails(ada, upstream):
    await is_owed(ada, upstream, 5)
    await spend_is_lost(ada, upstream, Fault.REQUEST_LOST, amount=10)
    await ada.refund()
    await ada.settle(applied=False)
    assert (await ada.pending(), await ada.balance()) == ([("refund", "owed", 5)], 20)


async def test_a_debt_that_the_operator_paid_is_not_paid_again(ada, upstream):
    await is_owed(ada, upstream, 5)
    with pytest.raises(Refusal, match="is owed"):
        await ada.settle(applied=False)
    upstream.balances[ada.id] += 5
    await ada.settle(applied=True)
    assert await ada.spend(5) == Receipt(balance=15)


@pytest.mark.parametrize(("fault", "applied"), [(Fault.REPLY_LOST, True), (Fault.REQUEST_LOST, False)])
async def test_a_lost_refund_is_in_doubt_and_is_paid_exactly_once(ada, upstream, fault, applied):
    await ada.spend(5)
    upstream.fail_next("grant", fault)
    assert (await ada.refund()).outcome == (await ada.refund()).outcome == "in_doubt"
    assert await ada.pending() == [("refund", "in_doubt", 5)]
    await ada.settle(applied=applied)
    assert await ada.balance() == 20


async def test_a_refund_during_a_doubt_is_owed_so_that_the_balance_stays_evidence(ada, upstream):
    await ada.spend(5, "earlier")
    await spend_is_lost(ada, upstream)
    assert (await ada.refund("earlier")).outcome == "owed"
    assert await ada.spend(10, "next") == Receipt(balance=5)


async def test_a_pack_that_the_gateway_cannot_take_can_still_be_spent(ada, upstream):
    upstream.has_grant_route = False
    receipt = await ada.grant(30)
    assert (receipt.status, receipt.balance) == ("owed", 50)
    assert await ada.spend(50) == Receipt(balance=0)
