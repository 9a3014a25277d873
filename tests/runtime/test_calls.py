"""What every call gets, on NATS and in one process alike."""

import asyncio
import json
from contextlib import asynccontextmanager, nullcontext

import pytest

from tests.support.gateway import key_of
from tests.support.waiting import eventually
from timepoint_api import wire
from timepoint_api.caller import ANONYMOUS, Scope
from timepoint_api.errors import (
    CredentialRequired,
    InternalError,
    InvalidArguments,
    MissingScope,
    Overloaded,
    Refusal,
    Unavailable,
)
from timepoint_api.ledger import NotEnoughCredits
from timepoint_api.model import Arguments, Model
from timepoint_api.tools import Operation, Service, Tool, Toolset
from timepoint_runtime.bus import Message
from timepoint_runtime.runtime import Runtime, Worker


class Question(Arguments):
    text: str = "nothing"
    limit: int = 1
    cities: list[str] | None = None


class Echo(Model):
    user: str | None
    question: Question


def tool(name, scope):
    return Tool(
        name=name,
        title=name,
        purpose=name,
        toolset=Toolset.TIME,
        scope=scope,
        service=Service.TIME,
        takes=Question,
        returns=Echo,
    )


ECHO, PAID_ECHO = tool("echo", Scope.READ), tool("paid_echo", Scope.GENERATE)
INTERNAL_ECHO = Operation(name="echo", service=Service.TIME, takes=Question, returns=Echo)


async def echo(caller, question):
    return Echo(user=caller.user_id, question=question)


@asynccontextmanager
async def serving(environment, handler=echo):
    routes = [operation.served_by(handler) for operation in (ECHO, PAID_ECHO, INTERNAL_ECHO)]
    async with (
        Runtime.open(environment) as runtime,
        Worker(Service.TIME, lambda _: nullcontext(routes)).running(runtime),
    ):
        yield runtime.services


async def test_the_worker_learns_who_is_calling_and_checks_the_scope_itself(environment):
    async with serving(environment) as services:
        assert (await services.call(PAID_ECHO, Question(), key_of("ada"))).user == "ada"
        with pytest.raises(MissingScope):
            await services.call(PAID_ECHO, Question(), key_of("ada", "read"))
        with pytest.raises(CredentialRequired):
            await services.call(PAID_ECHO, Question(), ANONYMOUS)
        with pytest.raises(Refusal, match="internal"):
            await services.call(INTERNAL_ECHO, Question(), key_of("ada", "admin"))


async def test_arguments_are_read_as_the_client_meant_them(embedded):
    async with serving(embedded) as services:
        reply = await services.send(ECHO, b'{"text": null, "limit": "50", "cities": "[\\"Oslo\\"]"}', ANONYMOUS)
    assert json.loads(reply)["question"] == {"text": "nothing", "limit": 50, "cities": ["Oslo"]}


@pytest.mark.parametrize(
    ("body", "named"),
    [(b'{"limit": "12px"}', "limit"), (b'{"lmit": 1}', "lmit"), (b'{"cities": ["\\u0000"]}', "NUL"), (b"{", "JSON")],
)
async def test_a_bad_argument_is_named(embedded, body, named):
    async with serving(embedded) as services:
        with pytest.raises(InvalidArguments, match=named):
            await services.send(ECHO, body, ANONYMOUS)


async def test_a_refusal_arrives_whole_and_a_bug_arrives_as_a_trace_id(environment):
    async def fail(caller, question):
        if question.text == "poor":
            raise NotEnoughCredits(price=5, balance=2, get_credits="Ask.")
        raise RuntimeError("db.internal:5432")

    async with serving(environment, fail) as services:
        with pytest.raises(NotEnoughCredits) as poor:
            await services.call(ECHO, Question(text="poor"))
        with pytest.raises(InternalError) as bug:
            await services.call(ECHO, Question())
    assert poor.value.details["credits_available"] == 2
    assert "db.internal" not in json.dumps(bug.value.to_wire())


async def test_with_no_worker_the_error_is_retryable(environment):
    async with Runtime.open(environment) as runtime:
        with pytest.raises(Unavailable) as refused:
            await runtime.services.call(ECHO, Question())
    assert refused.value.retryable


async def test_calls_run_together_up_to_the_bound_and_are_refused_beyond_it(environment):
    running, release = [], asyncio.Event()

    async def hold(caller, question):
        running.append(question)
        await release.wait()
        return await echo(caller, question)

    async with serving(environment | {"TIMEPOINT_WORKER_CONCURRENCY": "3"}, hold) as services:
        held = asyncio.gather(*(services.call(PAID_ECHO, Question(), key_of("ada")) for _ in range(3)))
        await eventually(lambda: len(running) == 3)
        with pytest.raises(Overloaded):
            await services.call(ECHO, Question())
        release.set()
        assert len(await held) == 3


@pytest.mark.parametrize(
    ("headers", "code"),
    [({wire.DEADLINE: "1"}, "timed_out"), ({"authorization": "Bearer forged"}, "invalid_credential")],
)
async def test_expired_work_and_bad_tokens_never_reach_the_handler(environment, headers, code):
    async with serving(environment) as services:
        reply = await services.bus.request(ECHO.subject, Message(b"{}", headers), 10)
    assert reply.headers[wire.ERROR] == json.loads(reply.body)["code"] == code


async def test_a_worker_answers_service_discovery(split):
    async with serving(split) as services:
        await services.call(ECHO, Question())
        stats = json.loads((await services.bus.request("$SRV.STATS.time", Message(b"", {}), 10)).body)
    assert {each["subject"]: each["num_requests"] for each in stats["endpoints"]}["timepoint.v1.time.echo"] == 1
