"""Runs the real split, with two edges, until Ctrl-C: by Compose, or else as local processes with throwaway data."""

import asyncio
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.hosts import docker_answers
from tests.support.servers import is_listening
from tests.support.shipped import ROOT, make_secrets
from tests.support.split import Split, local_split
from timepoint_cli import session
from timepoint_cli.hosting import welcome
from timepoint_cli.listening import ListenerSettings

SETTINGS_FILE = Path(".cache/up.env")


def by_compose() -> None:
    make_secrets(ROOT / ".env")
    compose = ["docker", "compose", *sys.argv[1:]]
    print(welcome(f"http://127.0.0.1:{session.environment().get('PORT', 8000)}"), flush=True)
    signal.signal(signal.SIGINT, lambda *_: None)  # Compose gets it too, and stops its containers.
    status = subprocess.run([*compose, "up", "--build"], cwd=ROOT).returncode
    subprocess.run([*compose, "down"], cwd=ROOT)
    sys.exit(status)


async def as_processes() -> None:
    living = asyncio.current_task()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: living.cancelling() or living.cancel())
    settings = session.environment()
    port = ListenerSettings.read(settings).port
    if is_listening(port):
        session.fail(f"Port {port} is in use. Set PORT to another.")
    print("No Docker engine answers, so this starts local processes. Their data ends with them.", flush=True)
    with suppress(asyncio.CancelledError):
        async with local_split(settings, port=port) as split:
            describe(split)
            await asyncio.Event().wait()


def describe(split: Split) -> None:
    SETTINGS_FILE.parent.mkdir(exist_ok=True)
    SETTINGS_FILE.touch(mode=0o600)
    SETTINGS_FILE.write_text("".join(f"{name}={value}\n" for name, value in split.connections.items()))
    for name, process in split.each():
        print(f"{name:14} {process.url}  log: {process.log}")
    print(f"To reach it from a command: timepoint --env-file {SETTINGS_FILE} doctor")
    print(welcome(split.url), flush=True)


if __name__ == "__main__":
    if docker_answers():
        by_compose()
    else:
        with session.one_line_errors():
            asyncio.run(as_processes())
        SETTINGS_FILE.unlink(missing_ok=True)
