"""Moments as Timepoint Data Format records, and back. What TDF has no field for goes in `payload.timepoint_mcp`."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from timepoint_api.history.common import Calendar
from timepoint_graph.dates import MONTHS, UNDATED, BadDate, Date
from timepoint_graph.moments import Link, Moment, Place, Source
from timepoint_graph.paths import make_path, with_outer_slash

NOBODY = "system"
MONTH_NUMBERS = {name.lower(): number for number, name in enumerate(MONTHS, 1)}

# A moment's fields that a record keeps in its provenance, and their names there.
PROVENANCE = {"flash_timepoint_id": "flash_id", "source_run_id": "run_id"} | {
    name: name
    for name in (
        *("confidence", "text_model", "image_model", "model_provider", "model_permissiveness"),
        *("schema_version", "generation_id", "grounding_model", "grounding_status", "grounded_at"),
    )
}
_DEFAULTS = {"type": "event", "schema_version": "0.2"}
_DERIVED = {"id", "path", "slug", "edges", "tdf_hash", "graph_state_hash"}
_INLINE_DATA = re.compile(r"\s*data:[\w.+-]*/", re.IGNORECASE)


class BadRecord(ValueError):
    """Its message names each bad field."""


class Record(NamedTuple):
    moment: Moment
    links: list[Link]


def payload_hash(payload: Mapping[str, Any]) -> str:
    """The TDF library's rule: Python's own spacing and escapes, with sorted keys."""
    return hashlib.sha256(json.dumps(payload, sort_keys=True, allow_nan=False).encode()).hexdigest()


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
        "scene": moment.scene,
        "links": [*map(asdict, links)],
    }
    payload = _portable(fields | {"timepoint_mcp": _without_blanks(ours)})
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
        **_DEFAULTS,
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


def from_record(record: Mapping[str, Any]) -> Record:
    """Takes a TDF record of a moment or of a Flash scene, or a moment's flat fields. Raises BadRecord."""
    faults: list[str] = []
    try:
        json.dumps(record, allow_nan=False)
    except ValueError:
        raise BadRecord("The record holds NaN or Infinity, which JSON does not allow.") from None
    if "payload" in record or "provenance" in record:
        fields = _unwrapped(record, faults)
    else:
        faults += [f"{name}: Field required" for name in ("month", "day") if name not in record]
        fields = _checked(_Fields, record, faults)
    if faults or fields is None:
        raise BadRecord("; ".join(faults[:20]) + ".")
    return _record_of(fields)


def id_for(path: str) -> str:
    return "tdf:" + hashlib.sha256(path.encode()).hexdigest()[:20]


def linked_image(url: object) -> str | None:
    """An image's address. One that is inline would flood an agent's context, so it is dropped."""
    return url if isinstance(url, str) and url and not url.lstrip().lower().startswith("data:") else None


def _month_number(month: Any) -> Any:
    if isinstance(month, str) and month and not month.isdecimal() and month.lower() not in MONTH_NUMBERS:
        raise ValueError("Use a number from 1 to 12, or the month's English name")
    return MONTH_NUMBERS.get(str(month).lower(), month or 0)


def _usable_path(path: str) -> str:
    path = with_outer_slash(path)
    if path.count("/") < 2 or {".", ".."} & {*path.split("/")} or not path.isprintable():
        raise ValueError("Use a path such as /1066/october/14/0900/england/sussex/hastings/battle-of-hastings")
    return path


def _not_zero(year: int | None) -> int | None:
    if year == 0:
        raise ValueError("There is no year 0: 1 BC is -1, and an unknown year is null")
    return year


_Month = Annotated[int, Field(ge=0, le=12), BeforeValidator(_month_number)]
_Time = Annotated[str, Field(pattern=r"^(([01][0-9]|2[0-3]):?[0-5][0-9])?$")]


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="allow")


class _Provenance(_Part):
    generator: str


class _Envelope(_Part):
    id: str
    source: Literal["clockchain", "flash", "pro", "proteus", "snag-bench"]
    timestamp: datetime
    provenance: _Provenance
    payload: dict[str, Any]
    entity_ids: list[str] | None = None
    tdf_hash: str | None = None


class _Ours(_Part):
    id: str | None = Field(None, min_length=1, max_length=500)
    source: Source | None = None
    calendar: Calendar | None = None
    approximate: bool = False
    ended: Annotated[Date, AfterValidator(lambda date: Date.of(**asdict(date)))] | None = None
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    aliases: tuple[str, ...] = ()
    same_as: tuple[str, ...] = ()
    former_paths: tuple[str, ...] = ()
    scene: dict[str, Any] | None = None
    links: tuple[Link, ...] = ()


class _Fields(_Part):
    path: Annotated[str, Field(max_length=500), AfterValidator(_usable_path)]
    name: str = Field(pattern=r"\S", max_length=1000)
    year: Annotated[int | None, AfterValidator(_not_zero)]
    month: _Month = 0
    month_num: _Month = 0
    day: int | None = Field(None, ge=0, le=31)
    time: _Time | None = None
    one_liner: str | None = None
    country: str | None = None
    region: str | None = None
    city: str | None = None
    tags: tuple[str, ...] | None = None
    figures: tuple[str, ...] | None = None
    image_url: str | None = None
    visibility: Literal["public", "private"] = "public"
    created_by: str | None = None
    layer: int | None = Field(None, ge=0, le=100)
    source_type: str | None = None
    timepoint_mcp: _Ours = Field(default_factory=lambda: _Ours.model_validate({}))


_Checked = TypeVar("_Checked", bound=BaseModel)


def _checked(model: type[_Checked], sent: Mapping[str, Any], faults: list[str], within: str = "") -> _Checked | None:
    try:
        return model.model_validate(sent)
    except ValidationError as invalid:
        for fault in invalid.errors():
            where = ".".join(map(str, fault["loc"]))[:80]
            where = "id" if within and where == "path" else within + where
            faults.append(f"{where}: {fault['msg'].removeprefix('Value error, ')}")
        return None


def _unwrapped(record: Mapping[str, Any], faults: list[str]) -> _Fields | None:
    envelope, payload = _checked(_Envelope, record, faults), record.get("payload")
    if not isinstance(payload, dict):
        return None
    if record.get("tdf_hash") and record["tdf_hash"] != payload_hash(payload):
        faults.append("tdf_hash: It does not match the payload, which has changed since the record was made")
    if record.get("source") == "flash" and "name" not in payload:
        fields = _from_flash(payload)
    else:
        fields = payload | {"path": record.get("id", "/already/reported")}
    if envelope:
        provenance = envelope.provenance.model_dump()
        fields |= _without_blanks({field: provenance.get(name) for field, name in PROVENANCE.items()})
        fields |= _without_blanks({"entity_ids": envelope.entity_ids})
    return _checked(_Fields, fields, faults, "payload.")


def _from_flash(payload: Mapping[str, Any]) -> dict[str, Any]:
    """Flash's record is of a scene, with neither a name nor a path."""

    def part(name: str, key: str) -> Any:
        return payload[name].get(key) if isinstance(payload.get(name), dict) else None

    def each(rows: Any, *keys: str) -> list[dict[str, str]]:
        rows = rows if isinstance(rows, list) else []
        return [{key: str(row.get(key) or "") for key in keys} for row in rows if isinstance(row, dict)]

    name, place = str(payload.get("query") or "").partition(",")[0], Place.named(str(payload.get("location") or ""))
    characters = each(part("character_data", "characters"), "name", "role", "description")
    scene = {"setting": part("scene_data", "setting"), "characters": characters}
    scene |= {"dialogue": each(payload.get("dialog"), "speaker", "text")}
    when = {unit: payload.get(unit) for unit in ("year", "month", "day")}
    try:
        date = Date.of(*when.values())  # type: ignore[arg-type]
    except (BadDate, TypeError):
        date = UNDATED
    return {
        **when,
        "country": place.country,
        "region": place.region,
        "city": place.city,
        "path": make_path(date, place, str(payload.get("slug") or name)),
        "name": name,
        "one_liner": part("moment_data", "plot_summary"),
        "figures": [character["name"] for character in characters],
        "timepoint_mcp": {"source": Source("Timepoint Flash", model_written=True), "scene": _without_blanks(scene)},
    }


def _record_of(fields: _Fields) -> Record:
    ours = fields.timepoint_mcp
    extra = {name: value for name, value in (fields.model_extra or {}).items() if name not in _DERIVED}
    extra = _without_blanks({name: value for name, value in _portable(extra).items() if value != _DEFAULTS.get(name)})
    moment = Moment(
        id=ours.id or id_for(fields.path),
        path=fields.path,
        name=fields.name,
        date=_date_of(fields),
        ended=ours.ended,
        summary=fields.one_liner or "",
        source=ours.source or Source("TDF record", model_written="text_model" in extra),
        place=Place(fields.country or None, fields.region or None, fields.city or None, ours.latitude, ours.longitude),
        figures=fields.figures or (),
        aliases=ours.aliases,
        tags=fields.tags or (),
        image_url=linked_image(fields.image_url),
        owner=None if fields.created_by == NOBODY else fields.created_by or None,
        public=fields.visibility == "public",
        scene=_portable(ours.scene),
        same_as=ours.same_as,
        former_paths=ours.former_paths,
    )
    for name in ("layer", "source_type"):
        if getattr(fields, name) not in (None, "", getattr(moment, name)):
            extra[name] = getattr(fields, name)
    return Record(replace(moment, extra=extra), [link.forward() for link in ours.links])


def _date_of(fields: _Fields) -> Date:
    if fields.month and fields.month_num and fields.month != fields.month_num:
        raise BadRecord("month_num: It is not the same month as month.")
    if fields.year is None:
        return UNDATED
    ours, month, time = fields.timepoint_mcp, fields.month or fields.month_num, (fields.time or "").replace(":", "")
    try:
        parts = (month or None, fields.day or None, time or None)
        return Date.of(fields.year, *parts, approximate=ours.approximate, calendar=ours.calendar)
    except BadDate as bad:
        raise BadRecord(f"year, month, day: {bad}.") from None


def _without_blanks(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], ())}


def _portable(value: Any) -> Any:
    """Plain JSON with no inline image. A JavaScript client would turn 12.0 into 12 and break the hash, so we do."""
    match value:
        case dict():
            return {name: _portable(member) for name, member in value.items()}
        case list() | tuple():
            return [*map(_portable, value)]
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
        case str():
            return "" if _INLINE_DATA.match(value) else str(value)
    return value
