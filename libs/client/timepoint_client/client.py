"""The client. It needs no secret of the gateway's: only NATS, and an API key if it is not to be anonymous."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
import nats
from nats.aio.client import Client as Connection
from nats.errors import ConnectionClosedError, NoRespondersError

from timepoint_api import wire
from timepoint_api.errors import BadCredential, Refusal, TimedOut, Unavailable
from timepoint_api.scheduling.routing import destination
from timepoint_api.tools import AnyTool, In, Out, Tool
from timepoint_client.tokens import BusTokens

_USUAL_WAIT_SECONDS = 45


class TimepointClient:
    def __init__(self, connection: Connection, tokens: BusTokens | None = None) -> None:
        self._connection = connection
        self._tokens = tokens

    @classmethod
    @asynccontextmanager
    async def connect(
        cls,
        nats_url: str,
        *,
        api_key: str | None = None,
        edge_url: str | None = None,
        inbox_prefix: str | None = None,
        **nats_options: Any,
    ) -> AsyncIterator["TimepointClient"]:
        """A NATS user hears its replies under `_INBOX_<user>`, unless `inbox_prefix` says otherwise."""
        servers = [server.strip() for server in nats_url.split(",")]
        if inbox_prefix is None:
            url = urlsplit(servers[0])
            user = nats_options.get("user") or (url.password and url.username)
            inbox_prefix = f"_INBOX_{user}" if user else "_INBOX"
        async with AsyncExitStack() as stack:
            tokens = None
            if api_key is not None:
                if edge_url is None:
                    raise ValueError("An api_key needs an edge_url, where it is traded for a token.")
                tokens = BusTokens(await stack.enter_async_context(httpx.AsyncClient(base_url=edge_url)), api_key)
            connection = await nats.connect(servers, inbox_prefix=inbox_prefix, **nats_options)
            stack.push_async_callback(connection.close)
            yield cls(connection, tokens)

    async def call(self, tool: Tool[In, Out], arguments: In, *, timeout: float | None = None) -> Out:
        """The tool's result. Every failure is a Refusal, whose `retryable` says whether to try again."""
        sent = arguments.model_dump(mode="json", exclude_unset=True)
        body = json.dumps(sent, ensure_ascii=False).encode()
        wire.check_request_size(body)
        if timeout is None:
            timeout = tool.deadline + (_USUAL_WAIT_SECONDS if tool.waits else 0)
        return tool.returns.model_validate_json(await self._send(destination(tool, sent), body, timeout))

    async def _send(self, tool: AnyTool, body: bytes, timeout: float) -> bytes:
        if self._tokens is None:
            return await self._request(tool, body, timeout, None)
        token = await self._tokens.current()
        try:
            return await self._request(tool, body, timeout, token)
        except BadCredential:
            # The gateway's secret has changed. The worker did nothing, so even a write can be sent again.
            self._tokens.discard(token)
            return await self._request(tool, body, timeout, await self._tokens.current())

    async def _request(self, tool: AnyTool, body: bytes, timeout: float, token: str | None) -> bytes:
        if not self._connection.is_connected:
            raise Unavailable("NATS")
        headers = {wire.DEADLINE: f"{time.time() + timeout:.3f}"}
        if token:
            headers[wire.AUTHORIZATION] = f"Bearer {token}"
        try:
            reply = await self._connection.request(tool.subject, body, timeout, headers=headers)
        except NoRespondersError:
            raise Unavailable(f"The {tool.service} service") from None
        except (TimeoutError, ConnectionClosedError):
            raise TimedOut(tool.name) from None
        if status := (reply.headers or {}).get(wire.ERROR_STATUS):
            raise Refusal.from_wire(json.loads(reply.data), int(status))
        return reply.data
