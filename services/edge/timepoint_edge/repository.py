"""The SQL for API keys and the usage log. That of sign-in is in oauth/repository.py, which loads only with it."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ARRAY, Row, delete, func, literal, select, update

from timepoint_api.errors import InvalidArguments, NotFound
from timepoint_edge.access.client import ApiKey
from timepoint_edge.access.keys import DEFAULT_WRITE_LIMIT, KEY_PREFIX, KEY_SCOPES, KeyRequest, hash_of
from timepoint_edge.tables import api_keys, usage_logs
from timepoint_runtime.database import Database

_SHOWN_CHARACTERS = 12


@dataclass(frozen=True)
class KeyRepository:
    """Reads and writes API keys. Only a key's hash is stored."""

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


@dataclass(frozen=True)
class UsageRepository:
    """Writes and prunes the rows of the usage log."""

    database: Database

    async def add(self, rows: Sequence[Mapping[str, Any]]) -> None:
        async with self.database.write() as connection:
            if self.database.is_postgres:  # One statement, with an array a column, costs a third of one for each row.
                columns = [usage_logs.c[name] for name in rows[0]]
                arrays = (literal([row[each.key] for row in rows], ARRAY(each.type)) for each in columns)
                await connection.execute(usage_logs.insert().from_select(columns, select(*map(func.unnest, arrays))))
            else:
                await connection.execute(usage_logs.insert(), rows)

    async def delete_before(self, cutoff: datetime, limit: int) -> int:
        """Delete at most `limit` old rows, and return how many. Adopted rows stay."""
        old = select(usage_logs.c.id).where(usage_logs.c.timestamp < cutoff, ~usage_logs.c.adopted).limit(limit)
        async with self.database.write(lock="pruning usage") as connection:
            return (await connection.execute(delete(usage_logs).where(usage_logs.c.id.in_(old)))).rowcount
