"""Which web pages may call the edge, and which host names it answers to."""

import re
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from timepoint_api.errors import Refusal
from timepoint_edge.settings import EdgeSettings

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_LOOPBACK_ORIGIN = re.compile(rf"https?://({'|'.join(map(re.escape, _LOOPBACK_HOSTS))})(:\d+)?")
_PORT = re.compile(r":(\d+|\*)$")


class ForeignOrigin(Refusal):
    code = "origin_not_allowed"
    status = 403


class ForeignHost(Refusal):
    code = "host_not_allowed"
    status = 421


class Sites:
    """A browser names its origin on every POST, so that check stops DNS rebinding, and any Host may pass by default."""

    def __init__(self, settings: EdgeSettings, public_url: str) -> None:
        public = urlsplit(public_url)
        self._origins = {*settings.allowed_origins, f"{public.scheme}://{public.netloc}"}
        hosts = (*settings.allowed_hosts, *_LOOPBACK_HOSTS, public.netloc) if settings.allowed_hosts else ("*",)
        self._hosts = {_PORT.sub("", host) for host in hosts}

    def check_host(self, host: str) -> None:
        if "*" not in self._hosts and _PORT.sub("", host.lower()) not in self._hosts:
            raise ForeignHost("This server does not answer to that host name.", "Add it to TIMEPOINT_ALLOWED_HOSTS.")

    def check_origin(self, origin: str | None) -> None:
        if origin and not ({origin.lower(), "*"} & self._origins or _LOOPBACK_ORIGIN.fullmatch(origin)):
            raise ForeignOrigin("Pages of that origin may not call here.", "Add it to TIMEPOINT_ALLOWED_ORIGINS.")

    def with_cors(self, app: ASGIApp) -> ASGIApp:
        return CORSMiddleware(
            app,
            allow_origins=sorted(self._origins),
            allow_origin_regex=_LOOPBACK_ORIGIN.pattern,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Retry-After"],
        )
