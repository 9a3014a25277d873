"""People who have signed in, and the accounts that an operator has linked them to."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import select, update

from timepoint_api.caller import OWNER_NAMESPACE, SIGN_IN_NAMESPACE, Caller, Identity, Scope
from timepoint_api.errors import InvalidArguments, NotFound
from timepoint_api.model import Model
from timepoint_edge.access.client import Client
from timepoint_edge.oauth.tables import sign_ins
from timepoint_runtime.database import Database


class Profile(Model):
    """What the provider says of someone. The id is made of its issuer and subject, never of an email address."""

    id: str
    name: str | None
    email: str | None
    email_verified: bool


class Person(Profile):
    user_id: str  # Whose credits, tier and drafts they use.
    person_id: str  # Whose teams and bookings. No key has any, so a link to a key's user leaves this as it is.
    signed_in_at: datetime

    def as_client(self, scopes: Iterable[Scope], address: str) -> Client:
        caller = Caller(Identity.PERSON, self.user_id, frozenset(scopes), self.name, self.email, self.email_verified)
        return Client(caller, address, person_id=self.person_id)


@dataclass(frozen=True)
class People:
    database: Database

    async def welcome(self, profile: Profile) -> None:
        latest = profile.model_dump() | {"signed_in_at": datetime.now(UTC)}
        insert = self.database.insert(sign_ins).values(user_id=profile.id, person_id=profile.id, **latest)
        async with self.database.write() as connection:
            await connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=latest))

    async def listed(self) -> list[Person]:
        async with self.database.read() as connection:
            rows = await connection.execute(select(sign_ins).order_by(sign_ins.c.signed_in_at))
        return [Person(**row._asdict()) for row in rows]

    async def named(self, sign_in_id: str) -> Person:
        async with self.database.read() as connection:
            row = (await connection.execute(select(sign_ins).filter_by(id=sign_in_id))).first()
        if row is None:
            raise NotFound("Nobody has signed in with that id.", "`timepoint users list` gives the ids.")
        return Person(**row._asdict())

    async def link(self, sign_in_id: str, account: str) -> Person:
        """Nothing is moved or deleted, so unlinking gives back all that the sign-in had."""
        if not account or not account.isprintable() or account.startswith(OWNER_NAMESPACE):
            raise InvalidArguments("That is not an account.", "Name the user of a key, or another sign-in.")
        if account.startswith(SIGN_IN_NAMESPACE):
            other = await self.named(account)
            return await self._act_as(sign_in_id, other.user_id, other.person_id)
        return await self._act_as(sign_in_id, account, (await self.named(sign_in_id)).person_id)

    async def unlink(self, sign_in_id: str) -> Person:
        return await self._act_as(sign_in_id, sign_in_id, sign_in_id)

    async def _act_as(self, sign_in_id: str, user_id: str, person_id: str) -> Person:
        change = update(sign_ins).filter_by(id=sign_in_id).values(user_id=user_id, person_id=person_id)
        async with self.database.write() as connection:
            await connection.execute(change)
        return await self.named(sign_in_id)
