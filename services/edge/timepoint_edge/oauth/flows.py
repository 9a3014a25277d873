"""Sign-ins that are under way. Only the browser that began one can go on with it."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, delete, select, update

from timepoint_api.errors import Refusal
from timepoint_api.model import Model
from timepoint_edge.access.keys import hash_of
from timepoint_edge.oauth.identity_provider import Handshake
from timepoint_edge.oauth.tables import flows
from timepoint_edge.oauth.terms import Terms
from timepoint_runtime.database import Database

FLOW_LASTS = timedelta(minutes=15)


class FlowEnded(Refusal):
    code = "sign_in_ended"

    def __init__(self) -> None:
        super().__init__(
            "This sign-in is finished, has expired, or was begun in another browser.",
            "Start again from your app or the booking page, in a browser that allows cookies for this site.",
        )


class Flow(Model):
    terms: Terms
    state: str | None = None  # The client's own, which it gets back.
    booking_page: str | None = None  # Where a visitor, who has no client, goes back to.
    handshake: Handshake | None = None  # Set once the person has agreed, and is sent to the provider.


@dataclass(frozen=True)
class Flows:
    database: Database

    async def begin(self, flow: Flow, browser: str) -> str:
        flow_id = secrets.token_urlsafe(32)
        insert = flows.insert().values(
            id_hash=hash_of(flow_id),
            browser_hash=hash_of(browser),
            flow=flow.model_dump(mode="json"),
            expires_at=datetime.now(UTC) + FLOW_LASTS,
        )
        async with self.database.write() as connection:
            await connection.execute(insert)
        return flow_id

    async def find(self, flow_id: str, browser: str) -> Flow:
        async with self.database.read() as connection:
            return _flow_in(await connection.scalar(select(flows.c.flow).where(_is_open(flow_id, browser))))

    async def save(self, flow_id: str, browser: str, flow: Flow) -> None:
        change = update(flows).where(_is_open(flow_id, browser)).values(flow=flow.model_dump(mode="json"))
        async with self.database.write() as connection:
            await connection.execute(change)

    async def end(self, flow_id: str, browser: str) -> Flow:
        removal = delete(flows).where(_is_open(flow_id, browser)).returning(flows.c.flow)
        async with self.database.write() as connection:
            return _flow_in(await connection.scalar(removal))


def _is_open(flow_id: str, browser: str) -> ColumnElement[bool]:
    is_theirs = (flows.c.id_hash == hash_of(flow_id)) & (flows.c.browser_hash == hash_of(browser))
    return is_theirs & (flows.c.expires_at > datetime.now(UTC))


def _flow_in(stored: object) -> Flow:
    if stored is None:
        raise FlowEnded
    return Flow.model_validate(stored)
