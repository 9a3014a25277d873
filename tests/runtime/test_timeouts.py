"""A coarse timeout behaves as asyncio's own does."""

import asyncio
import contextlib
import math

import pytest

from timepoint_runtime.timeouts import CoarseTimeout


async def wait_for_ever(seconds):
    with CoarseTimeout(seconds):
        await asyncio.Event().wait()


@pytest.mark.parametrize("seconds", [-5, 0, 0.07])
async def test_every_wait_that_is_too_long_ends_in_a_timeout_and_none_early(seconds):
    loop = asyncio.get_running_loop()
    began = loop.time()
    outcomes = await asyncio.gather(*(wait_for_ever(seconds) for _ in range(3)), return_exceptions=True)

    assert [*map(type, outcomes)] == [TimeoutError] * 3
    assert loop.time() - began >= seconds - 0.002


async def test_a_timeout_that_was_left_cancels_nothing_later():
    with CoarseTimeout(0):
        pass
    with pytest.raises(TimeoutError):
        await wait_for_ever(0.1)
    assert asyncio.current_task().cancelling() == 0


async def test_an_outer_timeout_is_not_taken_for_the_inner_one():
    async def nested():
        with CoarseTimeout(0), contextlib.suppress(TimeoutError):
            await wait_for_ever(60)

    with pytest.raises(TimeoutError):
        await nested()


@pytest.mark.parametrize("seconds", [60, math.inf])
async def test_a_cancellation_stays_one(seconds):
    waiting = asyncio.create_task(wait_for_ever(seconds))
    await asyncio.sleep(0)
    waiting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await waiting
