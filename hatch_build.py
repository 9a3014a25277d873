"""Builds the time worker's place index whenever the package is built or installed."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PlaceIndexHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            return  # An sdist carries the recipe, and the wheel made from it runs this hook.
        sys.path.insert(0, str(Path(self.root, "services", "time")))
        from timepoint_time.places.build import ensure_index

        index = ensure_index()
        build_data["artifacts"].append(f"/{index.relative_to(self.root).as_posix()}")
