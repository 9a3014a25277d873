"""Headers that never end are refused before they reach the edge."""

import asyncio

import pytest
from starlette.responses import PlainTextResponse

from tests.support.http import served
from timepoint_cli import connections

BEGINNING = b"GET / HTTP/1.1\r\nHost: test\r\n"


@pytest.fixture
async def connection():
    async with served(PlainTextResponse("hello"), http=connections.BoundedHeaders) as url:
        reader, writer = await asyncio.open_connection(*url.removeprefix("http://").split(":"))
        yield reader, writer
        writer.close()


@pytest.mark.parametrize("unfinished", [BEGINNING, b"\r\n"])
async def test_a_slow_sender_gets_408_even_after_a_good_request(connection, monkeypatch, unfinished):
    reader, writer = connection
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.01)
    writer.write(BEGINNING + b"\r\n")
    assert (await reader.readuntil(b"hello")).startswith(b"HTTP/1.1 200")
    writer.write(unfinished)
    assert (await reader.read()).startswith(b"HTTP/1.1 408")


async def test_endless_headers_get_431(connection):
    reader, writer = connection
    reply = asyncio.ensure_future(reader.readline())
    writer.write(BEGINNING)
    while not reply.done():
        writer.write(b"X-More: " + b"a" * 1000 + b"\r\n")
        await asyncio.wait([reply], timeout=0.005)
    assert reply.result().startswith(b"HTTP/1.1 431")
