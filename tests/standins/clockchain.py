"""Clockchain, traps included. The open kind is held to recordings of the real one; the hosted kind follows its docs.

clockchain = Clockchain(hosted=True)
clockchain.graph.add("/1066/october/14/0900/england/sussex/hastings/battle-of-hastings")
async with served(clockchain) as url:
    environment |= clockchain.environment(url)
"""

import asyncio
import random
from collections import Counter, deque
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, Header, HTTPException, Query, Request
from fastapi.responses import JSONResponse, PlainTextResponse

from tests.standins.clockchain_graph import EDGE_TYPES, MONTHS, Graph, begins, contains, sha256

SERVICE_KEY = "dummy-clockchain-key"
WRITER_TOKEN = "dummy-writer-token"
REAL_LIMITS = {"moments": 60, "stats": 60, "graph": 300, "index": 30, "ingest": 30}

_PROVENANCE = (
    *("confidence", "text_model", "image_model", "model_provider"),
    *("model_permissiveness", "schema_version", "generation_id"),
)
_NOT_IN_PAYLOAD = {
    *_PROVENANCE,
    *("path", "created_at", "source_run_id", "flash_timepoint_id", "tdf_hash", "graph_state_hash"),
}
_LISTED = ("path", "name", "one_liner", "year", "month", "day", "country", "region", "city", "source_type", "status")


class Clockchain:
    """An ASGI app. Set `outage` to a status, queue statuses in `faults`, or clear `answering` to hold requests."""

    def __init__(self, *, hosted=False, writer_token=None, limits=None):
        self.hosted = hosted
        self.writer_token = writer_token or (WRITER_TOKEN if hosted else None)
        self.reset(limits)
        self._app = FastAPI(openapi_url=None)
        self._app.get("/health")(self._health)
        self._app.include_router(_open_reads(self), prefix="/api/v1")
        for routes in (_keyed_reads, _writes, *([_walks] if hosted else [])):
            self._app.include_router(routes(self), prefix="/api/v1", dependencies=[Depends(_keyed)])

    def reset(self, limits=None):
        self.graph = Graph()
        self.limits = limits or {}  # Calls allowed per URL path, by the route's first word, until `calls` is cleared.
        self.calls = Counter()
        self.requests = deque(maxlen=10_000)
        self.outage = None
        self.faults = deque()
        self.answering = asyncio.Event()
        self.answering.set()
        self.today = None

    def environment(self, url):
        token = {"CLOCKCHAIN_WRITER_TOKEN": self.writer_token} if self.writer_token else {}
        return {"CLOCKCHAIN_URL": url, "CLOCKCHAIN_SERVICE_KEY": SERVICE_KEY} | token

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        self.requests.append(Request(scope))
        await self.answering.wait()
        try:
            await (self._refusal(scope["path"]) or self._app)(scope, receive, send)
        except (TypeError, ValueError, LookupError):
            return None  # The framework has answered 500, in plain text.

    def _refusal(self, path):
        limit = self.limits.get(path.removeprefix("/api/v1/").partition("/")[0])
        self.calls[path] += 1
        status = self.faults.popleft() if self.faults else self.outage
        if status == 429 or (limit and self.calls[path] > limit):
            return JSONResponse({"detail": f"{limit or 60} per 1 minute"}, 429)
        return PlainTextResponse("Internal Server Error", status) if status else None

    async def _health(self):
        counts = {"nodes": len(self.graph.moments), "edges": len(self.graph.edges)}
        return {"status": "healthy", "service": "timepoint-clockchain"} | counts

    def moment_at(self, path, missing="Moment not found"):
        if moment := self.graph.moments.get("/" + path.strip("/")):
            return moment
        raise HTTPException(404, missing)


async def _keyed(key: Annotated[str, Header(alias="X-Service-Key")]):
    _check(key)


def _check(key):
    if key not in (None, SERVICE_KEY):
        raise HTTPException(403, "Invalid service key")
    return key


def _open_reads(clockchain):
    routes = APIRouter()

    @routes.get("/moments/{path:path}")
    async def moment(request: Request):
        has_key = _check(request.headers.get("X-Service-Key"))
        moment = clockchain.moment_at(request.path_params["path"])
        if moment["visibility"] != "public" and not has_key:
            raise HTTPException(404, "Moment not found")
        if request.query_params.get("format") == "tdf":
            return _as_tdf(moment)
        edges = [
            {"source": moment["path"], "target": row["path"]}
            | {name: row[name] for name in ("edge_type", "weight", "theme")}
            for row in clockchain.graph.neighbours(moment["path"])
        ]
        return JSONResponse(moment | {"month": _month_number(moment), "edges": edges})

    @routes.get("/moments")
    async def moments(
        request: Request,
        q: str = "",
        entity: str = "",
        year_from: int | None = None,
        year_to: int | None = None,
        limit: Annotated[int, Query(ge=1, le=100)] = 20,
        offset: Annotated[int, Query(ge=0)] = 0,
    ):
        _check(request.headers.get("X-Service-Key"))
        found = [
            moment
            for moment in clockchain.graph.public
            if (contains(q)(moment["name"]) or contains(q)(moment["one_liner"]))
            and contains(entity)(moment["name"])
            and (year_from is None or (moment["year"] is not None and moment["year"] >= year_from))
            and (year_to is None or (moment["year"] is not None and moment["year"] <= year_to))
        ]
        found.sort(key=lambda moment: (moment["year"] is None, moment["year"]))  # By year alone, not by date.
        top = found[: offset + limit]
        if len(found) > 2 * len(top) and top[0]["year"] == top[-1]["year"]:
            top = [*top[1:], top[0]]  # What PostgreSQL's top-N sort does to equal keys.
        unset = {"image_url": None, "schema_version": "0.1", "text_model": "", "image_model": ""}
        items = [_only(moment, *_LISTED, "confidence") | unset for moment in top[offset:]]
        if clockchain.hosted:
            for item in items:
                item["event_name"] = item.pop("name")
        return JSONResponse({"items": items, "total": len(found), "limit": limit, "offset": offset})

    @routes.get("/stats")
    async def stats(request: Request):
        _check(request.headers.get("X-Service-Key"))
        return clockchain.graph.stats()

    return routes


def _keyed_reads(clockchain):
    routes = APIRouter()

    @routes.get("/search")
    async def search(q: Annotated[str, Query(min_length=1)], limit: int = 20):
        if clockchain.hosted and limit > 50:
            raise HTTPException(422, [{"type": "less_than_equal", "loc": ["query", "limit"]}])
        hits = [
            _only(moment, "path", "name", "one_liner", "image_url") | {"score": score}
            for moment in clockchain.graph.public
            if (score := _score(moment, contains(q)))
        ]
        hits.sort(key=lambda hit: -hit["score"])
        return {"results": hits[:limit]} if clockchain.hosted else hits[:20]

    @routes.get("/browse")
    @routes.get("/browse/{prefix:path}")
    async def browse(prefix: str = ""):
        prefix = "/" + prefix.strip("/")
        start = prefix.rstrip("/") + "/"
        below = [path[len(start) :] for path in filter(begins(start), (m["path"] for m in clockchain.graph.public))]
        counts = Counter(rest.partition("/")[0] for rest in below)
        items = [{"segment": segment, "count": count, "label": segment} for segment, count in sorted(counts.items())]
        return {"prefix": prefix, "items": items}

    @routes.get("/graph/neighbors/{path:path}")
    async def neighbors(path: str):
        rows = clockchain.graph.neighbours(clockchain.moment_at(path, "Node not found")["path"])
        return JSONResponse({"neighbors": rows} if clockchain.hosted else rows)

    @routes.get("/today")
    async def today():
        now = clockchain.today or datetime.now(UTC)
        events = [m for m in clockchain.graph.public if (_month_number(m), m["day"]) == (now.month, now.day)]
        return {"month": now.month, "day": now.day, "events": [*map(_summary, events)]}

    @routes.get("/random")
    async def any_moment():
        if eligible := [moment for moment in clockchain.graph.public if moment["layer"] >= 1]:
            return _summary(random.choice(eligible))
        raise HTTPException(404, "No public moments available")

    return routes


def _writes(clockchain):
    async def writer(authorization: Annotated[str, Header()] = ""):
        if clockchain.writer_token and authorization != f"Bearer {clockchain.writer_token}":
            raise HTTPException(401, "Bearer token required", {"WWW-Authenticate": "Bearer"})

    routes = APIRouter(dependencies=[Depends(writer)])

    @routes.post("/index")
    async def index(body: dict):
        if not body.get("path"):
            raise HTTPException(400, "path is required")
        clockchain.graph.put(body["path"], body | body.get("metadata", {}))
        return {"path": body["path"], "status": "indexed"}

    @routes.post("/moments/{path:path}/publish")
    async def publish(path: str, visibility: Annotated[str, Body(embed=True)] = "public"):
        moment = clockchain.moment_at(path)
        moment["visibility"] = visibility
        return _only(moment, "path", "visibility")

    @routes.post("/ingest/tdf")
    async def ingest_tdf(records: list[dict]):
        for record in records:
            provenance, made = record["provenance"], record["timestamp"].replace("Z", "+00:00")
            fields = {name: provenance[name] for name in _PROVENANCE if provenance.get(name)}
            fields |= {"created_at": made, "tdf_hash": record.get("tdf_hash", "")}
            clockchain.graph.put(record["id"], record["payload"] | fields)
        return {"ingested_nodes": len(records)}

    @routes.post("/ingest/subgraph")
    async def ingest_subgraph(body: dict):
        nodes, edges = body.get("nodes", []), [edge for edge in body.get("edges", []) if edge["type"] in EDGE_TYPES]
        for node in nodes:
            clockchain.graph.put(node["id"], {"visibility": "public"} | node)
        for edge in edges:
            clockchain.graph.link(**edge)
        return {"ingested_nodes": len(nodes), "ingested_edges": len(edges)}

    return routes


def _walks(clockchain):
    routes = APIRouter(prefix="/graph")

    @routes.get("/traverse/{path:path}")
    async def traverse(
        path: str,
        direction: str = "both",
        depth: Annotated[int, Query(ge=1, le=4)] = 2,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        edge_types: str = "causes,caused_by,precedes,follows,influences",
    ):
        graph, anchor, types = clockchain.graph, clockchain.moment_at(path)["path"], edge_types.split(",")
        ways = graph.walk(anchor, depth, types, direction)
        kept = dict([*ways.items()][:limit])
        nodes, edges = graph.nodes(kept), graph.edges_among(kept, types)
        counts = {"node_count": len(nodes), "edge_count": len(edges), "truncated": len(ways) > limit}
        return {"anchor": anchor, "direction": direction, "depth": depth, "nodes": nodes, "edges": edges} | counts

    @routes.get("/path")
    async def chain(
        start: Annotated[str, Query(alias="from")],
        to: str,
        max_hops: Annotated[int, Query(ge=1, le=10)] = 6,
        edge_types: str = "",
    ):
        graph, types = clockchain.graph, edge_types.split(",") if edge_types else None
        start, to = clockchain.moment_at(start)["path"], clockchain.moment_at(to)["path"]
        ways = graph.walk(start, max_hops, types)
        way = ways.get(to, [])
        steps = {"nodes": graph.nodes({path: ways[path] for path in way}), "edges": graph.edges_along(way, types)}
        return {"found": bool(way), "from": start, "to": to, "hops": len(steps["edges"])} | steps

    @routes.get("/subgraph/{path:path}")
    async def subgraph(
        path: str, depth: Annotated[int, Query(ge=1, le=3)] = 1, cap: Annotated[int, Query(ge=1, le=500)] = 100
    ):
        graph, root = clockchain.graph, clockchain.moment_at(path)["path"]
        ways = graph.walk(root, depth)
        kept = dict([*ways.items()][:cap])
        nodes, edges = graph.nodes(kept), graph.edges_among(kept)
        meta = {"root": root, "depth": depth, "cap": cap, "truncated": len(ways) > cap}
        return {"nodes": nodes, "edges": edges, "meta": meta | {"counts": {"nodes": len(nodes), "edges": len(edges)}}}

    return routes


def _only(moment, *names):
    return {name: moment[name] for name in names}


def _month_number(moment):
    return moment["month_num"] or (MONTHS.index(moment["month"]) if moment["month"] in MONTHS else 0)


def _score(moment, matches):
    places = ((1.0, [moment["name"]]), (0.7, [moment["one_liner"]]), (0.4, moment["tags"] + moment["figures"]))
    return next((score for score, texts in places if any(map(matches, texts))), 0)


def _summary(moment):
    summary = _only(moment, "path", "name", "one_liner", "day", "layer", "visibility", "source_type", "image_url")
    return summary | {"year": int(moment["year"]), "month": _month_number(moment)}  # A null year is a 500.


def _as_tdf(moment):
    payload = {name: value for name, value in moment.items() if name not in _NOT_IN_PAYLOAD}
    provenance = _only(moment, *_PROVENANCE) | dict.fromkeys(("grounding_model", "grounding_status", "grounded_at"))
    provenance |= {"run_id": moment["source_run_id"], "flash_id": moment["flash_timepoint_id"]}
    return {
        "id": moment["path"],
        "version": "1.0.0",
        "source": "clockchain",
        "timestamp": datetime.fromisoformat(moment["created_at"]).isoformat().replace("+00:00", "Z"),  # Unset: 500.
        "provenance": provenance | {"generator": "timepoint-clockchain"},
        "payload": payload,
        "entity_ids": [],
        "tdf_hash": sha256(payload),
    }
