"""Codes and tokens in the database. All that descend from one consent are a family, and are revoked together."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any
from uuid import uuid4

from sqlalchemy import Update, select, update

from timepoint_api.model import Model
from timepoint_edge.access.keys import hash_of
from timepoint_edge.oauth.metrics import REUSED_TOKENS
from timepoint_edge.oauth.people import Person
from timepoint_edge.oauth.tables import sign_ins, tokens
from timepoint_edge.oauth.terms import Terms
from timepoint_runtime.database import Database


class Kind(StrEnum):
    CODE = "code"
    ACCESS = "access"
    REFRESH = "refresh"
    VISIT = "visit"  # The cookie of someone who signed in on a booking page.

    @property
    def prefix(self) -> str:
        return f"tp_{self}_"


LIFETIMES = {
    Kind.CODE: timedelta(minutes=5),
    Kind.ACCESS: timedelta(hours=1),
    Kind.REFRESH: timedelta(days=30),
    Kind.VISIT: timedelta(days=7),
}


class Token(Model):
    hash: str
    family: str
    person: Person
    terms: Terms
    expires_at: datetime
    revoked_at: datetime | None

    @property
    def works(self) -> bool:
        return not self.revoked_at and datetime.now(UTC) < self.expires_at


@dataclass(frozen=True)
class TokenStore:
    """Changes to one person's tokens take turns, so that none is issued into a family that is being revoked."""

    database: Database

    async def begin_family(self, kind: Kind, sign_in_id: str, terms: Terms) -> str:
        secret, row = _new(kind, uuid4().hex, sign_in_id, terms)
        async with self.database.write() as connection:
            await connection.execute(tokens.insert(), row)
        return secret

    async def find(self, kind: Kind, secret: str) -> Token | None:
        """Also one that is used, revoked or lately expired."""
        if not secret.startswith(kind.prefix):
            return None
        query = select(tokens, sign_ins).join(sign_ins).where(tokens.c.hash == hash_of(secret), tokens.c.kind == kind)
        async with self.database.read() as connection:
            row = (await connection.execute(query)).mappings().first()
        return None if row is None else Token.model_validate({**row, "person": dict(row)})

    async def redeem(self, token: Token, successors: Mapping[Kind, Terms]) -> dict[Kind, str] | None:
        """A code or refresh token works once. If it comes again, one of its two bearers stole it, and both lose it."""
        spend = update(tokens).filter_by(hash=token.hash, used_at=None, revoked_at=None)
        new = {kind: _new(kind, token.family, token.person.id, terms) for kind, terms in successors.items()}
        async with self.database.write(lock=f"tokens:{token.person.id}") as connection:
            if (await connection.execute(spend.values(used_at=datetime.now(UTC)))).rowcount:
                await connection.execute(tokens.insert(), [row for _, row in new.values()])
                return {kind: secret for kind, (secret, _) in new.items()}
            await connection.execute(_revocation(family=token.family))
        REUSED_TOKENS.inc()
        return None

    async def revoke(self, sign_in_id: str, **match: str) -> None:
        """All of a person's tokens, or those of one `family` or `kind`."""
        async with self.database.write(lock=f"tokens:{sign_in_id}") as connection:
            await connection.execute(_revocation(sign_in_id=sign_in_id, **match))

    async def access_revoked_since(self, instant: datetime) -> list[str]:
        query = select(tokens.c.hash).where(tokens.c.revoked_at >= instant, tokens.c.kind == Kind.ACCESS)
        async with self.database.read() as connection:
            return list(await connection.scalars(query))


def _new(kind: Kind, family: str, sign_in_id: str, terms: Terms) -> tuple[str, dict[str, Any]]:
    secret = kind.prefix + secrets.token_hex(32)
    return secret, {
        "hash": hash_of(secret),
        "kind": kind,
        "family": family,
        "sign_in_id": sign_in_id,
        "terms": terms.model_dump(mode="json", exclude_defaults=True),
        "expires_at": datetime.now(UTC) + LIFETIMES[kind],
    }


def _revocation(**match: str) -> Update:
    now = datetime.now(UTC)
    return update(tokens).filter_by(revoked_at=None, **match).where(tokens.c.expires_at > now).values(revoked_at=now)
