import asyncio
import hashlib
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest
from sqlalchemy import event, select

from tests.edge.echo import echoing_edge, status_of
from tests.support.commands import command
from tests.support.edge import AS_ADMIN, running_edge
from tests.support.processes import timepoint
from tests.support.waiting import eventually
from timepoint_api.errors import Unavailable
from timepoint_edge.access import client
from timepoint_edge.tables import api_keys, usage_logs

OLD_TABLES = """
CREATE TABLE mcp_api_keys (
    id UUID PRIMARY KEY DEFAULT gen_random_uuid(), key_hash TEXT NOT NULL UNIQUE, key_prefix TEXT NOT NULL,
    user_id TEXT NOT NULL, name TEXT NOT NULL, scopes TEXT[] DEFAULT '{read}', created_at TIMESTAMPTZ DEFAULT now(),
    last_used_at TIMESTAMPTZ, expires_at TIMESTAMPTZ, revoked_at TIMESTAMPTZ, rate_limit INT DEFAULT 60
);
CREATE TABLE mcp_usage_logs (
    id BIGSERIAL PRIMARY KEY, timestamp TIMESTAMPTZ DEFAULT now(), user_id TEXT, api_key_id UUID,
    tool_name TEXT NOT NULL, credits_spent INT DEFAULT 0, latency_ms INT, status TEXT, error_message TEXT,
    client_info TEXT
);
INSERT INTO mcp_usage_logs (tool_name, timestamp) VALUES ('ancient', now() - interval '400 days');
"""


def made_up_key(number):
    return f"tp_mcp_{number:064x}"


async def rows_of(edge, query):
    async with edge.runtime.database.read() as connection:
        return (await connection.execute(query)).all()


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def test_a_new_key_works_in_either_header_and_only_its_hash_is_stored(edge):
    response = await edge.http.post("/admin/create-key", headers=AS_ADMIN, content='{"user_id": "grace"}')
    made, secret = response.json(), response.json()["api_key"]

    assert response.status_code == 201
    assert (made["key_prefix"], made["name"], made["scopes"]) == (secret[:12], "default", ["read", "generate"])
    assert (len(secret), secret[:7]) == (71, "tp_mcp_")
    for header in ({"X-API-Key": secret}, {"Authorization": f"bearer {secret}"}):
        status = (await edge.http.get("/account/status", headers=header)).json()
        assert (status["user_id"], status["tier"], status["balance"]) == ("grace", "free", None)
    stored = str(await rows_of(edge, select(api_keys)))
    assert hashlib.sha256(secret.encode()).hexdigest() in stored
    assert secret not in stored


@pytest.mark.parametrize(
    "header",
    [{"X-API-Key": made_up_key(1)}, {"X-API-Key": ""}, {"Authorization": "Bearer"}, {"Authorization": "Basic eDp5"}],
)
async def test_a_bad_credential_is_refused_and_never_taken_for_anonymous(edge, header):
    refused = await edge.rpc("tools/list", headers=header)
    status = await edge.http.get("/account/status", headers=header)

    assert (refused.status_code, status.status_code, status.json()["authenticated"]) == (401, 401, False)
    assert 'error="invalid_token"' in refused.headers["www-authenticate"]


async def test_a_key_that_was_never_filled_in_is_called_empty(edge):
    refused = await edge.rpc("tools/list", headers={"X-API-Key": ""})

    assert "The API key is empty" in refused.json()["error"]["message"]


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, "{", 401),
        ({"X-Admin-Key": "wrong"}, "{", 403),
        (AS_ADMIN, "{", 400),
        (AS_ADMIN, "{}", 400),
        (AS_ADMIN, '{"user_id": "a\\u0000"}', 400),
        (AS_ADMIN, '{"user_id": "owner:local"}', 400),
        (AS_ADMIN, '{"user_id": "oidc:someone"}', 400),
        (AS_ADMIN, '{"user_id": "a", "scopes": ["booking:host"]}', 400),
        (AS_ADMIN, '{"user_id": "a", "expires_at": "2001-01-01T00:00:00Z"}', 400),
    ],
)
async def test_making_a_key_checks_the_admin_first_and_then_the_request(edge, headers, body, status):
    response = await edge.http.post("/admin/create-key", headers=headers, content=body)

    assert response.status_code == status
    assert response.json()["error"]


async def test_with_no_admin_key_set_nobody_is_an_admin(embedded):
    async with running_edge(embedded | {"TIMEPOINT_ADMIN_KEY": ""}) as edge:
        for offered in ("", "None"):
            assert (await edge.http.get("/admin/keys", headers={"X-Admin-Key": offered})).status_code == 401


async def test_a_key_stops_at_its_expiry_even_while_it_is_remembered(edge, monkeypatch):
    key = await edge.new_key(expires_at=datetime.now(UTC) + timedelta(minutes=1))
    assert await status_of(edge, key) == 200
    assert (await edge.http.post("/token/bus", headers={"X-API-Key": key})).json()["expires_in"] <= 60

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(minutes=2)

    monkeypatch.setattr(client, "datetime", Later)
    assert await status_of(edge, key) == 401


async def test_a_revoked_key_stops_on_every_replica_within_five_seconds(environment):
    async with echoing_edge(environment) as first, echoing_edge(environment) as second:
        key, other = await first.new_key("ada"), await first.new_key("ada")
        assert [await status_of(edge, key) for edge in (first, second)] == [200, 200]
        listed = (await first.http.get("/admin/keys?user_id=ada", headers=AS_ADMIN)).json()["keys"]

        await first.http.delete(f"/admin/keys/{listed[0]['key_id']}", headers=AS_ADMIN)

        async def both_refuse():
            return {(await edge.rpc("ping", key=key)).status_code for edge in (first, second)} <= {401, 429}

        await eventually(both_refuse, seconds=5)
        assert await status_of(second, other) == 200


async def test_a_repeated_call_asks_the_database_nothing(edge):
    key = await edge.new_key("repeater")
    lookups = []

    def note(connection, cursor, statement, *_):
        if "key_hash =" in statement:
            lookups.append(statement)

    event.listen(edge.runtime.database.engine.sync_engine, "before_cursor_execute", note)
    for _ in range(2):
        assert set(await asyncio.gather(*(status_of(edge, key) for _ in range(5)))) == {200}
    event.remove(edge.runtime.database.engine.sync_engine, "before_cursor_execute", note)

    assert len(lookups) == 1


@pytest.mark.parametrize("later_column", ["", "ALTER TABLE mcp_api_keys ADD write_rate_limit INT DEFAULT 0"])
async def test_the_database_of_timepoints_own_server_is_adopted(embedded, postgres, later_column):
    url = await postgres.new_database()
    past = datetime.now(UTC) - timedelta(days=1)
    rows = [
        ("ada", ["read", "generate", "made-up"], None, None),
        ("revoked", ["read"], past, None),
        ("expired", ["read"], None, past),
        ("owner:local", ["read"], None, None),
    ]
    async with connected(url) as old:
        await old.execute(OLD_TABLES + later_column)
        for number, row in enumerate(rows):
            await old.execute(
                "INSERT INTO mcp_api_keys (key_hash, key_prefix, name, user_id, scopes, revoked_at, expires_at)"
                " VALUES ($1, 'tp_mcp_00000', 'old', $2, $3, $4, $5)",
                hashlib.sha256(made_up_key(number).encode()).hexdigest(),
                *row,
            )

    async with echoing_edge(embedded | {"DATABASE_URL": url}) as edge:
        assert [await status_of(edge, made_up_key(number)) for number in range(4)] == [200, 401, 401, 401]
        assert (await edge.call("publish_moment", made_up_key(0), path="/x"))["user"] == "ada"
        assert await status_of(edge, await edge.new_key("new")) == 200
        assert (await edge.http.delete("/admin/keys/tp_mcp_00000", headers=AS_ADMIN)).status_code == 400

        async def has_logged():
            logged = {row.tool_name for row in await rows_of(edge, select(usage_logs))}
            used = await rows_of(edge, select(api_keys).where(api_keys.c.last_used_at.is_not(None)))
            return logged == {"ancient", "graph_stats", "publish_moment"} and len(used) == 2

        await eventually(has_logged)


async def test_our_old_usage_rows_are_pruned_and_adopted_ones_are_kept(embedded, postgres):
    environment = embedded | {"DATABASE_URL": await postgres.new_database()}
    async with connected(environment["DATABASE_URL"]) as database:
        await database.execute(OLD_TABLES)
        async with echoing_edge(environment) as edge:
            await edge.call("graph_stats")
            await edge.call("random_moment")
        await database.execute("UPDATE mcp_usage_logs SET timestamp = '2020-01-01' WHERE tool_name = 'graph_stats'")

        async def has_pruned():
            left = await database.fetch("SELECT tool_name FROM mcp_usage_logs ORDER BY id")
            return [row["tool_name"] for row in left] == ["ancient", "random_moment"]

        async with running_edge(environment):
            await eventually(has_pruned)


async def test_every_call_is_in_the_usage_log_by_the_time_the_edge_stops(environment):
    async with echoing_edge(environment) as edge:
        await edge.call("get_current_time", await edge.new_key("ada"), city="Oslo", _endUserId="end-user-7")
        await edge.call("get_moment", path="missing")
        await edge.call("generate_moment", await edge.new_key("bob"), query="paid")

    async with running_edge(environment) as edge:
        rows = await rows_of(edge, select(usage_logs).order_by(usage_logs.c.id))

    assert [(row.user_id, row.tool_name, row.status, row.error_message, row.credits_spent) for row in rows] == [
        ("ada", "get_current_time", "success", None, 0),
        (None, "get_moment", "error", "not_found", 0),
        ("bob", "generate_moment", "success", None, 5),
    ]
    assert "end-user-7" not in str(rows)


async def test_usage_rows_outlive_a_write_that_is_cut_off(embedded):
    outages = [Unavailable("The database")]

    def fail_once(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO mcp_usage_logs") and outages:
            raise outages.pop()

    async with echoing_edge(embedded) as edge:
        event.listen(edge.runtime.database.engine.sync_engine, "before_cursor_execute", fail_once)
        await edge.call("graph_stats")

        assert len(await eventually(lambda: rows_of(edge, select(usage_logs)))) == 1
        assert not outages


async def test_an_operator_makes_lists_and_revokes_keys_from_the_command_line(embedded):
    made = await timepoint(embedded, "keys", "create", "[red]ada", "--scopes", "read, admin", "--expires-in-days", "3")
    key = made.stdout.strip()
    async with echoing_edge(embedded) as edge:
        status = (await edge.http.get("/account/status", headers={"X-API-Key": key})).json()

    revoked = await command(embedded, "keys", "revoke", key[:12])
    listed = await command(embedded, "keys", "list")

    assert (status["user_id"], status["scopes"], revoked.returncode) == ("[red]ada", ["read", "admin"], 0)
    assert listed.stdout.splitlines()[1].split()[:2] == [key[:12], "[red]ada"]
    assert "revoked" in listed.stdout
