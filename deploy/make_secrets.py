"""Adds the secrets that Compose and the trial overlay need to an env file, and keeps those that it has.

python3 deploy/make_secrets.py .env
"""

import re
import secrets
import sys
from pathlib import Path

NAMES = (
    "MCP_SIGNING_SECRET",
    "TIMEPOINT_ADMIN_KEY",
    "NATS_PASSWORD",
    "NATS_CLIENT_PASSWORD",
    "REDIS_PASSWORD",
    "POSTGRES_PASSWORD",
)


def add_missing(path: Path) -> None:
    path.touch(mode=0o600)
    text = path.read_text(encoding="utf-8-sig")
    missing = [name for name in NAMES if not re.search(rf"^(export )?{name} *= *\S", text, re.MULTILINE)]
    with path.open("a") as file:
        if missing and text and not text.endswith("\n"):
            file.write("\n")
        # A letter comes first, as NATS would read a value that starts with a digit as a number.
        file.writelines(f"{name}=s{secrets.token_hex(24)}\n" for name in missing)


if __name__ == "__main__":
    add_missing(Path(sys.argv[1] if sys.argv[1:] else ".env"))
