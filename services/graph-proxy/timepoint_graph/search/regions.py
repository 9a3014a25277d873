"""The UN's regions, historians' regions and large former states, as sets of today's countries."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from timepoint_api.history.common import MAX_YEAR
from timepoint_graph.search.words import words
from timepoint_runtime.dates import year_name

_MOST_NAMED = 30


class Holding(NamedTuple):
    first_year: int
    last_year: int
    countries: Mapping[str, str]  # Their names, by key.


@dataclass(frozen=True)
class Region:
    name: str
    basis: str
    holdings: tuple[Holding, ...]

    @cached_property
    def key(self) -> str:
        return key_of(self.name)

    def __str__(self) -> str:
        """What was taken for it."""
        return f"{self.name}, {self.basis}: {'; '.join(map(_described, self.holdings))}"


def region_named(name: str) -> Region | None:
    return _regions().get(key_of(name))


def regions_of(country: str, year: int) -> Iterator[Region]:
    """`country` may be a region itself, as it is for a process that spread across one."""
    for region, holding in _holders(key_of(country)):
        if holding.first_year <= year <= holding.last_year:
            yield region


def is_mapped(country: str) -> bool:
    return bool(_holders(key_of(country)))


@lru_cache(4096)
def key_of(name: str) -> str:
    key = _plain(name)
    return _other_names().get(key, key)


@lru_cache(1024)
def _holders(key: str) -> list[tuple[Region, Holding]]:
    own = _regions().get(key)
    if not own and key not in _countries():
        return []
    countries = {each for holding in own.holdings for each in holding.countries} if own else {key}
    holders = [
        (r, holding) for r in _regions().values() for holding in r.holdings if countries <= holding.countries.keys()
    ]
    return [*holders, (own, Holding(-MAX_YEAR, MAX_YEAR, {}))] if own else holders


@cache
def _regions() -> dict[str, Region]:
    regions: dict[str, Region] = {}

    def holding(first: int, last: int, listed: str) -> Holding:
        countries: dict[str, str] = {}
        for name in (" ".join(each.split()) for each in listed.split(",")):
            part = regions.get(key_of(name))
            countries |= part.holdings[0].countries if part else {key_of(name): name}
        return Holding(first, last, countries)

    # The UN's are added together, since Micronesia is both a region and a country in it.
    un = {name: holding(-MAX_YEAR, MAX_YEAR, listed) for name, listed in _file()["un"].items()}
    regions |= {key_of(name): Region(name, "as the UN defines it", (held,)) for name, held in un.items()}
    for name, listed in _file()["historians"].items():
        regions[key_of(name)] = Region(name, "taken as today's", (holding(-MAX_YEAR, MAX_YEAR, listed),))
    for name, spans in _file()["states"].items():
        regions[key_of(name)] = Region(name, "taken roughly as today's", tuple(holding(*span) for span in spans))
    return regions


@cache
def _countries() -> set[str]:
    return {each for region in _regions().values() for holding in region.holdings for each in holding.countries}


@cache
def _other_names() -> dict[str, str]:
    return {_plain(other): _plain(name) for other, name in _file()["other_names"].items()}


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "regions.toml").read_text("utf-8"))


def _plain(name: str) -> str:
    return "_".join(words(name))


def _described(holding: Holding) -> str:
    names = sorted(holding.countries.values())
    listed = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} countries and territories"
    is_dated = holding.first_year > -MAX_YEAR
    return f"{listed} ({year_name(holding.first_year)} to {year_name(holding.last_year)})" if is_dated else listed
