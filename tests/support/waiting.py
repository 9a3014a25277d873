"""Wait for a condition, never for a length of time."""

import asyncio
import inspect
import time


def wait_until(condition, what, seconds=60):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


async def eventually(condition, seconds=60):
    """The first true result of a plain or async function."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if inspect.isawaitable(result) else result):
                return result
            await asyncio.sleep(0.02)
