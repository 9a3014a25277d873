"""The lean client against a server that sends exactly the bytes that a test gives it."""

import asyncio
import gzip
import ssl
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field

import aiohttp
import pytest
import trustme
from aiohttp.client_proto import ResponseHandler

from tests.support.waiting import eventually
from timepoint_runtime import lean_client
from timepoint_runtime.lean_client import LeanClient

OK = b"HTTP/1.1 200 OK\r\n"
HELLO = OK + b"Content-Length: 5\r\n\r\nhello"
HANG_UP, SILENCE, DRIP = "hang up", "silence", "drip"


@dataclass
class Server:
    """It answers each request with the next of `replies`: bytes, or a list of bytes and then what to do."""

    replies: list
    requests: list = field(default_factory=list)
    connections: int = 0
    writers: list = field(default_factory=list)
    port: int = 0

    async def converse(self, reader, writer):
        self.connections += 1
        self.writers.append(writer)
        while first := await reader.read(1):
            head = first + await reader.readuntil(b"\r\n\r\n")
            length = head.lower().partition(b"content-length: ")[2].partition(b"\r")[0]
            self.requests.append((head + await reader.readexactly(int(length or 0))).decode())
            reply = self.replies.pop(0)
            sent, then = reply if isinstance(reply, list) else (reply, SILENCE)
            writer.write(sent)
            while then == DRIP and not (reader.at_eof() or writer.is_closing()):
                writer.write(b"x")
                await asyncio.sleep(0.01)
            if then == HANG_UP:
                break
        writer.close()


@asynccontextmanager
async def talking(*replies, root="http://127.0.0.1:{}/api/", timeout=30, tls=None):
    server = Server([*replies])
    async with await asyncio.start_server(server.converse, "127.0.0.1", 0, ssl=tls) as listening:
        server.port = listening.sockets[0].getsockname()[1]
        async with aclosing(LeanClient(root.format(server.port), {"X-Key": "k"}, timeout=timeout)) as client:
            yield client, server


async def test_requests_share_a_connection_and_none_carries_the_headers_of_another():
    async with talking(HELLO, HELLO) as (client, server):
        await client.request("POST", "moments", headers={"Authorization": "Bearer t"}, json={"name": "Zoë"})
        response = await client.request("GET", "a%2Fb/%2E%2E?q=x%20y")

    written, read = server.requests
    assert (response.body, response.headers["content-length"], response.url.query["q"]) == (b"hello", "5", "x y")
    assert written.startswith(f"POST /api/moments HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n")
    assert {"X-Key: k", "Authorization: Bearer t", "Content-Type: application/json"} <= {*written.split("\r\n")}
    assert written.endswith('\r\n\r\n{"name": "Zo\\u00eb"}')
    assert read.startswith("GET /api/a%2Fb/%2E%2E?q=x%20y HTTP/1.1\r\n")
    assert ("X-Key: k" in read, "Authorization" in read, "Content-" in read) == (True, False, False)
    assert server.connections == 1


async def test_a_password_in_the_address_is_sent_as_basic_authentication():
    async with talking(HELLO, root="http://ada:secret@127.0.0.1:{}") as (client, server):
        await client.request("GET", "/one")
    assert server.requests[0].startswith("GET /one ")
    assert "Authorization: Basic YWRhOnNlY3JldA==" in server.requests[0]


LARGE = b"hello" * 400_000
PACKED = gzip.compress(LARGE)


@pytest.mark.parametrize(
    ("reply", "status", "body"),
    [
        (OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", 200, b"hello"),
        (OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(PACKED), PACKED), 200, LARGE),
        (OK + b"Content-Length: %d\r\n\r\n%b" % (len(LARGE), LARGE), 200, LARGE),
        ([b"HTTP/1.0 200 OK\r\n\r\nhello", HANG_UP], 200, b"hello"),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" + HELLO, 200, b"hello"),
        (b"HTTP/1.1 204 No Content\r\n\r\n", 204, b""),
        (b"HTTP/1.1 302 Found\r\nLocation: /api/other\r\nContent-Length: 0\r\n\r\n", 302, b""),
    ],
    ids=["chunked", "gzip", "large", "until closed", "after hints", "empty", "redirect"],
)
async def test_every_form_of_response_is_read_whole_and_leaves_nothing_for_the_next(reply, status, body):
    async with talking(reply, HELLO) as (client, _):
        first, second = await client.request("GET", "one"), await client.request("GET", "two")
    assert (first.status, first.body, second.body) == (status, body, b"hello")


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        ([HELLO[:-2], HANG_UP], aiohttp.ClientError),
        (b"this is not HTTP\r\n\r\n", aiohttp.ClientError),
        (OK + b"Content-Encoding: gzip\r\nContent-Length: 5\r\n\r\nhello", aiohttp.ClientError),
        (b"", TimeoutError),
        (HELLO[:-2], TimeoutError),
        ([OK + b"Content-Length: 99999\r\n\r\n", DRIP], TimeoutError),
    ],
    ids=["cut short", "not HTTP", "not gzip", "silent", "stalled", "dripped"],
)
async def test_a_broken_response_is_a_failure_and_its_connection_is_not_used_again(reply, failure):
    async with talking(reply, HELLO, timeout=0.5 if failure is TimeoutError else 30) as (client, server):
        with pytest.raises(failure):
            await client.request("GET", "one")
        assert (await client.request("GET", "two")).body == b"hello"
    assert server.connections == 2


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_what_a_server_says_on_an_idle_connection_is_not_taken_for_the_next_answer(method, monkeypatch):
    arrived, receive = [], ResponseHandler.data_received
    monkeypatch.setattr(ResponseHandler, "data_received", lambda *got: receive(*got) or arrived.append(got[1]))
    async with talking(HELLO, HELLO) as (client, server):
        await client.request("GET", "one")
        server.writers[0].write(b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
        await eventually(lambda: b"408" in b"".join(arrived))
        assert (await client.request(method, "two")).body == b"hello"
    assert (server.connections, len(server.requests)) == (2, 2)


async def test_a_request_that_is_given_up_takes_its_connection_with_it():
    async with talking(b"", HELLO) as (client, server):
        abandoned = asyncio.create_task(client.request("GET", "one"))
        await eventually(lambda: server.requests)
        abandoned.cancel()
        await asyncio.wait([abandoned])
        assert (await client.request("GET", "two")).body == b"hello"
    assert server.connections == 2


async def test_when_the_server_hangs_up_a_read_is_sent_once_more_and_a_write_never():
    async with talking([b"", HANG_UP], HELLO, *[[b"", HANG_UP]] * 3) as (client, server):
        assert (await client.request("GET", "one")).body == b"hello"
        for method in ("POST", "GET"):
            with pytest.raises(aiohttp.ClientError):
                await client.request(method, "two")
    assert [request.split()[0] for request in server.requests] == ["GET", "GET", "POST", "GET", "GET"]


@pytest.mark.parametrize(("target", "value"), [("one\r\nX-Other: 1", "plain"), ("one", "two\r\nX-Other: 1")])
async def test_a_line_break_cannot_add_a_header(target, value):
    async with talking(HELLO) as (client, server):
        with pytest.raises(ValueError, match=r"(?i)header"):
            await client.request("GET", target, headers={"X-User": value})
    assert server.requests == []


async def test_only_a_trusted_certificate_is_accepted(monkeypatch):
    authority = trustme.CA()
    theirs, ours = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert("127.0.0.1").configure_cert(theirs)
    monkeypatch.setattr(lean_client, "tls_context", lambda: ours)
    async with talking(HELLO, root="https://127.0.0.1:{}/", tls=theirs) as (client, _):
        with pytest.raises(aiohttp.ClientConnectorCertificateError):
            await client.request("GET", "one")
        authority.configure_trust(ours)
        assert (await client.request("GET", "one")).body == b"hello"
