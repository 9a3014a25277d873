"""API keys in the database. Only a key's hash is stored."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any
from uuid import uuid4

from pydantic import AwareDatetime, Field, StringConstraints, field_validator
from sqlalchemy import Row, select, update

from timepoint_api.caller import CLOCK_SCOPES, Scope
from timepoint_api.errors import InvalidArguments, NotFound
from timepoint_api.model import Arguments
from timepoint_edge.access.client import RESERVED_NAMESPACES, ApiKey
from timepoint_edge.tables import api_keys
from timepoint_runtime.database import Database

KEY_PREFIX = "tp_mcp_"
KEY_SCOPES = frozenset({Scope.READ, Scope.GENERATE, Scope.ADMIN}) | CLOCK_SCOPES
DEFAULT_WRITE_LIMIT = 10
_SHOWN_CHARACTERS = 12

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class KeyRequest(Arguments):
    user_id: Label
    name: Label = "default"
    scopes: list[Scope] = Field(default=[Scope.READ, Scope.GENERATE], min_length=1)
    write_rate_limit: int = Field(default=DEFAULT_WRITE_LIMIT, ge=0, le=1_000_000_000)
    expires_at: AwareDatetime | None = None

    @field_validator("user_id")
    @classmethod
    def _is_no_sign_in(cls, user_id: str) -> str:
        if user_id.startswith(RESERVED_NAMESPACES):
            raise ValueError(f"Ids that start with {' or '.join(RESERVED_NAMESPACES)} are kept for people")
        return user_id

    @field_validator("scopes")
    @classmethod
    def _suit_a_key(cls, scopes: list[Scope]) -> list[Scope]:
        if not KEY_SCOPES.issuperset(scopes):
            raise ValueError(f"A key may hold only {', '.join(sorted(KEY_SCOPES))}")
        return scopes

    @field_validator("expires_at")
    @classmethod
    def _is_to_come(cls, expires_at: datetime) -> datetime:
        if not datetime.now(UTC) < expires_at < datetime(9999, 1, 1, tzinfo=UTC):
            raise ValueError("The time must be in the future, and before the year 9999")
        return expires_at


@dataclass(frozen=True)
class KeyStore:
    database: Database

    async def create(self, request: KeyRequest) -> tuple[str, ApiKey]:
        """The key's secret, which cannot be had again, and its record."""
        secret = KEY_PREFIX + secrets.token_hex(32)
        insert = api_keys.insert().values(
            id=uuid4(),
            key_hash=hash_of(secret),
            key_prefix=secret[:_SHOWN_CHARACTERS],
            created_at=datetime.now(UTC),
            **request.model_dump(),
        )
        async with self.database.write() as connection:
            return secret, _key_from((await connection.execute(insert.returning(api_keys))).one())

    async def listed(self, user_id: str | None = None) -> list[ApiKey]:
        return await self._where(*([] if user_id is None else [api_keys.c.user_id == user_id]))

    async def find(self, key_hash: str) -> ApiKey | None:
        return next(iter(await self._where(api_keys.c.key_hash == key_hash)), None)

    async def revoke(self, reference: str) -> ApiKey:
        """Revoke the key with this id, prefix or secret. Doing so twice changes nothing."""
        key = await self._named_by(reference.strip())
        revoked_at = key.revoked_at or datetime.now(UTC)
        async with self.database.write() as connection:
            await connection.execute(update(api_keys).where(api_keys.c.id == key.key_id).values(revoked_at=revoked_at))
        return key.model_copy(update={"revoked_at": revoked_at})

    async def hashes_revoked_since(self, instant: datetime) -> list[str]:
        async with self.database.read() as connection:
            return list(await connection.scalars(select(api_keys.c.key_hash).where(api_keys.c.revoked_at >= instant)))

    async def mark_used(self, hashes: Collection[str]) -> None:
        touch = update(api_keys).where(api_keys.c.key_hash.in_(hashes)).values(last_used_at=datetime.now(UTC))
        async with self.database.write(lock="last use of keys") as connection:
            await connection.execute(touch)

    async def _named_by(self, reference: str) -> ApiKey:
        if key := await self.find(hash_of(reference)):
            return key
        match [key for key in await self.listed() if reference in (str(key.key_id), key.key_prefix)]:
            case []:
                raise NotFound("No key has that id or prefix.", "List the keys to find it.")
            case [key]:
                return key
            case _:
                raise InvalidArguments("Several keys have that prefix.", "Name the key by its id.")

    async def _where(self, *conditions: Any) -> list[ApiKey]:
        async with self.database.read() as connection:
            rows = await connection.execute(select(api_keys).where(*conditions).order_by(api_keys.c.created_at))
        return [_key_from(row) for row in rows]


def _key_from(row: Row[Any]) -> ApiKey:
    """An adopted row may name scopes that never existed, and have null or 0 for its limit."""
    return ApiKey.model_validate(
        {
            **row._asdict(),
            "key_id": row.id,
            "scopes": [scope for scope in row.scopes or () if scope in KEY_SCOPES],
            "write_rate_limit": max(row.write_rate_limit or DEFAULT_WRITE_LIMIT, 1),
        }
    )
