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


class ClockchainSettings(Settings):
    clockchain_url: BaseUrl | None = Field(
        None, description="A Clockchain, open or hosted, without /api/v1. Unset: the built-in graph."
    )
    clockchain_service_key: str | None = Field(
        None, repr=False, pattern=r"^[ -~]+$", description="Sent to Clockchain as X-Service-Key."
    )
    clockchain_writer_token: str | None = Field(
        None, repr=False, pattern=r"^[ -~]+$", description="Sent with writes, for a Clockchain that asks for one."
    )
    timeout_seconds: float = Field(
        5,
        alias="TIMEPOINT_CLOCKCHAIN_TIMEOUT_SECONDS",
        gt=0,
        description="How long one request to Clockchain may take.",
    )
    call_budget: int = Field(
        400,
        alias="TIMEPOINT_CLOCKCHAIN_CALL_BUDGET",
        ge=10,
        description="Requests to Clockchain after which a tool call stops widening, and says `truncated`.",
    )
    cache_seconds: float = Field(
        30,
        alias="TIMEPOINT_GRAPH_CACHE_SECONDS",
        ge=0,
        description="How long Clockchain's public answers are reused. 0 turns the cache off.",
    )
    cache_megabytes: int = Field(
        32, alias="TIMEPOINT_GRAPH_CACHE_MEGABYTES", ge=1, description="The most that the cache holds, counted as text."
    )
