"""Every credit is in the balance, or paid for a moment that was delivered: at both sizes, on both ledgers."""

import asyncio

import pytest

from tests.generation.world import all_of, unique
from tests.standins import flash as recorded
from tests.support.waiting import eventually


async def test_twenty_generations_on_five_credits_deliver_exactly_one(any_world):
    ada = await any_world.user(credits=5)

    jobs = await all_of(ada.starts() for _ in range(20))
    outcomes = [await ada.outcome_of(job) for job in jobs]

    assert sorted(each.get("code", "done") for each in outcomes) == ["done", *["not_enough_credits"] * 19]
    assert (await ada.balance(), len(await ada.moments())) == (0, 1)


@pytest.mark.parametrize("operation", ["spend", "save_draft", "publish_moment"])
async def test_a_lost_reply_ends_in_one_charge_and_one_moment(any_world, operation):
    ada = await any_world.user(credits=20)
    any_world.mishaps.reply_lost.add((operation, ada.id))

    assert (await ada.generates(visibility="public"))["status"] == "done"

    await eventually(lambda: not any_world.mishaps.reply_lost)
    assert (await ada.balance(), len(await ada.moments())) == (15, 1)


async def test_a_refund_whose_reply_is_lost_is_paid_once(any_world):
    ada, query = await any_world.user(credits=20), unique("A lamp")
    any_world.flash.will_render(query, recorded.HOLLOW)
    any_world.mishaps.reply_lost.add(("refund", ada.id))

    assert (await ada.generates(query))["credits_refunded"] == 5
    assert (await ada.balance(), await ada.moments(), any_world.mishaps.reply_lost) == (20, [], set())


async def test_a_rendered_moment_waits_out_the_graph_and_is_never_refunded(any_world):
    ada = await any_world.user(credits=5)
    any_world.mishaps.down.add(("save_draft", ada.id))
    job = await ada.starts()
    await eventually(lambda: any_world.mishaps.reached)

    any_world.recover()

    assert (await ada.outcome_of(job))["status"] == "done"
    assert (await ada.balance(), len(await ada.moments())) == (0, 1)


async def test_a_retry_with_the_same_key_is_free_and_other_arguments_are_refused(any_world):
    ada, bob, query = await any_world.user(credits=20), await any_world.user(), unique("A lamp")

    jobs = await all_of(ada.starts(query, idempotency_key="k") for _ in range(4))
    first, *retries = [await ada.outcome_of(job) for job in jobs]
    retries.append(await ada.generates(query, preset="balanced", idempotency_key="k"))

    assert retries == [first] * 4
    assert (await ada.generates(query, preset="hd", idempotency_key="k"))["code"] == "idempotency_key_reused"
    assert (await ada.balance(), any_world.flash.submitted[query]) == (15, 1)
    assert (await bob.generates(query, idempotency_key="k"))["job_id"] != first["job_id"]


async def test_a_key_that_was_refused_works_once_the_user_has_credits(any_world):
    ada, query = await any_world.user(credits=1), unique("A lamp")
    assert (await ada.generates(query, idempotency_key="k"))["code"] == "not_enough_credits"

    await ada.account.grant(9)

    assert await ada.generates(query, idempotency_key="k") == await ada.generates(query, idempotency_key="k")
    assert (await ada.balance(), len(await ada.moments())) == (5, 1)


async def test_repeating_a_running_request_joins_it_and_a_finished_one_is_made_anew(any_world):
    ada, query = await any_world.user(credits=20), unique("A lamp")
    any_world.flash.unfinished.add(query)

    jobs = await asyncio.gather(ada.starts(query), ada.starts(f" {query} "), ada.starts(query, idempotency_key="late"))
    any_world.recover()
    moment = await ada.outcome_of(jobs[0])

    assert {job["job_id"] for job in jobs} == {moment["job_id"]}
    assert (await ada.generates(query, idempotency_key="late"), await ada.balance()) == (moment, 15)
    assert (await ada.generates(query))["path"] != moment["path"]


async def test_jobs_are_listed_newest_first_and_only_for_their_owner(any_world):
    ada, bob = await any_world.user(credits=5), await any_world.user()
    done, refused = await ada.generates("The first lamp"), await ada.generates("The second lamp")

    jobs = (await ada.call("get_generation"))["jobs"]

    assert [(job["job_id"], job["status"], job["path"], job["credits_spent"]) for job in jobs] == [
        (refused["job_id"], "failed", None, 0),
        (done["job_id"], "done", done["path"], 5),
    ]
    assert (await ada.call("get_generation", limit=1))["has_more"]
    assert await bob.call("get_generation") == {"jobs": [], "has_more": False}
    assert (await bob.call("get_generation", job_id=done["job_id"]))["code"] == "not_found"
