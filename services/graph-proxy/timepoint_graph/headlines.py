"""Names for events that come with only a sentence."""

import re
import textwrap
from functools import lru_cache

from timepoint_graph.moments import Moment

_LONGEST = 100
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{4})\.\s+(?=[A-Z])")


@lru_cache(2048)
def headline(summary: str) -> str:
    """A name for an event that comes with only a sentence."""
    sentence = _SENTENCE_END.split(summary)[0].removesuffix(".")
    shortened = " ".join(sentence.split())
    if len(shortened) > _LONGEST:
        rest_of_word = shortened[_LONGEST + 1 :].partition(" ")[0]  # What follows that only slows `shorten`.
        shortened = textwrap.shorten(shortened[: _LONGEST + 1] + rest_of_word, _LONGEST, placeholder="…")
    return shortened if len(shortened) > 1 or len(sentence) <= 1 else sentence[: _LONGEST - 1] + "…"


def is_untitled(moment: Moment) -> bool:
    name, summary = moment.name, moment.summary
    return name.lstrip()[:1] == summary.lstrip()[:1] and name == headline(summary)  # The first test is far quicker.
