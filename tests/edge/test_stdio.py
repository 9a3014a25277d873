"""A desktop host starts the server, and parses every line that it writes."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from tests.support.edge import MODERN, request_for, running_edge
from tests.support.processes import TIMEPOINT, isolated, timepoint
from tests.support.waiting import eventually
from timepoint_edge.repository import KeyRepository

SERVE = ["serve", "--transport", "stdio", "--toolsets", "time"]
EVERY_TOOLSET = ["--toolsets", "time,all"]


@asynccontextmanager
async def host_of(environment, *flags):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    server = await asyncio.create_subprocess_exec(
        *TIMEPOINT, *SERVE, *flags, env=isolated(environment), limit=2**20, **pipes
    )

    async def ask(method, params=None):
        server.stdin.write(json.dumps(request_for(method, params, MODERN)[0]).encode() + b"\n")
        return json.loads(await server.stdout.readline())

    try:
        yield ask
    finally:
        server.stdin.close()
        stray_output, _ = await server.communicate()
    assert (server.returncode, stray_output) == (0, b"")


async def test_the_machines_owner_has_no_limit(embedded):
    call = {"name": "get_current_time", "arguments": {"city": "Tokyo"}}
    async with host_of(embedded | {"RATE_LIMIT_FREE": "1", "RATE_LIMIT_ANONYMOUS": "1"}) as ask:
        answers = [await ask("tools/call", call) for _ in range(3)]

    assert [answer["result"]["structuredContent"]["timezone"]["iana"] for answer in answers] == ["Asia/Tokyo"] * 3


@pytest.mark.parametrize("with_a_key", [False, True])
async def test_flags_choose_the_tools_and_leave_out_output_schemas(embedded, with_a_key):
    if with_a_key:
        async with running_edge(embedded) as edge:
            embedded = embedded | {"TIMEPOINT_API_KEY": await edge.new_key()}
    flags = ("--toolsets", "time,account", "--tools", "convert_time,get_account", "--schemas", "input")
    async with host_of(embedded, *flags) as ask:
        listed = (await ask("tools/list"))["result"]["tools"]
        stray = await ask("tools/call", {"name": "get_findtime_help"})

    assert {tool["name"]: "outputSchema" in tool for tool in listed} == {"get_account": False, "convert_time": False}
    assert stray["error"]["data"] == {"code": "unknown_tool"}


async def test_an_unknown_tool_stops_the_start_with_the_known_ones(embedded):
    served = await timepoint(embedded, *SERVE, "--tools", "get_moment")

    assert (served.returncode, served.stdout) == (1, "")
    assert "'get_moment' is served here. Choose from answer_time_question, " in served.stderr.splitlines()[-1]


async def test_a_clock_server_loads_no_web_or_database_library(embedded):
    served = await timepoint(embedded | {"PYTHONPROFILEIMPORTTIME": "1"}, *SERVE)

    imported = {line.rpartition("|")[2].strip() for line in served.stderr.splitlines()}
    assert "timepoint_edge.protocol.server" in imported
    assert not imported & {"fastapi", "redis", "sqlalchemy"}


@pytest.mark.slow
async def test_the_first_call_waits_for_its_worker_and_no_library_is_loaded_for_an_absent_backend(embedded):
    async with host_of(embedded, *EVERY_TOOLSET) as ask:
        stats = await ask("tools/call", {"name": "graph_stats", "arguments": {}})
    served = await timepoint(embedded | {"PYTHONPROFILEIMPORTTIME": "1"}, *SERVE, *EVERY_TOOLSET)

    imported = [line.rpartition("|")[2].strip() for line in served.stderr.splitlines()]
    assert stats["result"]["structuredContent"]["total_moments"] == 0
    assert imported.index("mcp") < imported.index("sqlalchemy")
    assert not {"aiohttp", "alembic", "fastapi", "holidays", "icalendar", "jinja2", "redis"} & set(imported)


@pytest.mark.slow
async def test_a_bad_setting_of_a_later_worker_ends_the_server_though_nothing_calls_it(embedded):
    environment, pipe = isolated(embedded | {"TIMEPOINT_STARTER_GRAPH": "perhaps"}), asyncio.subprocess.PIPE
    command = [*TIMEPOINT, *SERVE, *EVERY_TOOLSET]
    server = await asyncio.create_subprocess_exec(*command, env=environment, stdin=pipe, stderr=pipe)

    said = (await server.stderr.read()).decode()

    assert await server.wait() == 1
    assert said.splitlines()[-1].startswith("timepoint: TIMEPOINT_STARTER_GRAPH")


async def test_a_key_keeps_its_scopes_and_limits_and_can_be_revoked(embedded):
    async with running_edge(embedded) as edge:
        key = await edge.new_key("ada", "time:read")
        async with host_of(embedded | {"TIMEPOINT_API_KEY": key, "RATE_LIMIT_FREE": "1"}) as ask:
            listed = [tool["name"] for tool in (await ask("tools/list"))["result"]["tools"]]
            first, second = [await ask("tools/call", {"name": "get_findtime_help"}) for _ in range(2)]
            await KeyRepository(edge.runtime.database).revoke(key)

            async def is_refused():
                return (await ask("tools/list")).get("error", {}).get("code") == -32001

            await eventually(is_refused)

    assert "convert_time" in listed
    assert "find_meeting_time" not in listed
    assert (first["result"]["isError"], second["error"]["data"]["code"]) == (False, "rate_limited")


async def test_a_bad_key_stops_the_start_with_one_line(embedded):
    served = await timepoint(embedded | {"TIMEPOINT_API_KEY": "tp_mcp_wrong"}, *SERVE)

    assert (served.returncode, served.stdout) == (1, "")
    assert served.stderr.splitlines()[-1] == "timepoint: TIMEPOINT_API_KEY: The API key is unknown, expired or revoked."
