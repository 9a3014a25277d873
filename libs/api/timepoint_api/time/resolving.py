"""How another service asks which places some names mean. An unclear name is refused, with candidates."""

from timepoint_api.model import Model
from timepoint_api.tools import Operation, Service


class PlaceNames(Model):
    names: list[str]


class ResolvedPlace(Model):
    label: str
    zone: str


class ResolvedPlaces(Model):
    places: list[ResolvedPlace]


RESOLVE_PLACES = Operation(name="resolve_places", service=Service.TIME, takes=PlaceNames, returns=ResolvedPlaces)
