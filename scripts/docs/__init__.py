"""The generated part of the manual. `make docs` writes it, and a test fails when it is stale."""

import json
from pathlib import Path

from scripts.docs import asyncapi, settings, tools
from timepoint_api.catalog import CATALOG
from timepoint_edge.protocol.tools import listing_of

FOLDER = Path(__file__).parents[2] / "docs" / "reference"


def pages() -> dict[Path, str]:
    snapshots = {
        f"schemas/{name}.json": json.dumps(
            listing_of(tool).model_dump(mode="json", by_alias=True, exclude_none=True), indent=2, ensure_ascii=False
        )
        for name, tool in CATALOG.items()
    }
    texts = {"tools.md": tools.page(), "settings.md": settings.page(), "asyncapi.yaml": asyncapi.document()}
    return {FOLDER / name: text.rstrip() + "\n" for name, text in (texts | snapshots).items()}
