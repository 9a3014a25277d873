"""`timepoint serve` and `timepoint run`."""

from enum import StrEnum
from typing import Annotated

import typer

from timepoint_api.tools import Service, ToolGroup, Toolset, ToolsetName
from timepoint_cli import hosting, session
from timepoint_cli.session import EnvFile


class Transport(StrEnum):
    HTTP = "http"
    STDIO = "stdio"


class Schemas(StrEnum):
    INPUT = "input"


TOOLSETS: dict[str, ToolsetName] = {each.value: each for each in Toolset} | {each.value: each for each in ToolGroup}

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Default: MCP_PORT, PORT or 8000. 0 takes a free one.")
]
Toolsets = Annotated[
    str, typer.Option(help=f"What to offer, comma-separated. Parts of history: {', '.join(ToolGroup)}.")
]

ALL_TOOLSETS = ",".join(Toolset)
SERVICES = ("edge", *Service)


def serve(
    transport: Annotated[Transport, typer.Option(help="How clients connect.")] = Transport.HTTP,
    host: Annotated[str | None, typer.Option(help="Default: MCP_HOST or 127.0.0.1.")] = None,
    port: Port = None,
    toolsets: Toolsets = ALL_TOOLSETS,
    tools: Annotated[str | None, typer.Option(help="On stdio, offer only these tools, comma-separated.")] = None,
    schemas: Annotated[Schemas | None, typer.Option(help="On stdio, list tools without output schemas.")] = None,
    env_file: EnvFile = None,
) -> None:
    """Run every service in one process."""
    offered = _read_toolsets(toolsets)
    if transport is Transport.STDIO:
        # The host picks the working folder, so a .env there may be anyone's.
        environment = session.environment(dotenv=False)
        session.complete(hosting.serve_stdio(environment, offered, tools, output_schemas=schemas is None))
    elif tools is not None or schemas:
        session.fail("--tools and --schemas are for stdio. Over HTTP, add ?tools= or ?schemas= to the client's URL.")
    else:
        session.complete(hosting.serve_http(session.environment(), offered, host, port))


def run(
    service: Annotated[str, typer.Argument(help=f"One of {', '.join(SERVICES)}.")],
    host: Annotated[str | None, typer.Option(help="Default: MCP_HOST or 0.0.0.0.")] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Default: for the edge MCP_PORT, PORT or 8000; for a worker a free port."),
    ] = None,
    toolsets: Annotated[str, typer.Option(help="What the edge offers, comma-separated.")] = ALL_TOOLSETS,
    env_file: EnvFile = None,
) -> None:
    """Run one service of a deployment on NATS. A worker serves probes and metrics on its port."""
    if service not in SERVICES:
        session.fail(f"There is no service {service!r}. Choose from {', '.join(SERVICES)}.")
    if service == "edge":
        session.complete(hosting.run_edge(session.environment(), _read_toolsets(toolsets), host, port))
    else:
        session.complete(hosting.run_worker(session.environment(), Service(service), host, port))


def _read_toolsets(names: str) -> frozenset[ToolsetName]:
    asked = {name.strip().lower() for name in names.strip(", ").split(",")}
    if not asked <= {"all", *TOOLSETS}:
        session.fail(f"--toolsets takes any of {', '.join(TOOLSETS)}, not {names!r}.")
    return frozenset(Toolset) if "all" in asked else frozenset(TOOLSETS[name] for name in asked)
