"""The Gateway's credit routes and Billing's status route, with faults to order.

It assumes the worst that is not ruled out: no idempotency, and a spend that overdraws unless `guards_balance` is set.

    async with GatewayStandIn().running() as upstream:
        upstream.balances["ada"] = 5
        upstream.fail_next("spend", Fault.REPLY_LOST)
        async with gateway(environment | upstream.environment, Service.LEDGER_CLIENT): ...
"""

import asyncio
from collections import Counter, defaultdict, deque
from contextlib import asynccontextmanager
from enum import Enum, auto

from aiohttp import web

SERVICE_KEY = "stand-in-service-key"
ROUTES = ("check", "spend", "grant", "billing")


class Fault(Enum):
    DOWN = auto()  # 503, and nothing is applied.
    HANGS = auto()  # Never answered and never applied.
    DELAYED = auto()  # Applied and answered only after `release()`.
    REPLY_HELD = auto()  # Applied at once, and answered only after `release()`.
    REQUEST_LOST = auto()  # The connection drops, and nothing is applied.
    ARRIVES_LATE = auto()  # The connection drops, and it is applied after `release()`.
    REPLY_LOST = auto()  # Applied, and then the connection drops.
    ERROR_AFTER_APPLYING = auto()
    GARBLED = auto()  # Applied, and answered with a page of HTML.
    DECLINES = auto()  # 200 with success: false.
    THROTTLED = auto()
    NOT_FOUND = auto()


_REJECTIONS = {Fault.DOWN: 503, Fault.THROTTLED: 429, Fault.NOT_FOUND: 404}


class GatewayStandIn:
    """Served by aiohttp, because an ASGI app cannot drop its connection."""

    def __init__(self):
        self.balances = Counter()
        self.subscriptions = {}  # A user's (tier, status).
        self.has_grant_route = True
        self.guards_balance = False
        self.spends = []  # The bodies of those that were applied.
        self.grants = []
        self.received = Counter()  # Requests by route, applied or not.
        self.port = 0
        self._lasting = {}
        self._next = defaultdict(deque)
        self._released = asyncio.Event()
        self._runner = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self):
        return {"GATEWAY_URL": self.url, "GATEWAY_SERVICE_KEY": SERVICE_KEY} | self.billing_environment

    @property
    def billing_environment(self):
        return {"BILLING_URL": self.url, "BILLING_SERVICE_KEY": SERVICE_KEY}

    def fail(self, fault, *routes):
        """Until `recover()`. With no route named, all of them fail."""
        self._lasting |= dict.fromkeys(routes or ROUTES, fault)

    def fail_next(self, route, fault):
        self._next[route].append(fault)

    def release(self):
        self._released.set()
        self._released = asyncio.Event()

    def recover(self):
        self._lasting.clear()
        self._next.clear()
        self.release()

    @asynccontextmanager
    async def running(self):
        await self.start()
        try:
            yield self
        finally:
            await self.stop()

    async def start(self):
        """Also after `stop()`, on the same port and with the same balances."""
        app = web.Application()
        app.router.add_get("/internal/credits/check", self._handler("check", self._check))
        app.router.add_post("/internal/credits/spend", self._handler("spend", self._spend))
        app.router.add_post("/internal/credits/grant", self._handler("grant", self._grant))
        app.router.add_get("/internal/billing/status", self._handler("billing", self._billing))
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self):
        """Connections are refused from now on."""
        self.release()
        if runner := self._runner:
            self._runner = None
            await runner.cleanup()

    def _handler(self, route, apply):
        async def handle(request):
            body = await request.json() if request.method == "POST" else request.query
            self.received[route] += 1
            if request.headers.get("X-Service-Key") != SERVICE_KEY:
                return web.json_response({"detail": "Invalid service key"}, status=403)
            if route == "grant" and not self.has_grant_route:
                return web.json_response({"detail": "Not Found"}, status=404)
            fault = self._next[route].popleft() if self._next[route] else self._lasting.get(route)
            return await self._answer(request, fault, lambda: apply(body, request.headers))

        return handle

    async def _answer(self, request, fault, apply):
        if fault in _REJECTIONS:
            return web.json_response({"detail": fault.name}, status=_REJECTIONS[fault])
        if fault is Fault.DECLINES:
            return web.json_response({"success": False, "error": "Account suspended"})
        if fault is Fault.ARRIVES_LATE:
            request.transport.abort()
        if fault in (Fault.HANGS, Fault.DELAYED, Fault.ARRIVES_LATE):
            await self._released.wait()
        reply = None if fault in (Fault.HANGS, Fault.REQUEST_LOST) else apply()
        if fault is Fault.REPLY_HELD:
            await self._released.wait()
        if (reply is None or fault is Fault.REPLY_LOST) and request.transport:
            request.transport.abort()
        if fault is Fault.GARBLED:
            return web.Response(text="<html>Welcome</html>", content_type="text/html")
        if fault is Fault.ERROR_AFTER_APPLYING:
            return web.json_response({"detail": "Internal Server Error"}, status=500)
        return web.json_response(reply)

    def _check(self, query, _):
        balance = self.balances[query["user_id"]]
        return {"sufficient": balance >= int(query["cost"]), "balance": balance}

    def _spend(self, body, _):
        user, cost = body["user_id"], body["cost"]
        if self.guards_balance and self.balances[user] < cost:
            return {"success": False, "transaction_id": None, "balance_after": None, "error": "Insufficient credits"}
        self.balances[user] -= cost
        self.spends.append(body)
        transaction = f"txn-{len(self.spends)}"
        return {"success": True, "transaction_id": transaction, "balance_after": self.balances[user], "error": None}

    def _grant(self, body, _):
        self.balances[body["user_id"]] += body["amount"]
        self.grants.append(body)
        return {"balance": self.balances[body["user_id"]], "granted": body["amount"]}

    def _billing(self, _, headers):
        tier, status = self.subscriptions.get(headers["X-User-Id"], ("free", "active"))
        return {"subscription_tier": tier, "status": status}
