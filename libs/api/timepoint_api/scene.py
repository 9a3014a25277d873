"""What a model adds when it renders a moment. Generation writes it, and graph-proxy keeps it with the moment."""

from pydantic import Field

from timepoint_api.model import Model


class Character(Model):
    name: str
    role: str = ""
    description: str = ""


class Line(Model):
    speaker: str
    text: str


class Scene(Model):
    setting: str = ""
    narrative: str = ""
    characters: list[Character] = Field(default_factory=list)
    dialogue: list[Line] = Field(default_factory=list)
    sources: list[str] = Field(default_factory=list)
