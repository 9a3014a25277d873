"""A stand-in for findtime's Time API. It knows no times: it records each request and replies as it is told."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse

BODY = {"shape": "anything.v9", "resolved": True, "unheardOf": {"nested": [1, None, "é"]}, "summary": 7}


class TimeApiStandIn:
    def __init__(self):
        self.requests = []
        self.replies = []  # Used up in order; after them, every reply is BODY.
        self.stalls = False

    def replies_with(self, status, body, **headers):
        self.replies.append(JSONResponse(body, status, {name.replace("_", "-"): v for name, v in headers.items()}))

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        await request.body()
        self.requests.append(request)
        while self.stalls and not await request.is_disconnected():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await (self.replies.pop(0) if self.replies else JSONResponse(BODY))(scope, receive, send)
