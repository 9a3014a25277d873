import asyncio
from collections import Counter

import pytest
from prometheus_client import REGISTRY
from redis.asyncio import Redis as RedisClient

from tests.edge.echo import echoing_edge, status_of
from tests.edge.test_keys import made_up_key
from tests.support.edge import running_edge
from tests.support.gateway import person
from tests.support.servers import Redis
from tests.support.waiting import eventually
from timepoint_api import ledger
from timepoint_api.tools import Service
from timepoint_cli import workers
from timepoint_edge.access.client import Client
from timepoint_edge.access.credentials import Credentials
from timepoint_edge.limits import shared_buckets, tiers
from timepoint_edge.limits.buckets import LocalBuckets
from timepoint_edge.limits.shared_buckets import SharedBuckets

# So low that no token comes back while a test runs.
FEW = {"RATE_LIMIT_ANONYMOUS": "2", "RATE_LIMIT_FREE": "3"}


@pytest.fixture
def patient(monkeypatch):
    """A busy test machine must not pass for a frozen Redis."""
    monkeypatch.setattr(shared_buckets, "TIMEOUT_SECONDS", 30)
    monkeypatch.setattr(shared_buckets, "PROBE_SECONDS", 30)


@pytest.fixture(params=["local", "shared"])
async def buckets(request, patient):
    if request.param == "local":
        yield LocalBuckets()
    else:
        async with SharedBuckets.connect(request.getfixturevalue("redis").url) as shared:
            yield shared


async def statuses(edge, times, key=None, **more):
    return [await status_of(edge, key, **more) for _ in range(times)]


async def test_a_bucket_gives_its_allowance_once_however_many_ask_at_once(buckets):
    waits = await asyncio.gather(*(buckets.take({"a": 3}) for _ in range(200)))

    assert waits[:3] == [0, 0, 0]
    assert all(0 < wait <= 20 for wait in waits[3:])


async def test_a_refusal_takes_from_no_bucket_and_a_larger_allowance_applies_at_once(buckets):
    granted = [not await buckets.take({"calls": 2, "writes": 1}) for _ in range(3)]

    assert granted == [True, False, False]
    assert [not await buckets.take({"calls": 2}) for _ in range(2)] == [True, False]
    assert not await buckets.take({"calls": 3})


async def test_an_empty_bucket_refills(buckets):
    await buckets.take({"a": 120}, 120)

    async def has_a_token():
        return not await buckets.take({"a": 120})

    await eventually(has_a_token, seconds=30)


async def test_a_refusal_says_how_long_to_wait_and_listing_uses_no_calls(embedded):
    async with echoing_edge(embedded | FEW) as edge:
        assert {(await edge.rpc("tools/list")).status_code for _ in range(3)} == {200}
        assert await statuses(edge, 2) == [200, 200]

        refused = await edge.rpc("tools/call", {"name": "graph_stats"})
        resource = await edge.rpc("resources/read", {"uri": "timepoint://moments/1914"})

    assert (refused.status_code, resource.status_code, refused.json()["id"]) == (429, 429, 1)
    assert 0 < int(refused.headers["retry-after"]) <= 30
    assert f"Try again in {refused.headers['retry-after']} s" in refused.json()["error"]["message"]


async def test_a_users_keys_share_one_limit_that_is_nobody_elses(embedded):
    async with echoing_edge(embedded | FEW) as edge:
        first, second, others = [await edge.new_key(user) for user in ("ada", "ada", "bob")]

        assert await statuses(edge, 2, first) + await statuses(edge, 2, second) == [200, 200, 200, 429]
        assert [await status_of(edge, others), await status_of(edge)] == [200, 200]


async def test_writes_stop_at_the_tiers_limit_or_the_keys_own_while_reads_go_on(embedded):
    async with echoing_edge(embedded | {"RATE_LIMIT_WRITE_FREE": "2"}) as edge:
        for key, allowed in ((await edge.new_key("ada"), 2), (await edge.new_key("bob", write_rate_limit=1), 1)):
            writes = await statuses(edge, 3, key, tool="publish_moment", path="/x")

            assert writes == [200] * allowed + [429] * (3 - allowed)
            assert await status_of(edge, key) == 200


async def test_a_read_back_is_no_write_and_a_confirmation_is_one_however_it_is_spelt(embedded, monkeypatch):
    async def signed_in(*_):
        return Client(person("ada"))

    async def revoke(confirm):
        params = {"name": "revoke_invite_link", "arguments": {"inviteId": "abcdefgh", "confirm": confirm}}
        return (await edge.rpc("tools/call", params, path="/mcp/time")).status_code

    monkeypatch.setattr(Credentials, "identify", signed_in)
    async with echoing_edge(embedded | {"RATE_LIMIT_WRITE_FREE": "1"}) as edge:
        assert [await revoke(confirm) for confirm in (None, True, None, False, "false")] == [200] * 5
        assert [await revoke(confirm) for confirm in (True, "true", 1)] == [429] * 3


async def test_limits_follow_the_tier_and_keep_it_when_the_ledger_goes_away(embedded, monkeypatch):
    monkeypatch.setattr(tiers, "FRESH_SECONDS", 0)
    async with running_edge(embedded | FEW) as edge:
        key = await edge.new_key("ada")
        await workers.migrate(edge.runtime, [Service.LEDGER_CLIENT])
        async with workers.running(edge.runtime, [Service.LEDGER_CLIENT]):
            assert await statuses(edge, 4, key) == [200, 200, 200, 429]
            await edge.runtime.services.call(ledger.SET_TIER, ledger.SET_TIER.takes(user_id="ada", tier="studio"))
            status = (await edge.http.get("/account/status", headers={"X-API-Key": key})).json()

        assert status["tier"] == "studio"
        assert status["balance"] > 0
        assert await statuses(edge, 10, key) == [200] * 10


async def test_two_edges_together_allow_thirty_anonymous_calls(split, redis, patient):
    environment = split | {"REDIS_URL": redis.url}
    async with echoing_edge(environment) as first, running_edge(environment) as second:
        clock = asyncio.get_running_loop().time
        began = clock()
        counts = Counter(await asyncio.gather(*(status_of(edge) for edge in (first, second) * 30)))
        refilled = int((clock() - began) / 2)

    assert counts.keys() == {200, 429}
    assert 30 <= counts[200] <= 30 + refilled


async def test_a_redis_password_is_used(patient):
    with Redis("--requirepass", "p@ss") as redis:
        url = redis.url.replace("//", "//:p%40ss@")
        async with SharedBuckets.connect(url) as first, SharedBuckets.connect(url) as second:
            assert [not await each.take({"a": 1}) for each in (first, second)] == [True, False]


async def test_a_connection_that_redis_closed_while_idle_is_no_outage(patient, redis):
    async with SharedBuckets.connect(redis.url) as first, SharedBuckets.connect(redis.url) as second:
        assert not await first.take({"closed while idle": 1})
        async with RedisClient.from_url(redis.url) as operator:
            assert await operator.client_kill_filter(_type="normal", skipme=True) >= 2
        assert await second.take({"closed while idle": 1})


@pytest.mark.parametrize(("fail", "mend"), [("stop", "start"), ("freeze", "thaw")])
async def test_without_redis_each_replica_counts_for_itself_until_it_is_back(embedded, redis, fail, mend):
    def is_down():
        return REGISTRY.get_sample_value("timepoint_edge_redis_down")

    async with echoing_edge(embedded | FEW | {"REDIS_URL": redis.url}) as edge:
        assert await status_of(edge) == 200
        getattr(redis, fail)()
        try:
            assert await statuses(edge, 2) == [200, 429]
            assert is_down()
        finally:
            getattr(redis, mend)()
        await eventually(lambda: not is_down())


async def test_forwarded_addresses_count_only_from_a_trusted_proxy(embedded):
    async def from_each(edge, *addresses):
        return [await status_of(edge, headers={"X-Forwarded-For": address}) for address in addresses]

    async with echoing_edge(embedded | FEW) as edge:
        assert await from_each(edge, "192.0.2.1", "192.0.2.2", "192.0.2.3") == [200, 200, 429]
    async with echoing_edge(embedded | FEW | {"TIMEPOINT_TRUSTED_PROXIES": "127.0.0.1, 10.0.0.0/8"}) as edge:
        assert await from_each(edge, "192.0.2.1", "192.0.2.2", "192.0.2.3") == [200, 200, 200]
        assert await from_each(edge, "192.0.2.1, 10.0.0.7", "198.51.100.9, 192.0.2.1") == [200, 429]
        assert await from_each(edge, "2001:db8::1", "2001:db8::2", "2001:db8::3") == [200, 200, 429]


async def test_guessing_is_cut_off_while_keys_in_use_go_on(embedded):
    async with echoing_edge(embedded) as edge:
        key = await edge.new_key()
        assert await status_of(edge, key) == 200

        guesses = [await status_of(edge, made_up_key(number)) for number in range(30)]
        admin = [(await edge.http.get("/admin/keys", headers={"X-Admin-Key": str(n)})).status_code for n in range(30)]

        assert (guesses[:20], admin[:20]) == ([401] * 20, [403] * 20)
        assert 429 in guesses
        assert 429 in admin
        assert await status_of(edge, key) == 200


async def test_a_client_that_repeats_an_old_key_locks_out_no_neighbour(embedded):
    async with echoing_edge(embedded) as edge:
        assert 429 in await statuses(edge, 30, made_up_key(1))
        assert await status_of(edge, await edge.new_key()) == 200


async def test_an_operator_can_turn_anonymous_callers_away(embedded):
    async with echoing_edge(embedded | {"TIMEPOINT_REQUIRE_AUTH": "true"}) as edge:
        assert [await status_of(edge), (await edge.rpc("tools/list")).status_code] == [401, 401]
        assert await status_of(edge, await edge.new_key()) == 200
        assert (await edge.http.get("/health")).json()["auth"]["required"]
