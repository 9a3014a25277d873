"""Reads what an MCP request says: its JSON, the options in its URL, and the reply types that it accepts."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.types import Message, Send

from timepoint_api.errors import NotFound
from timepoint_api.tools import Toolset
from timepoint_edge.offers import MAIN_ENDPOINT, Endpoint, Offer
from timepoint_edge.protocol.errors import BadRequest, BrokenJson

MAX_NESTING = 32


def read_message(body: bytes) -> dict[str, Any]:
    """Parsed as the SDK parses it, so that the message admitted is the message served."""
    try:
        message = from_json(body)
    except ValueError as fault:
        raise BrokenJson(f"The body is not valid JSON: {fault}.", "Send one JSON-RPC message, in UTF-8.") from None
    if not isinstance(message, dict):
        raise BadRequest("The body is not a JSON object.", "Send one JSON-RPC message; batches are not part of MCP.")
    if body.count(b"{") + body.count(b"[") > MAX_NESTING and _nests_too_deep(message):
        raise BadRequest(f"The JSON nests deeper than {MAX_NESTING} levels.", "Send something flatter.")
    return message


def _nests_too_deep(message: dict[str, Any]) -> bool:
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        members = (member for each in level for member in (each.values() if isinstance(each, dict) else each))
        level = [member for member in members if isinstance(member, dict | list)]
    return bool(level)


class Options(NamedTuple):
    offer: Offer
    auth_required: bool


@lru_cache(maxsize=256)
def read_options(served: Offer, endpoint: Endpoint, query: bytes) -> Options:
    """A mistyped value is refused: `readonly=ture` must not offer writes."""
    options = {name: ",".join(values).lower() for name, values in parse_qs(query.decode("latin-1")).items()}
    toolsets = default_toolsets(served, endpoint)
    if names := set(options.get("toolsets", "").replace(",", " ").split()):
        if not names <= {"all", *served.toolsets}:
            raise BadRequest("That toolset is not served here.", f"Choose from {', '.join(sorted(served.toolsets))}.")
        toolsets = frozenset(toolset for toolset in served.toolsets if toolset in names or "all" in names)
    if not toolsets:
        raise NotFound(f"This server runs none of the toolsets of {endpoint.path}.", f"Use {MAIN_ENDPOINT.path}.")
    if options.get("auth", "required") != "required":
        raise BadRequest("auth has only one value.", "Send auth=required, or leave it out.")
    try:
        readonly = TypeAdapter(bool).validate_python(options.get("readonly", False))
    except ValidationError:
        raise BadRequest("readonly is neither true nor false.", "Send readonly=true, or leave it out.") from None
    return Options(replace(served, toolsets=toolsets, readonly=readonly), "auth" in options)


def default_toolsets(served: Offer, endpoint: Endpoint) -> frozenset[Toolset]:
    """On a server without history, /mcp offers what there is."""
    return served.toolsets & endpoint.toolsets or (served.toolsets if endpoint is MAIN_ENDPOINT else frozenset())


class Accepted(NamedTuple):
    json: bool
    events: bool


@lru_cache(maxsize=64)
def read_accept(header: str) -> Accepted:
    """A client that names neither type gets JSON."""
    named = {entry.partition(";")[0].strip() for entry in header.lower().split(",")}
    events = bool(named & {"text/event-stream", "text/*"})
    return Accepted(json=not events or bool(named & {"application/json", "application/*", "*/*"}), events=events)


def as_event_stream(send: Send) -> Send:
    """Turns a JSON reply into a stream of one event, for a client that accepts nothing else."""
    is_json = False

    async def converting(message: Message) -> None:
        nonlocal is_json
        if message["type"] == "http.response.start":
            is_json = message["status"] == 200 and (b"content-type", b"application/json") in message["headers"]
            if is_json:
                message["headers"] = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache")]
        elif is_json and message.get("body"):
            message["body"] = b"event: message\r\ndata: %b\r\n\r\n" % message["body"]
        await send(message)

    return converting
