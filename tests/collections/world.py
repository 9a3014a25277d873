"""Users with collections, and two small ones to give them."""

import secrets
from dataclasses import dataclass

from sqlalchemy import select

from tests.graph.sample import STORM
from tests.support.gateway import Gateway, key_of
from timepoint_graph import tables
from timepoint_graph.storage.repository import LAST_WRITE, GraphRepository
from timepoint_graph.storage.token_index import entries


def event(key, date, name=None, **fields):
    return {"key": key, "name": name or key.capitalize(), "date": date, **fields}


def link(source, target, /, **fields):
    return {"from": source, "to": target, **fields}


# By their clocks, these come in another order than the one in which they happened.
OUTAGE = {
    "events": [
        event("page", "2026-03-01 16:20:00 America/Los_Angeles", "On-call engineer paged"),
        event("errors", "2026-03-02 01:05:30", "Checkout errors begin", timezone="Europe/Berlin"),
        event("pool", "2026-03-02T00:00:00Z", "Connection pool exhausted"),
        event("deploy", "2026-03-02T08:58:10+09:00", "Config deployed in Tokyo", citation={"title": "deploy.log"}),
    ],
    "links": [link("deploy", "pool", reason="It halved the pool."), link("pool", "errors"), link("errors", "page")],
}
FAMILY = {
    "events": [
        event("born", "c. 1840", "Quenby Holt is born", place="Saltmere, Cornwall, England"),
        event("sails", "spring 1870", "Quenby Holt emigrates", summary="He sails for Valparaiso."),
    ],
    "links": [link(STORM.name, "sails", reason="It sank his boat.", citation={"title": "Letter", "quote": "All lost"})],
}


@dataclass
class User:
    history: Gateway
    id: str

    @classmethod
    def new(cls, history, name):
        """Tests share a graph, so each has users of its own."""
        return cls(history, f"{name}-{secrets.token_hex(4)}")

    async def call(self, tool, **arguments):
        return await self.history.call(tool, key_of(self.id, "read", "write"), **arguments)

    async def save(self, collection, events=(), links=()):
        return await self.call("save_events", collection=collection, events=events, links=links)

    async def timeline(self, collection, **arguments):
        return (await self.call("get_timeline", collection=collection, **{"only": True} | arguments))["items"]

    async def delete(self, collection):
        asked = await self.call("remove_events", collection=collection, everything=True)
        return await self.call("remove_events", collection=collection, everything=True, confirm=asked["confirm"])


async def every_row(history):
    store = GraphRepository(history.runtime.database)
    reads = {name: select(table) for name, table in tables.metadata.tables.items()} | {
        "search": select(entries.c.rowid)
    }
    reads[tables.state.name] = select(tables.state).where(tables.state.c.name != LAST_WRITE)
    return {name: {*map(tuple, await store.rows(read))} for name, read in reads.items()}
