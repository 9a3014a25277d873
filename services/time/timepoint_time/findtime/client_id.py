"""The id by which the Time API knows this installation, kept where findtime's own client keeps it."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from timepoint_time.settings import TimeSettings

LONGEST = 128


def client_id(settings: TimeSettings, environment: Mapping[str, str]) -> str:
    return (settings.client_id or _kept_id(_state_dir(settings, environment) / "mcp-client-id"))[:LONGEST]


def _state_dir(settings: TimeSettings, environment: Mapping[str, str]) -> Path:
    if settings.state_dir:
        return settings.state_dir
    if state_home := environment.get("XDG_STATE_HOME", "").strip():
        return Path(state_home, "findtime")
    return Path(environment.get("HOME") or Path.home(), ".findtime")


def _kept_id(file: Path) -> str:
    with suppress(OSError, UnicodeError):
        if (kept := file.read_text(encoding="ascii").strip()) and kept.isprintable():
            return kept
    made = f"mcp-{uuid.uuid4()}"
    with suppress(OSError):  # On a read-only file system the id lasts as long as the process.
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(made, encoding="ascii")
    return made
