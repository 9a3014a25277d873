"""How names are filed. The index is written and read with these, so they need no other library."""

import re
import unicodedata
from enum import IntEnum
from pathlib import Path

INDEX_PATH = Path(__file__).with_name("places.sqlite")

_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "&": " and "}
    | {"\N{LATIN SMALL LETTER DOTLESS I}": "i"}
    | dict.fromkeys("'`\u2018\u2019\u02bb\u02bc", "")
)
_SHORT_FORMS = {"saint": "st", "sankt": "st", "sainte": "ste", "fort": "ft", "mount": "mt"}
_INITIALS = re.compile(r"(?<=\b\w)\.(?=\w\b)")
_WORD = re.compile(r"[^\W_]+")


class Standing(IntEnum):
    """How strong a place's claim to a name is."""

    CODE = 0  # "TX" or "FRA": qualifies a city, and names an area only in capitals
    OTHER = 1  # one of GeoNames' alternate names, which are noisy
    MAIN = 2
    SETTLED = 3  # wins over every namesake


def fold(name: str) -> str:
    """Drop case, accents and punctuation, so that "St. John's" and "saint johns" are one key."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    words = _WORD.findall(_INITIALS.sub("", bare.translate(_PLAIN_LETTERS)))
    return " ".join(_SHORT_FORMS.get(word, word) for word in words)
