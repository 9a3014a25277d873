"""What search knows of the world: which words are kin, and which places lie in which."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from timepoint_graph.moments import Place
from timepoint_graph.search.words import stems

_HERE = Path(__file__).parent


def kin_of(stem: str) -> frozenset[str]:
    """The stems that share a line of kin.txt with this one."""
    return _kin().get(stem, frozenset()) - {stem}


def wider_names(place: Place) -> list[str]:
    parts, other_names = _places()
    names = [(name or "").casefold() for name in (place.country, place.region, place.city)]
    return [*parts.get(names[0], ()), *(other_names[name] for name in names if name in other_names)]


def is_a_country(name: str) -> bool:
    """Of today, by any of its names. A part of the world counts too."""
    return stems(name) in _countries()


@cache
def _countries() -> frozenset[frozenset[str]]:
    parts, _ = _places()
    wider = (name for country in parts for name in wider_names(Place(country)))
    return frozenset(map(stems, (*parts, *wider, "Britain")))


@cache
def _kin() -> dict[str, frozenset[str]]:
    kin: dict[str, frozenset[str]] = {}
    for family in map(stems, (_HERE / "kin.txt").read_text("utf-8").splitlines()):
        kin |= {member: kin.get(member, family) | family for member in family}
    return kin


@cache
def _places() -> tuple[dict[str, list[str]], dict[str, str]]:
    places = tomllib.loads((_HERE / "places.toml").read_text("utf-8"))
    parts = defaultdict(list)
    for part, countries in places["parts"].items():
        for country in countries.split(","):
            parts[country.strip().casefold()].append(part)
    return dict(parts), {name.casefold(): other for name, other in places["other_names"].items()}
