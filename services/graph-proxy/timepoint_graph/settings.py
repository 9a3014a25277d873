"""The history graph's settings."""

from pydantic import Field

from timepoint_runtime.settings import BaseUrl, Settings


class GraphSettings(Settings):
    starter_graph: bool = Field(
        True, alias="TIMEPOINT_STARTER_GRAPH", description="Load the model-written starter graph when migrating."
    )
    web_app_url: BaseUrl | None = Field(
        None, description="Where `web_url` links point. Unset: our own explorer, at TIMEPOINT_PUBLIC_URL."
    )
