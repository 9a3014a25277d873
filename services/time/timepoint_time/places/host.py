"""The zone of the machine that we run on, for calls that name none."""

from datetime import datetime

from timepoint_runtime import zones
from timepoint_time.places.place import Place
from timepoint_time.places.zone_names import zone_place, zones_named


def host_place(tz_variable: str | None) -> Place:
    """Never fails: a host may call its zone `EDT`, `IST`, a Windows name, or nonsense."""
    now = datetime.now().astimezone()
    offset = zones.offset_of(now)
    name = (tz_variable or "").removeprefix(":").rpartition("zoneinfo/")[2] or _system_name()
    # In TZ, "UTC+5" is POSIX for five hours behind, so only the C library can read it.
    named = [] if name.upper().startswith(("UTC+", "UTC-", "GMT+", "GMT-")) else zones_named(name)
    agreeing = [place for place in named if (place.local(now).utcoffset(), place.local(now).tzname()) == (offset, name)]
    zone = next((place.zone for place in agreeing + named), zones.offset_id(offset))
    return zone_place(zone).assuming(f"No zone was given, so the server's was used: {zone}.")


def _system_name() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or ""
    except (LookupError, ValueError, OSError):
        return ""
