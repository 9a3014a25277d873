"""What reading and writing a record agree on."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

NOBODY = "system"

# A moment's fields that a record keeps in its provenance, and their names there.
PROVENANCE = {"flash_timepoint_id": "flash_id", "source_run_id": "run_id"} | {
    name: name
    for name in (
        *("confidence", "text_model", "image_model", "model_provider", "model_permissiveness"),
        *("schema_version", "generation_id", "grounding_model", "grounding_status", "grounded_at"),
    )
}
DEFAULTS = {"type": "event", "schema_version": "0.2"}
_INLINE_DATA = re.compile(r"\s*data:[\w.+-]*/", re.IGNORECASE)


def payload_hash(payload: Mapping[str, Any]) -> str:
    """The TDF library's rule: Python's own spacing and escapes, with sorted keys."""
    return hashlib.sha256(json.dumps(payload, sort_keys=True, allow_nan=False).encode()).hexdigest()


def linked_image(url: object) -> str | None:
    """An image's address. One that is inline would flood an agent's context, so it is dropped."""
    return url if isinstance(url, str) and url and not url.lstrip().lower().startswith("data:") else None


def without_blanks(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], ())}


def portable(value: Any) -> Any:
    """Plain JSON with no inline image. A JavaScript client would turn 12.0 into 12 and break the hash, so we do."""
    match value:
        case dict():
            return {name: portable(member) for name, member in value.items()}
        case list() | tuple():
            return [*map(portable, value)]
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
        case str():
            return "" if _INLINE_DATA.match(value) else str(value)
    return value
