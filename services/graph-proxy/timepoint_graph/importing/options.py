"""What the operator says about the files, and how a file or a row is turned down."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from timepoint_api.text import clip
from timepoint_graph.claims.claim import Claim
from timepoint_graph.date_parsing import DayOrder


@dataclass(frozen=True, kw_only=True)
class Options:
    mapped: Mapping[str, str] = field(default_factory=dict)  # Our field's name, to the file's column.
    day_order: DayOrder | None = None
    encoding: str = "utf-8-sig"
    source: str | None = None
    licence: str | None = None
    model_written: bool = False
    dry_run: bool = False
    replace: bool = False


class Entry(NamedTuple):
    claim: Claim
    is_exported: bool = False  # It comes from our own export, so it is stored as it stands.
    # It is stated only if the graph's moment differs from it, which shows that someone changed it.
    if_changed: bool = False
    former_key: str = ""  # Another key that this row may have been stored under.


@dataclass
class RowContext:
    """What a row needs from the rest of its file, and what there is to say of a row that is kept."""

    day_order_for: Callable[[Iterable[str]], DayOrder | None] = lambda _: None
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, name: str, reason: object) -> None:
        self.warnings.append(f"Kept without its {name}. {reason}")


class BadRow(ValueError):
    """This row is skipped. The message names the cause."""


class BadFile(ValueError):
    """The rest of this file cannot be read. The message names the cause."""


def quoted(text: str) -> str:
    """A value from a file, short and with no control characters, for a message."""
    return repr(clip(text, 60))
