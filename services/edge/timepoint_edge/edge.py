"""The edge's parts, wired once."""

from collections.abc import AsyncIterator, Set
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from timepoint_api.tools import Toolset
from timepoint_edge.access.challenges import Challenges
from timepoint_edge.access.credentials import Credentials
from timepoint_edge.access.keys import KeyStore
from timepoint_edge.access.known_keys import KnownKeys
from timepoint_edge.calls import Calls
from timepoint_edge.limits.buckets import Buckets, LocalBuckets
from timepoint_edge.limits.limiter import Limiter
from timepoint_edge.limits.tiers import Tiers
from timepoint_edge.offers import Offer
from timepoint_edge.settings import EdgeSettings
from timepoint_edge.usage import UsageLog
from timepoint_runtime.limits import LimitSettings
from timepoint_runtime.runtime import Runtime
from timepoint_runtime.tool_mode import ToolModeSettings

if TYPE_CHECKING:
    from timepoint_edge.oauth.sign_in import OAuth


@dataclass(frozen=True)
class Edge:
    runtime: Runtime
    settings: EdgeSettings
    offer: Offer  # All that this process serves. An endpoint offers a part of it.
    keys: KeyStore
    credentials: Credentials
    challenges: Challenges
    limiter: Limiter
    calls: Calls
    sign_in: "OAuth | None"

    @classmethod
    @asynccontextmanager
    async def open(
        cls, runtime: Runtime, toolsets: Set[Toolset], buckets: Buckets | None = None, sign_in: "OAuth | None" = None
    ) -> AsyncIterator["Edge"]:
        settings = EdgeSettings.read(runtime.environment)
        limiter = Limiter(buckets or LocalBuckets(), Tiers(runtime.services), LimitSettings.read(runtime.environment))
        answer_only = ToolModeSettings.read(runtime.environment).answer_only
        keys = KeyStore(runtime.database)
        known_keys = KnownKeys(keys)
        usage = UsageLog(runtime.database, runtime.settings.retention_days)
        async with known_keys.kept_fresh(), usage.kept():
            yield cls(
                runtime,
                settings,
                Offer(frozenset(toolsets), answer_only=answer_only, can_sign_in=sign_in is not None),
                keys,
                Credentials(known_keys, limiter, settings.admin_key, sign_in),
                Challenges(sign_in),
                limiter,
                Calls(runtime.services, settings.edge_concurrency, usage.record, has_teams=Toolset.TEAMS in toolsets),
                sign_in,
            )
