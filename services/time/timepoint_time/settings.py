"""The time worker's settings. They keep findtime's names, so that its users' set-ups carry over."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field

from timepoint_runtime.settings import BaseUrl, Settings

_HEADER_VALUE = r"^[\x20-\x7e]+$"
_BINDING_HEADERS = {
    "slack_team": "X-Slack-Team-ID",
    "workspace_id": "X-Findtime-Workspace-ID",
    "install_id": "X-Findtime-Install-ID",
}


def _variable(default: Any, *names: str, description: str, **rules: Any) -> Any:
    """A setting with several names, of which the first that is set wins."""
    return Field(default, validation_alias=AliasChoices(*names), description=description, **rules)


class TimeSettings(Settings):
    api_key: str | None = _variable(
        None,
        *("FINDTIME_API_KEY", "TIME_API_KEY", "FINDTIME_MCP_API_KEY", "FINDTIME_TIME_API_KEY"),
        description="Sends the time tools to findtime's Time API. Unset: the built-in engine.",
        repr=False,
        pattern=_HEADER_VALUE,
    )
    api_url: BaseUrl = _variable(
        "https://time-api.findtime.io",
        *("TIME_API_BASE_URL", "FINDTIME_TIME_API_BASE_URL"),
        description="Where the Time API is. Any path is dropped.",
    )
    api_timeout_ms: int = Field(
        15_000, alias="TIME_API_TIMEOUT_MS", ge=1, description="How long to wait before the built-in engine answers."
    )
    binding_type: str = _variable(
        "",
        *("FINDTIME_BINDING_TYPE", "FINDTIME_MCP_BINDING_TYPE"),
        description="What the Time API key is bound to: slack_team, workspace_id or install_id.",
    )
    binding_value: str | None = _variable(
        None,
        *("FINDTIME_BINDING_VALUE", "FINDTIME_MCP_BINDING_VALUE"),
        description="The id that the key is bound to.",
        repr=False,
        pattern=_HEADER_VALUE,
    )
    binding_header: str | None = _variable(
        None,
        *("FINDTIME_BINDING_HEADER", "FINDTIME_MCP_BINDING_HEADER"),
        description="The header for that id, in place of the one that its type implies.",
        pattern=r"^[A-Za-z0-9_-]+$",
    )
    client_id: str | None = _variable(
        None,
        *("FINDTIME_MCP_CLIENT_ID", "FINDTIME_MCP_INSTALL_ID"),
        description="Names this installation to the Time API. Unset: made once and kept.",
        pattern=_HEADER_VALUE,
    )
    state_dir: Path | None = Field(
        None,
        alias="FINDTIME_MCP_STATE_DIR",
        description="Where the client id is kept. Default: $XDG_STATE_HOME/findtime, or else ~/.findtime.",
    )
    client_type: str = _variable(
        "stdio", "FINDTIME_MCP_CLIENT_TYPE", "TIME_API_CLIENT_TYPE", description="Shown in get_api_diagnostics."
    )
    usage_telemetry: str = _variable(
        "false",
        *("FINDTIME_MCP_USAGE_TELEMETRY_ENABLED", "FINDTIME_MCP_INSTRUMENTATION_ENABLED"),
        description="Accepted and ignored: no telemetry is ever sent.",
    )

    @property
    def api_origin(self) -> str:
        url = urlsplit(self.api_url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"

    @property
    def binding(self) -> dict[str, str]:
        header = self.binding_header or _BINDING_HEADERS.get(self.binding_type.lower())
        return {header: self.binding_value} if header and self.binding_value else {}
