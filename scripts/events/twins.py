"""Leaves out events that may be another under a second name. A gap does less harm than an event shown twice."""

from collections import defaultdict
from collections.abc import Sequence

from scripts.events import names
from scripts.events.identity import Event, certainty

_SAME_FIELD_KM = 25


def without_renamed_core(events: Sequence[Event]) -> list[Event]:
    """Leaves out "Second Turkish Siege of Vienna" if the core has a "Second Siege of Vienna" in that year."""
    numbered = [
        (event.years, {*names.words_of(name)})
        for event in events
        if event.core
        for name in event.names
        if names.ordinal_of(name) and names.theme_of(name) and names.proper_words(name)
    ]

    def is_twin(event: Event) -> bool:
        words = {*names.words_of(event.name)}
        return any(own < words and len(words - own) == 1 and years & event.years for years, own in numbered)

    return [event for event in events if event.core or not (names.ordinal_of(event.name) and is_twin(event))]


def without_second_items(events: Sequence[Event]) -> list[Event]:
    """Wikidata often has a second item for an event, made for another language's article and named after that."""
    kept: dict[tuple[int, str | None], list[Event]] = defaultdict(list)
    copies = set()
    for event in sorted((event for event in events if event.rows), key=certainty):
        keys = [(year, names.theme_of(event.name)) for year in event.years]
        may_be = _is_same_fight if event.article else _may_be
        if not event.core and any(may_be(event, other) for key in keys for other in kept[key]):
            copies.add(event)
        else:
            for key in keys:
                kept[key].append(event)
    return [event for event in events if event not in copies]


def _may_be(one: Event, other: Event) -> bool:
    if one.days and other.days and not one.days & other.days:
        return False
    places = [{place for row in each.rows for place in row.locations} for each in (one, other)]
    km = one.point.km_from(other.point)
    is_near = bool(places[0] & places[1]) or (km is not None and km < _SAME_FIELD_KM)
    own = names.proper_words(one.name)
    return is_near or (bool(own) and own == names.proper_words(other.name))


def _is_same_fight(one: Event, other: Event) -> bool:
    """Wikipedia too may have both a siege and a battle of one town and year, with no day to tell them apart."""
    if one.days or other.days or {each.name.split()[0] for each in (one, other)} != {"Battle", "Siege"}:
        return False
    km = one.point.km_from(other.point)
    return km is not None and km < 1 and names.proper_words(one.name) == names.proper_words(other.name)
