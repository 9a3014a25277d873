"""What the place filter knows of where a moment happened.

A moment that names no place is placed by its coordinates and its text. That is a guess, so no result shows it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from timepoint_graph.moments import Moment, Place
from timepoint_graph.search.lexicon import wider_names
from timepoint_graph.search.regions import is_mapped, region_named, regions_of
from timepoint_graph.search.words import stem, words

_LONGEST_TEXT = 2000
_REGION = "r_"
# They belong to the word that follows: South Carolina is not in South America.
_COMPASS = ("north", "south", "east", "west")
_QUALIFIERS = frozenset({"new", "central", "middle", "latin", *_COMPASS, *(f"{point}ern" for point in _COMPASS)})
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'-]+"
_PLACE_IN_TEXT = re.compile(
    r"\b(?:[Ii]n|[Aa]t|near|off|(?:[Bb]attle|[Ss]iege|[Ss]ack|[Cc]apture|Treaty|[Cc]ity|[Ii]sland|coast) of) "
    rf"(?:the )?({_CAPITALISED}(?:,? {_CAPITALISED})*)"
)


class Whereabouts(NamedTuple):
    terms: set[str]
    has_a_country: bool  # If not, a filter by country or region may miss it.


def is_in(moment: Moment, place: str) -> bool:
    return asked_for(place) <= whereabouts_of(moment).terms


def asked_for(place: str) -> frozenset[str]:
    """A moment is in the place when its whereabouts have all of these terms."""
    if region := region_named(place):
        return frozenset({_REGION + region.key})
    return frozenset("_".join(name) for name in _names_in(place))


def whereabouts_of(moment: Moment) -> Whereabouts:
    terms, has_a_country = set[str](), False
    for place in _places(moment):
        terms.update(*map(_within, (*str(place).split(","), *wider_names(place))))
        if place.country and is_mapped(place.country):
            terms.update([_REGION + region.key for region in regions_of(place.country, moment.date.year)])
            has_a_country = True
    return Whereabouts(terms, has_a_country)


def _places(moment: Moment) -> list[Place]:
    place = moment.place
    if place.country or place.region or place.city:
        return [place if place.latitude is None else Place(country_of(place), place.region, place.city)]
    runs = _PLACE_IN_TEXT.findall(f"{moment.name}. {moment.summary[:_LONGEST_TEXT]}")
    names = [*(name for run in runs for name in run.split(", ")), country_of(place)]
    return [Place(name) for name in names if name]


@lru_cache(maxsize=64)
def country_of(place: Place) -> str | None:
    """The one that it names, or else that of the nearest town within about a degree."""
    if place.country or place.latitude is None or place.longitude is None:
        return place.country
    north, east = place.latitude, place.longitude
    rows, columns = (range(round(degrees) - 1, round(degrees) + 2) for degrees in (north, east))
    narrowing = math.cos(math.radians(north))
    near = (
        (math.hypot(town_north - north, (town_east - east) * narrowing), country)
        for square in product(rows, columns)
        for town_north, town_east, country in _towns().get(square, ())
    )
    return min(near, default=(0, None))[1]


@lru_cache(maxsize=4096)
def _within(text: str) -> frozenset[str]:
    terms = set()
    for name in _names_in(text):
        terms.add("_".join(name))
        if name[0] != "new":  # East Berlin is in Berlin, but New Mexico is not in Mexico.
            terms.add(name[-1])
    return frozenset(terms)


def _names_in(text: str) -> Iterator[list[str]]:
    """Each word's stem, after its qualifiers."""
    for part in text.split(","):
        name: list[str] = []
        for word in words(part):
            name.append(stem(word))
            if word not in _QUALIFIERS:
                yield name
                name = []
        if name:
            yield name


@cache
def _towns() -> dict[tuple[int, int], list[tuple[float, float, str]]]:
    towns = defaultdict(list)
    _credit, *lines = (Path(__file__).parent / "towns.txt").read_text("utf-8").splitlines()
    for line in lines:
        country, points = line.split("\t")
        for point in points.split():
            north, east = map(float, point.split(","))
            towns[round(north), round(east)].append((north, east, country))
    return dict(towns)
