"""A moment's address: /year/month/day/time/country/region/city/slug. It is only ever compared, never interpreted."""

import re
from functools import lru_cache

from anyascii import anyascii

from timepoint_api.calendar_names import MONTHS
from timepoint_graph.moments import Place
from timepoint_runtime.dates import Date

UNKNOWN = "-"
_LONGEST_SLUG = 60
_WORD = re.compile("[a-z0-9]+")


def make_path(date: Date, place: Place, name: str) -> str:
    month = date.month and MONTHS[date.month - 1].lower()
    when = f"{date.year or UNKNOWN}/{month or UNKNOWN}/{date.day or UNKNOWN}/{date.time or UNKNOWN}"
    where = [(part and slug(part)) or UNKNOWN for part in (place.country, place.region, place.city)]
    return f"/{when}/{'/'.join(where)}/{slug(name) or 'moment'}"


def slug(text: str) -> str:
    """Lower-case ASCII words and hyphens, from any script."""
    return _slug(text[:300])


@lru_cache(1024)  # Rows share their places and their source.
def _slug(text: str) -> str:
    words = _WORD.findall(anyascii(text).lower().replace("'", ""))
    if len(whole := "-".join(words)) <= _LONGEST_SLUG:
        return whole
    fitting = whole[: _LONGEST_SLUG + 1].split("-")[:-1]
    is_too_long = len(words[len(fitting)]) > _LONGEST_SLUG  # Only such a word is cut.
    return whole[:_LONGEST_SLUG] if is_too_long else "-".join(fitting)


def with_outer_slash(path: str) -> str:
    """Paths are accepted with or without their outer slashes."""
    return "/" + path.strip().strip("/")
