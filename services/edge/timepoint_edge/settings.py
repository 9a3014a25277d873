"""The edge's settings. The size of each rate limit is in timepoint_runtime.limits."""

from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, IPvAnyNetwork, RedisDsn

from timepoint_runtime.settings import Settings


def _entries(text: str) -> list[str]:
    return [entry.rstrip("/") for entry in text.lower().replace(",", " ").split()]


def _redis_url(url: str) -> str:
    RedisDsn(url)
    return url


def _tool_mode(text: str) -> str:
    return "answer-only" if text.lower() in ("answer-only", "answer_only", "answer") else text.lower()


CommaSeparated = BeforeValidator(_entries)


class EdgeSettings(Settings):
    redis_url: Annotated[str, AfterValidator(_redis_url)] | None = Field(
        None,
        repr=False,
        description="Redis, where replicas share rate limits: redis:// or rediss://. Unset: each counts for itself.",
    )
    admin_key: str | None = Field(
        None,
        validation_alias=AliasChoices("TIMEPOINT_ADMIN_KEY", "FLASH_ADMIN_KEY"),
        repr=False,
        description="What X-Admin-Key must match on /admin routes. Unset: they refuse everyone.",
    )
    api_key: str | None = Field(
        None,
        alias="TIMEPOINT_API_KEY",
        repr=False,
        description="The caller on stdio. Unset: the machine's owner, with no limit and no charge.",
    )
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], CommaSeparated] = Field(
        (),
        alias="TIMEPOINT_TRUSTED_PROXIES",
        description="Addresses or networks whose X-Forwarded-For is believed, comma-separated.",
    )
    allowed_hosts: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (),
        alias="TIMEPOINT_ALLOWED_HOSTS",
        description="Host names to answer to, on any port, beside loopback and the public URL's. Unset: any.",
    )
    allowed_origins: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (),
        alias="TIMEPOINT_ALLOWED_ORIGINS",
        description="Web origins whose pages may call, beside loopback and the public URL. * allows all.",
    )
    edge_concurrency: int = Field(
        1024,
        alias="TIMEPOINT_EDGE_CONCURRENCY",
        ge=1,
        description="Calls that one edge keeps in flight to each service. It holds four times as many requests in all.",
    )
    tool_mode: Annotated[Literal["full", "answer-only"], BeforeValidator(_tool_mode)] = Field(
        "full",
        validation_alias=AliasChoices("FINDTIME_MCP_TOOL_MODE", "FINDTIME_MCP_TOOLS"),
        description="answer-only cuts the clock tools down to answer_time_question, help and diagnostics.",
    )
    clockchain_url: str | None = Field(None, repr=False, description="/health says whether this is set.")

    @property
    def answer_only(self) -> bool:
        return self.tool_mode == "answer-only"
