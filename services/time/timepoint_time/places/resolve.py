"""Decides which place a name means, or says why it cannot."""

from functools import lru_cache

from timepoint_runtime import zones
from timepoint_time.places.index import Match
from timepoint_time.places.matching import ALWAYS_ASK, LARGE_CITY, matches, suggestions, weight
from timepoint_time.places.names import Standing, fold
from timepoint_time.places.place import AmbiguousPlace, Place, UnknownPlace

RIVAL_SHARE = 0.1  # a namesake this large, on another clock, makes a name ambiguous
NOTABLE_SHARE = 0.01  # one this large is named in the assumptions


@lru_cache(maxsize=4096)
def resolve(text: str, country: str | None = None) -> Place:
    """The one place meant. Raises AmbiguousPlace or UnknownPlace rather than guess."""
    found = matches(text)
    if not found:
        raise UnknownPlace(text, suggestions(text))
    hinted = [match for match in found if match.place.country == country] if country else []
    place = _choose(text, hinted or found)
    if country and not hinted and place.country:
        return place.assuming(f"No {text} is known in {country}, so that hint was set aside.")
    return place


def _choose(text: str, found: list[Match]) -> Place:
    key = fold(text)
    if any(m.standing is Standing.MAIN and m.place.population >= LARGE_CITY for m in found):
        found = [match for match in found if match.standing is not Standing.OTHER]
    best = found[0]
    clock = zones.clock_pattern(best.place.zone) if len(found) > 1 else None
    others = [match for match in found[1:] if zones.clock_pattern(match.place.zone) != clock]
    if others and best.standing is not Standing.SETTLED:
        rivalled = weight(others[0])[1] >= RIVAL_SHARE * weight(best)[1]
        if rivalled or best.place.kind == "country" or key in ALWAYS_ASK:
            raise AmbiguousPlace(text, [match.place for match in found])
    place = best.place
    if others and (other := others[0].place).label == place.label:
        return place.assuming(f"Most of {place.name} keeps {place.zone}; part keeps {other.zone}.")
    if others and others[0].place.population >= NOTABLE_SHARE * place.population:
        return place.assuming(f"{text} was read as {place.label}, not {others[0].place.label}.")
    if others or not (place.assumptions or "|" in text or fold(place.name) in key):
        return place.assuming(f"{text} was read as {place.label}.")
    return place
