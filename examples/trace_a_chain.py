"""How did one event lead to another? Over HTTP, with `make run` going.

python examples/trace_a_chain.py "Sarajevo assassination" "Treaty of Versailles"
"""

import asyncio
import json
import os
import sys
from itertools import zip_longest

from httpx2 import ConnectError
from mcp import Client

URL = os.environ.get("TIMEPOINT_PUBLIC_URL", "http://127.0.0.1:8000")


async def main(start: str, goal: str) -> None:
    async with Client(f"{URL}/mcp") as timepoint:
        result = await timepoint.call_tool("find_path", {"from_path": start, "to_path": goal, "direction": "future"})
    if result.is_error:
        sys.exit(json.loads(result.content[0].text)["error"])
    chain = result.structured_content
    if not chain["found"]:
        sys.exit("The graph knows no chain from one to the other.")
    for moment, link in zip_longest(chain["nodes"], chain["edges"]):
        print(f"{moment['date']}: {moment['name']}")
        if link:
            print(f"  {link['description']}")


if len(sys.argv) != 3:
    sys.exit(__doc__)
try:
    asyncio.run(main(*sys.argv[1:]))
except* ConnectError:
    sys.exit(f"Nothing answers at {URL}. Start the server with `make run`.")
