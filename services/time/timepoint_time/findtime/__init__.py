"""Proxy mode: the same tools, answered by findtime's Time API."""

from typing import Literal


class TimeApiDown(Exception):
    def __init__(self, reason: Literal["timeout", "network_error", "server_error"]) -> None:
        super().__init__(reason)
        self.reason = reason
