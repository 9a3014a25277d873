"""Workers running inside the test's process, called as their users call them: JSON in, JSON out."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

from timepoint_api.caller import ANONYMOUS, Caller, Identity, Scope
from timepoint_api.catalog import CATALOG
from timepoint_cli import workers
from timepoint_runtime.runtime import Runtime

SIGNING_SECRET = "a-secret-that-only-the-tests-use-0123456789"


def key_of(user_id, *scopes):
    return Caller(Identity.KEY, user_id, frozenset(map(Scope, scopes or ("read", "generate"))))


def person(user_id, *scopes, email_verified=True):
    granted = frozenset(map(Scope, scopes)) or frozenset(Scope) - {Scope.ADMIN}
    return Caller(Identity.PERSON, user_id, granted, user_id.title(), f"{user_id}@example.com", email_verified)


@dataclass
class Gateway:
    runtime: Runtime

    async def call(self, tool, caller=ANONYMOUS, /, **arguments):
        """The tool's result. A failure raises its Refusal."""
        return json.loads(await self.runtime.services.send(CATALOG[tool], json.dumps(arguments).encode(), caller))


@asynccontextmanager
async def gateway(environment, *services):
    async with Runtime.open(environment) as runtime:
        await workers.migrate(runtime, services)
        async with workers.running(runtime, services):
            yield Gateway(runtime)
