"""One HTTP request and its reply, in plain ASGI."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from timepoint_api.errors import TooLarge
from timepoint_api.wire import MAX_REQUEST_BYTES
from timepoint_edge.refusals import TooSlow
from timepoint_runtime.timeouts import CoarseTimeout

BODY_SECONDS = 10.0


@dataclass(slots=True)
class Exchange:
    scope: Scope
    receive: Receive
    send: Send
    headers: dict[str, str]
    body: bytes = b""

    @classmethod
    def of(cls, scope: Scope, receive: Receive, send: Send) -> "Exchange":
        """Of a repeated header the first counts, as it does in Starlette."""
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])}
        return cls(scope, receive, send, headers)

    async def read_body(self) -> None:
        if int(self.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            raise _too_large()
        body = bytearray()
        try:
            with CoarseTimeout(BODY_SECONDS):
                while (message := await self.receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > MAX_REQUEST_BYTES:
                        raise _too_large()
                    if not message.get("more_body"):
                        self.body = bytes(body)
                        return
        except TimeoutError:
            raise TooSlow(f"The body did not arrive within {BODY_SECONDS:.0f} s.", "Send it again.") from None
        raise ClientDisconnect

    async def pass_to(self, app: ASGIApp) -> None:
        """Let another app answer. It reads the body as if nobody had."""
        unread: list[Message] = [{"type": "http.request", "body": self.body}]

        async def replay() -> Message:
            return unread.pop() if unread else await self.receive()

        await app(self.scope, replay, self.send)

    async def reply(self, status: int, json: bytes, headers: Mapping[str, str] | None = None) -> None:
        raw = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(json))]
        if headers:
            raw += [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        await self.send({"type": "http.response.start", "status": status, "headers": raw})
        await self.send({"type": "http.response.body", "body": json})


def address_of(scope: Scope) -> str:
    """What an anonymous caller is counted by."""
    host: str = scope["client"][0] if scope.get("client") else "unknown"
    return _subscriber_of(host) if ":" in host else host


@lru_cache(maxsize=4096)
def _subscriber_of(host: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = IPv6Address(host)
    except ValueError:
        return "unknown"
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _too_large() -> TooLarge:
    return TooLarge(f"The request exceeds {MAX_REQUEST_BYTES // 1024} KiB.", "Send less.")
