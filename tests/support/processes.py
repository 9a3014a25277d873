"""Real `timepoint` processes on free loopback ports.

async with Process(embedded, "serve") as server: ...  # server.url
async with deployment(split, "edge", "generation", "generation") as (edge, first, second):
    await first.kill()
    await first.start()
"""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp

from tests.support.servers import free_port
from tests.support.waiting import eventually

TIMEPOINT = [sys.executable, "-m", "timepoint_cli"]


def isolated(environment):
    """The given settings and none of the developer's."""
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG", "TMPDIR") if name in os.environ}
    return inherited | {"TIMEPOINT_ENV_FILE": os.devnull} | environment


async def timepoint(environment, *arguments, stdin="", cwd=None):
    """Run a command to its end. The result has returncode, stdout and stderr."""
    command = [*TIMEPOINT, *map(str, arguments)]
    return await asyncio.to_thread(
        subprocess.run, command, env=isolated(environment), input=stdin, cwd=cwd, capture_output=True, text=True
    )


class Process:
    """A server that keeps its port across restarts. What it wrote is in `output`, and is shown if the test fails."""

    def __init__(self, environment, *arguments, port=None):
        self.environment, self.arguments = environment, arguments
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._folder = tempfile.TemporaryDirectory(prefix="timepoint-")
        self.log = Path(self._folder.name, "output")

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_):
        await self.close()

    @property
    def output(self):
        return self.log.read_text()

    def launch(self):
        """Start without waiting."""
        command = [*TIMEPOINT, *self.arguments, "--host", "127.0.0.1", "--port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=isolated(self.environment), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    async def start(self):
        self.launch()
        await self.until_ready()

    async def until_ready(self):
        async def is_ready():
            assert self.process.poll() is None, f"timepoint {' '.join(self.arguments)} stopped:\n{self.output}"
            return await self.probe("/readyz") == 200 or await asyncio.sleep(0.1)

        await eventually(is_ready, seconds=120)

    async def probe(self, path):
        """The HTTP status, or None if nothing answers."""
        try:
            async with aiohttp.request("GET", self.url + path, timeout=aiohttp.ClientTimeout(5)) as response:
                return response.status
        except (aiohttp.ClientError, TimeoutError):
            return None

    async def stop(self, how=signal.SIGTERM):
        """The exit code."""
        self.process.send_signal(how)
        await eventually(lambda: self.process.poll() is not None)
        return self.process.returncode

    async def kill(self):
        await self.stop(signal.SIGKILL)

    async def restart(self):
        await self.stop()
        await self.start()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    async def close(self):
        if self.process:
            await self.kill()
            print(self.output, end="")
        self._folder.cleanup()


@asynccontextmanager
async def deployment(environment, *services):
    """One `timepoint run` for each name, all ready. Each brings its own tables up to date."""
    processes = [Process(environment, "run", str(service)) for service in services]
    try:
        for process in processes:
            process.launch()
        for process in processes:
            await process.until_ready()
        yield processes
    finally:
        await asyncio.gather(*(process.close() for process in processes))
