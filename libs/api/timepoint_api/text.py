"""People's own words, made fit to show to others."""

import re

# With the marks that reverse the text after them, which in a calendar's title would be the other person's name.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
