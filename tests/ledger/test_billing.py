import pytest

from tests.ledger.customer import Customer
from tests.standins.gateway import Fault
from tests.support.gateway import gateway
from timepoint_api.errors import Refusal
from timepoint_api.tools import Service


@pytest.fixture(scope="module")
async def deployment(deploy, standin):
    return await deploy(standin.billing_environment | {"TIMEPOINT_BILLING_CACHE_SECONDS": "0"})


@pytest.mark.parametrize(
    ("subscription", "tier"),
    [
        (("Creator", "ACTIVE"), "creator"),
        (("creator", "past_due"), "free"),
        (("platinum", "active"), "free"),
        ((None, None), "free"),
    ],
)
async def test_only_an_active_subscription_to_a_known_tier_counts(ada, upstream, subscription, tier):
    upstream.subscriptions[ada.id] = ("studio", "active")
    assert await ada.tier() == "studio"
    upstream.subscriptions[ada.id] = subscription
    assert await ada.tier() == tier


@pytest.mark.parametrize("fault", [Fault.DOWN, Fault.GARBLED, Fault.REQUEST_LOST])
async def test_with_billing_down_a_user_keeps_the_last_known_tier(ada, upstream, fault):
    upstream.subscriptions[ada.id] = ("creator", "active")
    await ada.tier()
    upstream.fail(fault, "billing")
    assert await ada.tier() == "creator"


async def test_the_tier_outlasts_a_restart_while_billing_hangs_and_is_then_cached(embedded, upstream):
    upstream.subscriptions["ada"] = ("studio", "active")
    environment = embedded | upstream.environment
    async with gateway(environment, Service.LEDGER_CLIENT) as first:
        await Customer(first, "ada").tier()
    upstream.fail(Fault.HANGS, "billing")
    asked = upstream.received["billing"]
    async with gateway(environment, Service.LEDGER_CLIENT) as second:
        assert [await Customer(second, "ada").tier() for _ in range(3)] == ["studio"] * 3
    assert upstream.received["billing"] == asked + 1


async def test_billings_tier_earns_the_built_in_ledgers_monthly_credits(ada, upstream):
    upstream.subscriptions[ada.id] = ("explorer", "active")
    assert await ada.balance() == 105


async def test_the_operator_is_sent_to_billing_to_change_a_tier(ada):
    with pytest.raises(Refusal, match="Billing owns tiers"):
        await ada.set_tier("studio")


async def test_any_user_id_stays_one_header(deployment, upstream):
    upstream.subscriptions["oidc:zo%C3%AB%0D%0AX:%201"] = ("creator", "active")
    assert await Customer(deployment, "oidc:zoë\r\nX: 1").tier() == "creator"
