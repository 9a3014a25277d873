"""findtime's answer-only mode. The edge leaves tools out of its listing, and the time worker refuses them."""

from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from timepoint_runtime.settings import Settings


def _usual_spelling(mode: str) -> str:
    return "answer-only" if mode.lower() in ("answer-only", "answer_only", "answer") else mode.lower()


class ToolModeSettings(Settings):
    mode: Annotated[Literal["full", "answer-only"], BeforeValidator(_usual_spelling)] = Field(
        "full",
        alias="FINDTIME_MCP_TOOL_MODE",
        validation_alias=AliasChoices("FINDTIME_MCP_TOOL_MODE", "FINDTIME_MCP_TOOLS"),
        description="answer-only cuts the clock tools down to answer_time_question, help and diagnostics.",
    )

    @property
    def answer_only(self) -> bool:
        return self.mode == "answer-only"
