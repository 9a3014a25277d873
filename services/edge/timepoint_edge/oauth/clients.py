"""MCP clients: those that registered, and those that are named by the address of a metadata document."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import SplitResult, urlsplit

from mcp.shared.auth import InvalidScopeError, OAuthClientInformationFull
from pydantic import AnyUrl, Field, field_validator
from sqlalchemy import delete, select, update

from timepoint_api.caller import Scope
from timepoint_edge.oauth.settings import LOOPBACK_HOSTS, is_safe_for_secrets
from timepoint_edge.oauth.tables import clients
from timepoint_edge.oauth.terms import grantable
from timepoint_runtime.database import Database

KEPT_UNUSED = timedelta(days=7)
KEPT_AFTER_USE = timedelta(days=365)
MOST_UNUSED = 10_000
LONGEST_URL = 1000

# Any other scheme is taken for an installed app's own, such as cursor: or com.example.app:.
_SCHEMES_OF_THE_BROWSER = {
    "http",
    "https",
    "javascript",
    "vbscript",
    "data",
    "blob",
    "file",
    "about",
    "ftp",
    "ws",
    "wss",
}
# The SDK compares secrets as they are, so they are stored so. Without a token, one opens nothing.
_STORED = {"client_id", "client_secret", "client_name", "redirect_uris", "token_endpoint_auth_method", "grant_types"}


class OAuthClient(OAuthClientInformationFull):
    client_name: str | None = Field(None, max_length=200)
    redirect_uris: list[AnyUrl] = Field(min_length=1, max_length=20)

    @field_validator("redirect_uris")
    @classmethod
    def _can_keep_a_code(cls, uris: list[AnyUrl]) -> list[AnyUrl]:
        for uri in uris:
            if uri.scheme in _SCHEMES_OF_THE_BROWSER and not is_safe_for_secrets(str(uri)):
                raise ValueError("A redirect must use https, http on loopback, or an app's own scheme")
            if uri.fragment is not None or uri.username or uri.password or len(str(uri)) > LONGEST_URL:
                raise ValueError(f"A redirect may have no fragment or user, and at most {LONGEST_URL} characters")
        return uris

    @field_validator("grant_types")
    @classmethod
    def _those_we_serve(cls, grant_types: list[str]) -> list[str]:
        return [each for each in ("authorization_code", "refresh_token") if each in grant_types]

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri and _on_any_port(redirect_uri) in map(_on_any_port, self.redirect_uris):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)

    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Whatever it registered with, since it learns of more scopes as it goes. The person decides."""
        names = (requested_scope or "").split()
        if Scope.ADMIN in names:
            raise InvalidScopeError("The admin scope is never granted by sign-in. Use an API key.")
        return [*grantable(names)]


def _on_any_port(uri: AnyUrl) -> SplitResult:
    """An installed app listens on whichever loopback port is free."""
    parts = urlsplit(str(uri))
    if parts.hostname in LOOPBACK_HOSTS:
        return parts._replace(netloc=parts.netloc.removesuffix(f":{parts.port}"))
    return parts


@dataclass(frozen=True)
class Clients:
    database: Database

    async def find(self, client_id: str) -> OAuthClient | None:
        if not client_id.isprintable():
            return None
        async with self.database.read() as connection:
            registration = await connection.scalar(select(clients.c.registration).filter_by(id=client_id))
        return None if registration is None else OAuthClient.model_validate(registration)

    async def save(self, client: OAuthClient) -> None:
        row = {"registration": client.model_dump(mode="json", include=_STORED)}
        expires_at = datetime.now(UTC) + KEPT_UNUSED
        insert = self.database.insert(clients).values(id=client.client_id, expires_at=expires_at, **row)
        async with self.database.write() as connection:
            await connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=row))

    async def keep(self, client_id: str) -> None:
        expires_at = datetime.now(UTC) + KEPT_AFTER_USE
        async with self.database.write() as connection:
            await connection.execute(update(clients).filter_by(id=client_id).values(expires_at=expires_at))

    async def forget_surplus(self) -> None:
        """Anyone may register, so only the newest of those who never got a token are kept."""
        unused = select(clients.c.id).where(clients.c.expires_at <= datetime.now(UTC) + KEPT_UNUSED)
        surplus = unused.order_by(clients.c.expires_at.desc()).offset(MOST_UNUSED)
        async with self.database.write(lock="pruning sign-in") as connection:
            await connection.execute(delete(clients).where(clients.c.id.in_(surplus)))
