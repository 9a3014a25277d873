"""When can these places meet? Over stdio, so it starts a server of its own.

python examples/plan_a_meeting.py "New York" Berlin Mumbai

The planner's link opens while `make run` is going.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

SERVER = StdioServerParameters(
    command=sys.executable,
    args=["-m", "timepoint_cli", "serve", "--transport", "stdio", "--toolsets", "time"],
    env=dict(os.environ),
)


async def main(places: list[str]) -> None:
    async with Client(SERVER) as timepoint:
        result = await timepoint.call_tool("find_meeting_time", {"locations": places})
    answer = json.loads(result.content[0].text)
    if result.is_error:
        sys.exit(answer["error"])
    if answer["resolved"]:
        print(answer["shareText"], answer["plannerUrl"], sep="\n")
    else:
        print(answer["summary"])  # Which Springfield?


if len(sys.argv) < 3:
    sys.exit(__doc__)
asyncio.run(main(sys.argv[1:]))
