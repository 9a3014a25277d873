"""The promises that both ledgers keep, at both sizes."""

import asyncio
from collections import Counter

import pytest

from tests.ledger.customer import Customer
from tests.support.gateway import key_of
from timepoint_api import ledger as api
from timepoint_api.caller import MACHINE_OWNER
from timepoint_api.errors import CredentialRequired, InvalidArguments, NotFound, Refusal
from timepoint_api.ledger import ChargeDeclined, CreditKeyReused, NotEnoughCredits


@pytest.fixture(scope="module", params=["built-in", "gateway"])
async def deployment(request, deploy, standin):
    settings = {
        "TIMEPOINT_SIGNUP_CREDITS": "0",
        "TIMEPOINT_GET_CREDITS": "https://shop.example",
        "RATE_LIMIT_FREE": "77",
    }
    return await deploy(settings | (standin.environment if request.param == "gateway" else {}))


async def until_final(call):
    while True:
        try:
            return await call()
        except api.CreditsBusy:
            continue
        except Refusal as refusal:
            return refusal


async def test_a_repeated_spend_is_charged_once_and_answered_alike(ada):
    await ada.grant(20)
    receipts = await asyncio.gather(*(ada.spend(5) for _ in range(5)))
    await ada.spend(1, "another")
    assert {*receipts, await ada.spend(5)} == {api.Receipt(balance=15)}
    assert await ada.balance() == 14


async def test_twenty_parallel_spends_of_the_whole_balance_give_one_receipt(ada):
    await ada.grant(5)
    answers = await asyncio.gather(*(until_final(lambda n=n: ada.spend(5, f"job-{n}")) for n in range(20)))
    assert Counter(map(type, answers)) == {api.Receipt: 1, NotEnoughCredits: 19}
    assert await ada.balance() == 0


async def test_too_few_credits_names_the_price_the_balance_and_the_shop(ada):
    await ada.grant(4)
    with pytest.raises(NotEnoughCredits) as refusal:
        await ada.spend(5)
    assert refusal.value.details == {
        "status_code": 402,
        "credits_required": 5,
        "credits_available": 4,
        "get_credits": "https://shop.example",
    }
    assert await ada.balance() == 4


async def test_a_late_duplicate_of_a_refused_spend_cannot_take_a_top_up(ada):
    with pytest.raises(NotEnoughCredits):
        await ada.spend(5)
    await ada.grant(5)
    with pytest.raises(NotEnoughCredits):
        await ada.spend(5)
    assert (await ada.refund()).outcome == "never_charged"
    assert await ada.balance() == 5


async def test_a_repeated_refund_is_paid_once_and_its_spend_stays_spent(ada):
    await ada.grant(10)
    receipt = await ada.spend(10)
    refunds = await asyncio.gather(*(ada.refund() for _ in range(5)))
    assert set(refunds) == {api.RefundReceipt(outcome="refunded", balance=10)}
    assert await ada.spend(10) == receipt
    assert await ada.balance() == 10


async def test_a_refund_that_arrives_first_voids_its_spend(ada):
    await ada.grant(5)
    assert (await ada.refund()).outcome == "never_charged"
    with pytest.raises(ChargeDeclined):
        await ada.spend(5)
    assert await ada.balance() == 5


async def test_spends_racing_their_refunds_cost_nothing(ada):
    await ada.grant(25)
    calls = [call for key in "abcde" for call in (lambda k=key: ada.spend(5, k), lambda k=key: ada.refund(k))]
    await asyncio.gather(*map(until_final, calls))
    assert await ada.balance() == 25


async def test_nobody_is_refunded_for_anothers_spend(ada, deployment):
    bob = Customer(deployment, f"not-{ada.id}")
    await ada.grant(5)
    await ada.spend(5)
    assert (await bob.refund()).outcome == "never_charged"
    assert (await ada.balance(), await bob.balance()) == (0, 0)


async def test_a_shop_may_repeat_an_order(ada):
    receipts = await asyncio.gather(*(ada.grant(50, ada.id) for _ in range(5)))
    assert set(receipts) == {api.GrantReceipt(status="granted", balance=50)}
    assert await ada.balance() == 50


async def test_a_key_cannot_be_reused_for_another_amount_or_user(ada, deployment):
    bob = Customer(deployment, f"not-{ada.id}")
    await ada.grant(50, ada.id)
    await ada.spend(5)
    for reuse in (ada.grant(60, ada.id), bob.grant(50, ada.id), ada.spend(10)):
        with pytest.raises(CreditKeyReused):
            await reuse
    assert (await ada.balance(), await bob.balance()) == (45, 0)


async def test_the_account_shows_tier_limits_balance_and_the_newest_charges(ada):
    await ada.grant(20)
    await ada.spend(5, "kept", "Ünïcode & <b>text</b>")
    await ada.spend(10, "failed", "x" * 5000)
    await ada.refund("failed")
    await until_final(lambda: ada.spend(99, "refused"))

    account = await ada.account()
    assert (account["tier"], account["balance"], account["metered"]) == ("free", 15, True)
    assert account["limits"] == {"calls_per_minute": 77, "writes_per_minute": 5}
    assert [(line["credits"], line["status"], line["description"]) for line in account["recent_charges"]] == [
        (10, "refunded", "x" * 200),
        (5, "charged", "Ünïcode & <b>text</b>"),
    ]
    assert [(line["credits"], line["status"]) for line in account["recent_grants"]] == [(20, "granted")]
    assert len((await ada.account(limit=1))["recent_charges"]) == 1


async def test_the_machines_owner_is_never_charged_and_is_told_so(deployment):
    owner = Customer(deployment, MACHINE_OWNER.user)
    assert await owner.spend(1000) == api.Receipt(balance=None)
    assert (await owner.refund()).outcome == "never_charged"
    account = await deployment.call("get_account", MACHINE_OWNER)
    assert (account["metered"], account["limits"], account["recent_charges"]) == (False, None, [])
    assert "never charged" in account["note"]
    with pytest.raises(InvalidArguments, match="never charged"):
        await owner.grant(5)


async def test_an_anonymous_caller_has_no_account(deployment):
    with pytest.raises(CredentialRequired):
        await deployment.call("get_account")


async def test_a_user_cannot_grant_themselves_credits(ada, deployment):
    grant = api.Grant(user_id=ada.id, credits=5, idempotency_key="mine")
    with pytest.raises(Refusal, match="internal"):
        await deployment.runtime.services.call(api.GRANT, grant, key_of(ada.id, "admin"))
    assert await ada.balance() == 0


async def test_only_a_pending_entry_can_be_settled(ada):
    await ada.grant(5)
    assert await ada.pending() == []
    with pytest.raises(NotFound):
        await ada.settle(applied=False, entry_id=1)
