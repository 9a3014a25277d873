import json
from datetime import date

import httpx

from tests.clockchain.recordings import RECORDINGS, replay
from tests.standins.clockchain import REAL_LIMITS, WRITER_TOKEN, Clockchain
from tests.support.http import served

RANDOM = 33


def comparable(path, body):
    """Without what we never read and cannot reproduce: two private hashes, and the order of a join."""
    if isinstance(body, dict) and "edges" in body and "path" in body:
        return body | {"edges": comparable("/neighbors/", body["edges"]), "tdf_hash": "", "graph_state_hash": ""}
    if isinstance(body, list) and "/neighbors/" in path:
        return sorted(body, key=lambda row: json.dumps(row | {"weight": float(row["weight"])}, sort_keys=True))
    return body


async def set_the_stage(clockchain, client, number):
    """What happened between two recordings."""
    match number:
        case 53:
            clockchain.graph.add("/0/december/25/1200/none/none/none/no-year", year=None)
        case 56:
            clockchain.graph.put(RECORDINGS[56]["response"]["path"], RECORDINGS[56]["response"] | {"month": "october"})
        case 57:
            clockchain.calls.clear()
            assert {(await replay(client, 57)).status_code for _ in range(60)} == {200}
        case 58:
            clockchain.writer_token = WRITER_TOKEN
        case 60:
            clockchain.calls.clear()
            assert {(await replay(client, 60)).status_code for _ in range(30)} == {200}


async def test_the_stand_in_answers_as_the_real_clockchain_did():
    clockchain = Clockchain(limits=REAL_LIMITS)
    clockchain.today = date(2026, 12, 25)

    async with served(clockchain) as url, httpx.AsyncClient(base_url=url) as client:
        for number, recorded in RECORDINGS.items():
            await set_the_stage(clockchain, client, number)
            answer = await replay(client, number)

            assert answer.status_code == recorded["status"], number
            assert answer.headers["content-type"] == recorded["response_headers"]["content-type"], number
            body = answer.json() if "json" in answer.headers["content-type"] else answer.text
            if number == RANDOM:
                assert body.keys() == recorded["response"].keys()
            else:
                assert comparable(recorded["path"], body) == comparable(recorded["path"], recorded["response"]), number
