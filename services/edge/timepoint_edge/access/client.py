"""What the edge knows about the sender of a request."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from uuid import UUID

from timepoint_api.caller import OWNER_NAMESPACE, SIGN_IN_NAMESPACE, Caller, Identity, Scope
from timepoint_api.model import Model
from timepoint_api.tools import Service

RESERVED_NAMESPACES = (OWNER_NAMESPACE, SIGN_IN_NAMESPACE)


class ApiKey(Model):
    """All that is stored about a key but its hash."""

    key_id: UUID
    key_prefix: str
    user_id: str
    name: str
    scopes: list[Scope]
    write_rate_limit: int
    created_at: datetime | None
    last_used_at: datetime | None
    expires_at: datetime | None
    revoked_at: datetime | None

    @cached_property
    def caller(self) -> Caller:
        return Caller(Identity.KEY, self.user_id, frozenset(self.scopes))

    @property
    def works(self) -> bool:
        has_expired = self.expires_at is not None and self.expires_at <= datetime.now(UTC)
        return not (has_expired or self.revoked_at or self.user_id.startswith(RESERVED_NAMESPACES))


@dataclass(frozen=True, slots=True)
class Client:
    caller: Caller
    address: str = "local"
    key: ApiKey | None = None
    person_id: str | None = None

    def caller_at(self, service: Service) -> Caller:
        """Someone who is linked to an account uses its credits and drafts, and keeps their own teams and bookings."""
        if self.person_id and service is Service.SCHEDULING:
            return replace(self.caller, user_id=self.person_id)
        return self.caller
