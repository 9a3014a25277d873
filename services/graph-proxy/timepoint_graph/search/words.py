"""Turns text into words, the same way for a moment and for a query, so that their spellings meet.

The index stores what this gives, so a change here needs a migration that indexes every moment again.
"""

import re
from functools import lru_cache

import Stemmer
from anyascii import anyascii

from timepoint_graph.date_parsing import ORDINALS

_LONGEST_WORD = 40
_SMALL_WORDS = """
a about after against an and are as at be been before being between but by did do does during for from had has have he
her him his i in into is it its of off on onto or over she so than that the their them then there these they this those
through to under up upon was were when where which while who whom whose with within
"""
_SKIPPED = frozenset(_SMALL_WORDS.split())
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_NUMBERS = {
    **{word: str(n) for names in (_CARDINALS.split(), _ROMAN.split(), ORDINALS) for n, word in enumerate(names, 1)},
    "twenty": "20",
    "thirty": "30",
    "eighty": "80",
    "hundred": "100",
}
_ONE_SPELLING = {
    "world war i|world war 1|world war one|first world war|1st world war|ww i|ww 1|wwi|ww1": "world war wwi",
    "world war ii|world war 2|world war two|second world war|2nd world war|ww ii|ww 2|wwii|ww2": "world war wwii",
    "us|usa|united states of america": "united states",
    "uk": "united kingdom",
    "ussr": "soviet union",
    "un": "united nations",
    "eu": "european union",
    "the new world": "americas",
    "mlk": "martin luther king",
    "fdr": "franklin roosevelt",
    "d day": "dday",
    "ninety five": "95",
    "st": "saint",
    "mt": "mount",
}
_SPELLINGS = {phrase: spelling for phrases, spelling in _ONE_SPELLING.items() for phrase in phrases.split("|")}
_PHRASES = re.compile(rf" ({'|'.join(_SPELLINGS)})\b")
_IN_PHRASES = frozenset(max(phrase.split(), key=len) for phrase in _SPELLINGS)  # Most texts have none of these.
# The stemmer would give a civilization the stem of a civil war, and the United States that of "unite".
_KEPT_APART = {"civilization": "civiliz", "civilizations": "civiliz", "united": "united"}
_STEMMER = Stemmer.Stemmer("english", maxCacheSize=0)
# Apostrophes, the dots of initials and the endings of ordinals. The second pattern rules most texts out sooner.
_MARKS = re.compile(r"\b[dl]'|'s\b|['`]|(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\d)(?:st|nd|rd|th)\b")
_MAY_HAVE_MARKS = re.compile(r"['`]|\.[a-z]|\d[snrt]")
_NOT_ASCII, _CHINESE = re.compile(r"[^\x00-\x7f]+"), re.compile("[\u3400-\u9fff]")
_SPACED = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_OUR, _ISE = re.compile(r"(?<=\w{3})our(?=s?$)"), re.compile(r"(?<=\w{3})is(?=e[ds]?$|ations?$|ing$)")
_HISSED, _DOUBLED = re.compile("t?s?ch|sh|cz|ts|z"), re.compile(r"(.)(?=\1)")
_HEARD = str.maketrans("cqw", "kkv", "aeiouyh")


def words(text: str) -> list[str]:
    """Without accents, case or small words. "Henry VIII" and "henry the 8th" give the same."""
    if not text.isascii():
        text = _NOT_ASCII.sub(_in_ascii, text)
    if _MAY_HAVE_MARKS.search(text := text.lower()):
        text = _MARKS.sub("", text)
    found = text.encode().translate(_SPACED).decode().split()
    if not _IN_PHRASES.isdisjoint(found):
        found = _PHRASES.sub(_one_spelling, " " + " ".join(found)).split()
    return [_NUMBERS.get(word) or word[:_LONGEST_WORD] for word in found if word not in _SKIPPED]


def _in_ascii(letters: re.Match[str]) -> str:
    return anyascii(_CHINESE.sub(r" \g<0> ", letters[0]))  # Chinese has no spaces to split on.


def _one_spelling(phrase: re.Match[str]) -> str:
    return " " + _SPELLINGS[phrase[1]]


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    american = _OUR.sub("or", _ISE.sub("iz", word)) if "is" in word or "our" in word else word
    return _KEPT_APART.get(american) or str(_STEMMER.stemWord(american))


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


def sound(word: str) -> str:
    """The same for most spellings of a name: Genghis and Ghengis, Chernobyl and Tschernobil."""
    return _DOUBLED.sub("", _HISSED.sub("s", word).replace("ph", "f").translate(_HEARD))
