"""A moment as search sees it: its words, and how much each says about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from timepoint_graph.moments import STARTER_PREFIX, Moment, Place
from timepoint_graph.search.lexicon import wider_names
from timepoint_graph.search.words import stem, words

NAME, FIGURE, PLACE, SENTENCE, TAG, MENTION = 1.0, 0.85, 0.75, 0.7, 0.65, 0.5
_LONGEST_TITLE = 9  # Words. A longer name is a sentence, and may name much in passing.
LONGEST_TEXT = 2000
_APART = " and "  # No phrase runs on past it, and it is no word of the index.


@dataclass(frozen=True)
class Profile:
    names: tuple[frozenset[str], ...]
    strengths: Mapping[str, float]  # By stem.
    words: tuple[str, ...]


class Wording(NamedTuple):
    """All that the index keeps of a profile, which is far quicker to make."""

    words: list[str]
    in_names: list[str]


def wording_of(moment: Moment) -> Wording:
    texts = _texts(_names(moment), moment.figures, moment.place, moment.tags, moment.summary[:LONGEST_TEXT])
    in_names = words(texts.pop(NAME))
    return Wording(words(_APART.join(texts.values())) + in_names, in_names)


def profile_of(moment: Moment) -> Profile:
    return _profile(_names(moment), moment.figures, moment.place, moment.tags, moment.summary[:LONGEST_TEXT])


def words_of(moment: Moment) -> set[str]:
    return set(profile_of(moment).words)


def roots_of(text: str) -> tuple[str, ...]:
    """Its stems, in order."""
    return tuple(map(stem, _words(text)))


@lru_cache(maxsize=2000)
def _words(text: str) -> tuple[str, ...]:
    """Kept, since many moments share a place or tags."""
    return tuple(words(text))


def _names(moment: Moment) -> tuple[str, ...]:
    # Only a starter moment's slug is worded apart from its name.
    return (moment.name, *moment.aliases, *([moment.slug] if moment.id.startswith(STARTER_PREFIX) else []))


def _texts(
    names: tuple[str, ...], figures: tuple[str, ...], place: Place, tags: tuple[str, ...], summary: str
) -> dict[float, str]:
    titles: list[str] = []
    sentences: list[str] = []
    for name in names:
        (sentences if len(name.split()) > _LONGEST_TITLE else titles).append(name)
    return {
        MENTION: summary,
        TAG: _APART.join(tags),
        SENTENCE: _APART.join(sentences),
        PLACE: _APART.join([str(place), *wider_names(place)]),
        FIGURE: _APART.join(figures),
        NAME: _APART.join(titles),
    }


@lru_cache(maxsize=2000)
def _profile(
    names: tuple[str, ...], figures: tuple[str, ...], place: Place, tags: tuple[str, ...], summary: str
) -> Profile:
    said: list[str] = []
    strengths: dict[str, float] = {}
    for strength, text in _texts(names, figures, place, tags, summary).items():
        if text:
            said += _words(text)
            strengths |= dict.fromkeys(roots_of(text), strength)
    return Profile(tuple(frozenset(roots) for roots in map(roots_of, names) if roots), strengths, tuple(said))
