import json
import uuid
from pathlib import Path

from timepoint_api.drafts import SAVE_DRAFT, NewDraft
from timepoint_graph.tdf import payload_hash

SIGNAL = {"name": "Signal gun fired", "year": 1870, "month": 6, "day": 2, "place": "Saltmere, Cornwall, England"}


async def save(history, owner, **fields):
    draft = NewDraft(**{"owner": owner.user, "idempotency_key": uuid.uuid4().hex} | SIGNAL | fields)
    return (await history.runtime.services.call(SAVE_DRAFT, draft)).path


def real_record(name):
    """Made by the real TDF library."""
    return json.loads((Path(__file__).parent / "records" / f"{name}-record.json").read_text(encoding="utf-8"))


def edited(record, **payload):
    payload = record["payload"] | payload
    return record | {"payload": payload, "tdf_hash": payload_hash(payload)}


def flat(**fields):
    path = f"/1890/june/28/1030/england/cornwall/saltmere/regatta-{uuid.uuid4().hex[:8]}"
    return {"path": path, "name": "Regatta", "year": 1890, "month": 6, "day": 28} | fields


async def linked(history, viewer, path):
    found = await history.call("get_connections", viewer, path=path, edge_types="causes,caused_by", limit=100)
    return {(row["edge_type"], row["path"]) for row in found["neighbors"]}
