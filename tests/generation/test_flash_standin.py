"""The stand-in answers as the real Flash was recorded to."""

import httpx
import pytest

from tests.standins.flash import SERVICE_KEY, FlashStandIn, recording

QUERY = "first lighting of the Gull Point lamp"
VARYING = {"id", "session_id", "slug", "share_url", "created_at", "latency_ms", "generation_time_ms"}
SET_ON_THE_SYNC_ROUTE = {"text_model_used"}


@pytest.fixture(scope="module")
async def flash():
    async with FlashStandIn().running() as flash:
        yield flash


@pytest.fixture(scope="module")
async def http(flash):
    async with httpx.AsyncClient(base_url=flash.url) as http:
        yield http


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("09-get-private-403", "private"),
        ("10-chat-private-403", "private"),
        ("12-sync-short-query-422", "absent"),
        ("13-no-key-403", "absent"),
        ("14-async-start", "absent"),
        ("15-async-poll-processing", "processing"),
        ("16-async-poll-completed-full", "public"),
        ("17-get-404", "absent"),
        ("22-chat-new-session", "public"),
        ("24-chat-unknown-session-200", "public"),
        ("26-chat-unknown-character-404", "public"),
    ],
)
async def test_it_answers_as_recorded(flash, http, name, state):
    exchange = recording(name)
    path = exchange["path"].removesuffix("/sync")
    flash.unfinished = {QUERY} if state == "processing" else set()
    if state != "absent":
        body = {"query": QUERY, "visibility": "private" if state == "private" else "public"}
        started = await http.post("/api/v1/timepoints/generate", json=body, headers={"X-Service-Key": SERVICE_KEY})
        path = path.replace(path.split("/")[4], started.json()["id"])
    response = await http.request(
        exchange["method"],
        path,
        params=exchange["query"],
        json=exchange["body"],
        headers=exchange["request_headers"],
    )

    def comparable(answer):
        return answer | dict.fromkeys(answer.keys() & (VARYING | SET_ON_THE_SYNC_ROUTE))

    assert response.status_code == exchange["status"]
    assert comparable(response.json()) == comparable(exchange["response"])
