"""Each service, started with the command and the environment that its manifest gives it.

Only addresses differ: the servers' names become loopback ports, and each process takes a port of its own.
"""

import os
import re
from contextlib import AsyncExitStack

import pytest

from tests.deploy.conftest import manifests
from tests.support.processes import Process, timepoint
from tests.support.servers import Postgres, Redis
from tests.support.shipped import shipped_nats
from timepoint_api.tools import Service

pytestmark = pytest.mark.deploy


def in_kubernetes(secrets, compose):
    objects = manifests("trial")
    maps = {each["metadata"]["name"]: each["data"] for each in objects if each["kind"] == "ConfigMap"}
    for workload in (each for each in objects if each["kind"] in ("Deployment", "Job")):
        [container] = workload["spec"]["template"]["spec"]["containers"]
        environment = {}
        for source in container["envFrom"]:
            environment |= maps[source["configMapRef"]["name"]] if "configMapRef" in source else secrets
        for variable in container["env"]:
            environment[variable["name"]] = re.sub(r"\$\((\w+)\)", r"{\1}", variable["value"]).format(**environment)
        yield workload["metadata"]["name"], (container["command"], environment)


def in_compose(secrets, compose):
    for name, service in compose["services"].items():
        if "build" in service:
            yield name, (service["command"], service["environment"])


@pytest.fixture
async def addresses(secrets):
    with (
        shipped_nats(secrets) as nats,
        Redis("--requirepass", secrets["REDIS_PASSWORD"]) as redis,
        Postgres() as postgres,
    ):
        async with postgres.connect() as admin:
            await admin.execute("CREATE USER timepoint")
            await admin.execute("CREATE DATABASE timepoint OWNER timepoint")
        yield {"@nats:4222": nats.port, "@redis:6379": redis.port, "@postgres:5432": postgres.port}


def on_loopback(environment, addresses):
    for address, port in addresses.items():
        environment = {name: value.replace(address, f"@127.0.0.1:{port}") for name, value in environment.items()}
    return environment | {"TIMEPOINT_DATA_DIR": f"{os.devnull}/read-only"}


@pytest.mark.parametrize("workloads", [in_kubernetes, in_compose])
async def test_the_services_start_as_they_are_deployed_and_answer(workloads, secrets, compose, addresses):
    commands = {
        name: (on_loopback(environment, addresses), *command[command.index("timepoint") + 1 :])
        for name, (command, environment) in workloads(secrets, compose)
    }
    assert set(commands) == {"migrate", "edge", *Service}

    migration = await timepoint(*commands.pop("migrate"))
    assert migration.returncode == 0, migration.stderr
    async with AsyncExitStack() as stack:
        running = {name: await stack.enter_async_context(Process(*command)) for name, command in commands.items()}
        for check in (["smoke", running["edge"].url], ["doctor"]):
            checked = await timepoint(running["edge"].environment, *check)
            assert checked.returncode == 0, checked.stdout + checked.stderr
