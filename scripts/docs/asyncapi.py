"""The bus's public subjects, as an AsyncAPI document."""

from typing import Any

import yaml

from timepoint_api import __version__, wire
from timepoint_api.catalog import CATALOG
from timepoint_api.tools import AnyTool

_REQUEST_HEADERS = {
    wire.AUTHORIZATION: "`Bearer` and a token from POST /token/bus. Without it the caller is anonymous.",
    wire.DEADLINE: "When the caller stops waiting, in Unix seconds.",
    wire.END_USER: "The time tools' _endUserId, percent-encoded. On the bus it is this header, not an argument.",
    "traceparent": "The W3C trace to continue.",
}
_REFUSAL_HEADERS = {wire.ERROR: "The error's code.", wire.ERROR_STATUS: "An HTTP status."}
_REFUSAL_TYPES = {"error": "string", "code": "string", "suggestion": "string", "retryable": "boolean"}


def document() -> str:
    refusal = {
        "headers": _headers(_REFUSAL_HEADERS),
        "payload": {
            "type": "object",
            "required": [*_REFUSAL_TYPES],
            "properties": {key: {"type": kind} for key, kind in _REFUSAL_TYPES.items()},
        },
    }
    results = {name: {"payload": _to(f"./schemas/{name}.json#/outputSchema")} for name in CATALOG}
    whole = {
        "asyncapi": "3.0.0",
        "info": {"title": "timepoint-mcp on NATS", "version": __version__},
        "defaultContentType": "application/json",
        "servers": {"nats": {"host": "127.0.0.1:4222", "protocol": "nats"}},
        "channels": {name: _channel(tool) for name, tool in CATALOG.items()}
        | {"inbox": {"address": None, "messages": {"refusal": refusal} | results}},
        "operations": {name: _operation(tool) for name, tool in CATALOG.items()},
        "components": {"schemas": {"headers": _headers(_REQUEST_HEADERS)}},
    }
    return "# Written by `make docs`.\n" + yaml.safe_dump(whole, sort_keys=False, allow_unicode=True, width=120)


def _channel(tool: AnyTool) -> dict[str, Any]:
    call = {"headers": _to("#/components/schemas/headers"), "payload": _to(f"./schemas/{tool.name}.json#/inputSchema")}
    return {"address": tool.subject, "messages": {"call": call}}


def _operation(tool: AnyTool) -> dict[str, Any]:
    replies = [_to(f"#/channels/inbox/messages/{name}") for name in (tool.name, "refusal")]
    return {
        "action": "receive",
        "summary": tool.title,
        "channel": _to(f"#/channels/{tool.name}"),
        "bindings": {"nats": {"queue": str(tool.service)}},
        "reply": {"channel": _to("#/channels/inbox"), "messages": replies},
    }


def _headers(meanings: dict[str, str]) -> dict[str, Any]:
    properties = {name: {"type": "string", "description": meaning} for name, meaning in meanings.items()}
    return {"type": "object", "properties": properties}


def _to(reference: str) -> dict[str, str]:
    return {"$ref": reference}
