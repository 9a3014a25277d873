"""Weighs a query's words by how rare they are, and finds what a misspelt one meant."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from string import ascii_lowercase

from rapidfuzz.distance import OSA

from timepoint_graph.search.lexicon import kin_of
from timepoint_graph.search.query import Query, Term
from timepoint_graph.search.words import sound, stem

# Words, each with the number of moments that use it. Only those near the query's are needed.
Vocabulary = Mapping[str, int]

COMMON = 500  # Moments that use a word.
_SUSPECT = 2  # A word that so few use may be a slip that someone else made too.
_LONGEST_CORRECTED = 24
_KIN, _SLIP, _FAR_FETCHED = 0.8, 0.8, 0.2


def informed(query: Query, vocabulary: Vocabulary, moments: int) -> Query:
    uses: Counter[str] = Counter()
    for word, count in vocabulary.items():
        uses[stem(word)] += count
    return replace(query, terms=tuple(_informed(term, vocabulary, uses, moments) for term in query.terms))


def may_be_misspelt(word: str, uses: int) -> bool:
    return uses <= _SUSPECT and 3 <= len(word) <= _LONGEST_CORRECTED and word.isalpha()


def one_slip_from(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return {
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts),
        *(head + letter + tail[skip:] for head, tail in cuts for letter in ascii_lowercase for skip in (0, 1)),
    }


def _informed(term: Term, vocabulary: Vocabulary, uses: Mapping[str, int], moments: int) -> Term:
    own = stem(term.word)
    guesses = dict.fromkeys(kin_of(own), _KIN)
    corrected = None
    if may_be_misspelt(term.word, uses[own]):
        distances = {word: _distance(term.word, word) for word in vocabulary if stem(word) != own}
        nearest = sorted(distances, key=lambda word: (distances[word] - math.log1p(vocabulary[word]) / 20, word))[:4]
        likely = [word for word in nearest if distances[word] <= _slips_allowed(term.word)]
        if uses[own] or guesses:
            guesses |= {stem(word): _SLIP for word in likely if distances[word] <= 1 and len(word) > 4}
        elif likely:
            corrected = likely[0]
            guesses = dict.fromkeys(kin_of(stem(corrected)), _KIN) | dict.fromkeys(map(stem, likely), _SLIP)
        else:
            guesses = {stem(word): _FAR_FETCHED for word in nearest if distances[word] <= len(term.word) / 2}
    count = uses[stem(corrected or term.word)]
    # Among few moments an everyday word is rare by chance, so rarity counts only up to a point.
    weight = math.log(1 + (moments + 100) / (count + 3))
    return replace(term, weight=weight, corrected=corrected, guesses=guesses, is_rare=count < COMMON)


def _slips_allowed(word: str) -> float:
    return 0 if len(word) < 4 else 1.25 if len(word) < 6 else 1.5 if len(word) < 8 else 2


def _distance(typed: str, word: str) -> float:
    """Slips of the hand. Those that keep the sound or the letters, or only stop early, count for less."""
    slips: float = OSA.distance(typed, word)
    if len(typed) >= 4 and word.startswith(typed):
        return min(slips, 1.25)
    if slips <= 4 and (sound(typed) == sound(word) or sorted(typed) == sorted(word)):
        return slips * 0.7
    return slips
