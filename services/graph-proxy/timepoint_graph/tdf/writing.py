from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from timepoint_api.calendar_names import MONTHS
from timepoint_graph.moments import Link, Moment
from timepoint_graph.tdf.rules import DEFAULTS, NOBODY, PROVENANCE, payload_hash, portable, without_blanks


def to_record(moment: Moment, links: Iterable[Link] = (), made: datetime | None = None) -> dict[str, Any]:
    """The caller vouches that whoever gets the record may see the links."""
    fields = flat_fields(moment)
    provenance = {name: fields.pop(field, None) for field, name in PROVENANCE.items()}
    ours = {
        "id": moment.id,
        "source": asdict(moment.source),
        "calendar": moment.date.calendar,
        "approximate": moment.date.approximate,
        "ended": moment.ended and asdict(moment.ended),
        "latitude": moment.place.latitude,
        "longitude": moment.place.longitude,
        "aliases": moment.aliases,
        "same_as": moment.same_as,
        "former_paths": moment.former_paths,
        "scene": moment.scene and moment.scene.model_dump(),
        "links": [*map(asdict, links)],
    }
    payload = portable(fields | {"timepoint_mcp": without_blanks(ours)})
    return {
        "id": moment.path,
        "version": "1.0.0",
        "source": "clockchain",
        "timestamp": f"{made or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "provenance": {"generator": "timepoint-mcp"} | provenance,
        "payload": payload,
        "entity_ids": payload.pop("entity_ids", []),
        "tdf_hash": payload_hash(payload),
    }


def flat_fields(moment: Moment) -> dict[str, Any]:
    """As Clockchain spells a moment: the month both by name and by number, and 0 or "" for what is unknown."""
    date, place = moment.date, moment.place
    return {
        **DEFAULTS,
        **moment.extra,
        "name": moment.name,
        "one_liner": moment.summary,
        "year": date.year or None,
        "month": MONTHS[date.month - 1].lower() if date.month else "",
        "month_num": date.month or 0,
        "day": date.day or 0,
        "time": date.time or "",
        "country": place.country or "",
        "region": place.region or "",
        "city": place.city or "",
        "slug": moment.slug,
        "tags": list(moment.tags),
        "figures": list(moment.figures),
        "image_url": moment.image_url,
        "layer": moment.layer,
        "source_type": moment.source_type,
        "visibility": moment.visibility,
        "created_by": moment.owner or NOBODY,
    }
