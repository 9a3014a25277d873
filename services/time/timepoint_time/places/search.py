"""Finding places by a name, the start of one, or a misspelling."""

from timepoint_time.places import index
from timepoint_time.places.matching import matches, suggestions
from timepoint_time.places.names import fold
from timepoint_time.places.place import Place

MOST_COMPLETIONS = 100


def search(text: str, country: str | None) -> tuple[list[Place], bool]:
    """The places found, with the hinted country's first, and whether they are only suggestions."""
    found = [match.place for match in matches(text)]
    if (key := fold(text)) and not (found and found[0].kind == "zone"):
        found += index.cities_starting(key, MOST_COMPLETIONS)
    places = list(dict.fromkeys(found or suggestions(text)))
    if country:
        places.sort(key=lambda place: place.country != country)
    return places, not found
