"""What remembering keys and remembering tokens share. Neither waits long for the database."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from timepoint_api.errors import Unavailable

REMEMBER_SECONDS = 300
LOOKUP_SECONDS = 3.0
REVOCATION_POLL_SECONDS = 1.0
# Far longer than a key is remembered, to allow for clocks that disagree.
REVOCATION_WINDOW = timedelta(hours=1)


async def ends_in_time(lookup: asyncio.Task[Any]) -> bool:
    """A late one is left running, as other requests may share it."""
    if not lookup.done():
        await asyncio.wait([lookup], timeout=LOOKUP_SECONDS)
    return lookup.done()


async def revoked_lately(revoked_since: Callable[[datetime], Awaitable[list[str]]]) -> list[str]:
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):  # A connection that has gone silent must not end the polling.
            return await revoked_since(datetime.now(UTC) - REVOCATION_WINDOW)
    except TimeoutError:
        raise Unavailable("The database") from None
