"""One user's dealings with ledger-client, over the bus."""

import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.support.gateway import Gateway, key_of
from timepoint_api import ledger as api
from timepoint_api.errors import Unavailable
from timepoint_ledger.gateway.entry import UNDER_WAY
from timepoint_ledger.tables import journal


async def outlast_leases(runtime):
    """As if a dead worker's entries had waited their time."""
    async with runtime.database.write() as connection:
        await connection.execute(
            journal.update().where(journal.c.state.in_(UNDER_WAY)).values(due_at=datetime.now(UTC))
        )


@dataclass
class Customer:
    deployment: Gateway
    id: str

    async def _call(self, operation, **arguments):
        return await self.deployment.runtime.services.call(operation, operation.takes(**arguments))

    async def balance(self):
        return (await self._call(api.GET_BALANCE, user_id=self.id)).balance

    async def is_served(self):
        """NATS may not yet know of a worker that has just started on another connection."""
        with suppress(Unavailable):
            return await self.balance() is not None

    async def tier(self):
        return (await self._call(api.GET_TIER, user_id=self.id)).tier

    async def account(self, **arguments):
        return await self.deployment.call("get_account", key_of(self.id), **arguments)

    async def charges(self):
        return [(line["credits"], line["status"]) for line in (await self.account())["recent_charges"]]

    async def spend(self, amount, key="job", description="A moment"):
        return await self._call(api.SPEND, user_id=self.id, amount=amount, idempotency_key=key, description=description)

    async def refund(self, key="job"):
        return await self._call(api.REFUND, user_id=self.id, spend_key=key, reason="The render failed")

    async def grant(self, credits, key=None):
        return await self._call(api.GRANT, user_id=self.id, credits=credits, idempotency_key=key or uuid.uuid4().hex)

    async def set_tier(self, tier):
        return await self._call(api.SET_TIER, user_id=self.id, tier=tier)

    async def pending_entries(self):
        """From every page, since other tests' users leave entries that are owed."""
        pages = [await self._call(api.LIST_PENDING)]
        while pages[-1].has_more:
            pages.append(await self._call(api.LIST_PENDING, after=pages[-1].entries[-1].id))
        return [entry for page in pages for entry in page.entries if entry.user_id == self.id]

    async def pending(self):
        return [(entry.kind, entry.state, entry.credits) for entry in await self.pending_entries()]

    async def settle(self, *, applied, entry_id=None):
        return await self._call(api.SETTLE, id=entry_id or (await self.pending_entries())[0].id, applied=applied)
