"""A tool's arguments, as the Time API takes them in a query string."""

from timepoint_api.time.arguments import TimeArguments
from timepoint_time.places.matching import matches

_HINTS_OF = {"locations": "countryCodes", "to": "toCountryCodes"}


def query_for(arguments: TimeArguments) -> dict[str, str]:
    sent = arguments.model_dump(exclude_unset=True, exclude={"team_id"})
    for places, hints in _HINTS_OF.items():
        if hints in sent:  # A blank place takes its hint with it, and a blank hint keeps its position.
            names = sent.get(places, [])
            sent[hints] = [code for n, code in enumerate(sent[hints]) if n >= len(names) or names[n]]
    return {name: text for name, value in sent.items() if (text := _written(name, value))}


def _written(name: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = "|".join(value if name in _HINTS_OF.values() else map(_without_bars, filter(None, value)))
    return str(value).rstrip("|")


def _without_bars(name: str) -> str:
    """A bar separates a list's items, so an id or `Label|Zone/Id` travels as its city, or else as its zone."""
    found = matches(name) if "|" in name else []
    return next((match.place.label if match.place.kind == "city" else match.place.zone for match in found), name)
