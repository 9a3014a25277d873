"""What renders moments and plays their characters: Flash, or any OpenAI-compatible model."""

import re
from dataclasses import dataclass
from typing import Protocol

from timepoint_api.errors import Unavailable
from timepoint_generation.images import Image
from timepoint_generation.orders import ChatOrder, MomentOrder, Rendering, Turn

FLASH = "flash"
MODEL = "model"

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f]")


class GraphUnavailable(Unavailable):
    """The engine is well, but cannot read the graph. Trying again is cheap, so the job waits for it."""


@dataclass(frozen=True)
class Pending:
    render_id: str


@dataclass(frozen=True)
class Rendered:
    rendering: Rendering
    image: Image | None


@dataclass(frozen=True)
class Said:
    reply: str
    model: str


class Engine(Protocol):
    """`Unavailable` means that another try may work. Any other refusal ends the job in a refund."""

    async def render(self, owner: str, order: MomentOrder, render_id: str | None) -> Pending | Rendered:
        """Begin a render, or look at the one that an earlier call left pending."""

    async def hide(self, owner: str, render_id: str) -> None:
        """Take a render out of public view."""

    async def answer(self, owner: str, order: ChatOrder, history: list[Turn]) -> Said: ...


def tidy(text: str | None, most: int) -> str:
    """An engine's text, made fit to store and bounded, so that a result that was paid for can always be delivered."""
    text = _CONTROL_CHARACTERS.sub("", text or "").strip()
    return text if len(text) <= most else f"{text[: most - 1]}…"
