"""Private NATS, Redis and PostgreSQL servers on free loopback ports."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg

from tests.support.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """A context manager. It can also be stopped and started again, on the same port and data."""

    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="timepoint-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def is_ready(self):
        return is_listening(self.port)

    def start(self):
        self.process = subprocess.Popen(
            self.command(), cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(self.is_ready, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Nats(Server):
    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def command(self):
        return ["nats-server", "-a", "127.0.0.1", "-p", str(self.port), "-js", "-sd", self.folder]


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class Postgres(Server):
    stop_signal = signal.SIGINT
    user = "postgres" if os.geteuid() == 0 else None

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}"

    def prepare(self):
        self.bin = max(Path("/usr/lib/postgresql").glob("*/bin"))
        if self.user:
            shutil.chown(self.folder, self.user)
        initdb = [self.bin / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-N", "300"]
        return [self.bin / "postgres", "-D", "data", *options]

    def is_ready(self):
        return subprocess.run([self.bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]).returncode == 0

    async def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        async with self._connect() as connection:
            await connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    @asynccontextmanager
    async def _connect(self):
        connection = await asyncpg.connect(f"{self.url}/postgres")
        try:
            yield connection
        finally:
            await connection.close()
