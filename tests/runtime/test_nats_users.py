"""What the NATS users of deploy/nats/nats.conf may do."""

import json

import nats
import pytest

from tests.runtime.test_calls import ECHO, INTERNAL_ECHO, PAID_ECHO, Question, serving
from tests.support.gateway import SIGNING_SECRET, key_of
from tests.support.shipped import make_secrets, shipped_nats
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    secrets = make_secrets(tmp_path_factory.mktemp("secrets") / ".env")
    with shipped_nats(secrets) as server:
        passwords = {"timepoint": secrets["NATS_PASSWORD"], "client": secrets["NATS_CLIENT_PASSWORD"]}
        yield {user: server.url.replace("//", f"//{user}:{password}@") for user, password in passwords.items()}


@pytest.fixture
async def services(urls):
    async with serving({"NATS_URL": urls["timepoint"], "MCP_SIGNING_SECRET": SIGNING_SECRET}) as services:
        yield services


@pytest.fixture
def violations():
    return []


@pytest.fixture
async def client(urls, violations):
    async def note(error):
        violations.append(str(error))

    async with await nats.connect(urls["client"], inbox_prefix="_INBOX_client", error_cb=note) as connection:
        yield connection


async def test_an_internal_client_calls_tools_and_discovers_workers(services, client):
    reply = await client.request(ECHO.subject, b'{"text": "hello"}', timeout=30)
    assert json.loads(reply.data)["question"]["text"] == "hello"
    assert json.loads((await client.request("$SRV.PING.time", timeout=30)).data)["name"] == "time"


@pytest.mark.parametrize("subject", [">", "timepoint.v1.>", PAID_ECHO.subject, "_INBOX.>", "_INBOX_other.>", "*.*.*"])
async def test_it_cannot_read_the_calls_of_others_or_their_replies(services, client, violations, subject):
    overheard = await client.subscribe(subject)
    await eventually(lambda: violations)
    await services.call(PAID_ECHO, Question(), key_of("ada"))
    await client.flush()
    assert "permissions violation for subscription" in violations[0]
    assert overheard.pending_msgs == 0


@pytest.mark.parametrize("subject", [INTERNAL_ECHO.subject, "timepoint.internal.jobs.wake", "$JS.API.STREAM.LIST"])
async def test_it_cannot_reach_internal_subjects_itself_or_through_a_workers_reply(
    services, client, violations, subject
):
    ours = services.bus.connection
    arrived = await ours.subscribe(subject)
    await ours.flush()

    await client.publish(subject, b"{}")
    await client.publish(ECHO.subject, b"{}", reply=subject)
    await client.publish("$SRV.PING.time", reply=subject)
    await client.request(ECHO.subject, b"{}", timeout=30)
    await ours.flush()

    assert "permissions violation for publish" in violations[0]
    assert arrived.pending_msgs == 0
