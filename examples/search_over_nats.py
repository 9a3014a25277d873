"""Search history from another service, with no MCP in between. It needs a gateway on the same NATS.

NATS_URL=nats://127.0.0.1:4222 python examples/search_over_nats.py "What happened in Rome in 44 BC?"
"""

import asyncio
import os
import sys

from timepoint_api.history import SEARCH_MOMENTS
from timepoint_client import TimepointClient


async def main(question: str) -> None:
    async with TimepointClient.connect(os.environ["NATS_URL"]) as timepoint:
        found = await timepoint.call(SEARCH_MOMENTS, SEARCH_MOMENTS.takes(query=question, limit=3))
    for moment in found.items:
        print(f"{moment.date}: {moment.name}")


if len(sys.argv) < 2 or "NATS_URL" not in os.environ:
    sys.exit(__doc__)
asyncio.run(main(" ".join(sys.argv[1:])))
