"""Exchanges recorded from the open Clockchain 0.2.0, in order on one database. Their content is invented."""

import json
from pathlib import Path

RECORDINGS = {
    int(file.name[:2]): json.loads(file.read_text(encoding="utf-8"))
    for file in sorted((Path(__file__).parent / "recorded").glob("*.json"))
}


async def replay(client, number):
    recorded = RECORDINGS[number]
    return await client.request(
        recorded["method"],
        recorded["path"],
        params=recorded["query"],
        headers=recorded["request_headers"],
        json=recorded["body"],
    )
