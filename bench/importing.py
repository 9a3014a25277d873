"""What `timepoint import` costs, beside the last release, and whether ten times the rows cost ten times as much."""

import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.baselines import released
from bench.history import invented
from bench.rig.load import WrongReply
from bench.rig.meters import cpu_seconds
from bench.tables import Table, at_least, ratio, targets
from tests.support.databases import NO_STARTER
from tests.support.processes import isolated
from tests.support.servers import Postgres

FEW, MANY = 2_000, 20_000  # Events.
ROWS_PER_EVENT = {"events": 1, "links": invented.LINKS_PER_MOMENT}
SQLITE, POSTGRES, RELEASE = "SQLite", "PostgreSQL", "The release, on SQLite"
ROWS_A_CPU_SECOND = 6000  # Three times 100,000 moments and 300,000 links in 200 s.


class Run(NamedTuple):
    seconds: float  # Of CPU, with PostgreSQL's.
    megabytes: float


async def prepare() -> None:
    released()


async def measure() -> list[Table]:
    runs: dict[tuple[str, str, int], Run] = {}
    with tempfile.TemporaryDirectory(prefix="timepoint-") as folder, Postgres("-c", "fsync=on") as postgres:
        files = {size: _files(Path(folder), size) for size in (0, FEW, MANY)}
        for where, size in (*itertools.product((SQLITE, POSTGRES), (FEW, MANY)), (RELEASE, MANY)):
            environment = {"TIMEPOINT_DATA_DIR": tempfile.mkdtemp(dir=folder)} | NO_STARTER
            if where == POSTGRES:
                environment["DATABASE_URL"] = await postgres.new_database()
            setting = (released() if where == RELEASE else sys.executable, environment, postgres.pid)
            # The first makes the tables.
            starting = min(_import(*setting, files[0]["events"], 0).seconds for _ in range(3 if size == FEW else 2))
            for kind, file in files[size].items():
                run = _import(*setting, file, size * ROWS_PER_EVENT[kind])
                runs[where, kind, size] = run._replace(seconds=run.seconds - starting)
    rows = [[where, kind, size * ROWS_PER_EVENT[kind], *run] for (where, kind, size), run in runs.items()]
    heading = ["Into", "File", "Rows", "CPU s", "Peak MB"]
    return [Table("Importing a CSV file, less what an empty one takes", heading, rows), _targets(runs)]


def _targets(runs: dict[tuple[str, str, int], Run]) -> Table:
    ours, release = (sum(runs[where, kind, MANY].seconds for kind in ROWS_PER_EVENT) for where in (SQLITE, RELEASE))
    rate = round(MANY * sum(ROWS_PER_EVENT.values()) / ours)
    rows = [
        at_least(f"{MANY:,} moments with three links each into SQLite, rows a CPU second", rate, ROWS_A_CPU_SECOND),
        ratio("The same, over the release", ours, release, "CPU s", 1 / 3),
    ]
    for where in (SQLITE, POSTGRES):
        few, many = (runs[where, "links", size] for size in (FEW, MANY))
        rows.append(ratio(f"{where}: ten times the links", many.seconds, few.seconds, "CPU s", 12))
    few, many = (max(runs[POSTGRES, kind, size].megabytes for kind in ROWS_PER_EVENT) for size in (FEW, MANY))
    return targets("Importing", *rows, ratio("Peak memory for ten times the rows", many, few, "MB", 2))


def _files(folder: Path, size: int) -> dict[str, Path]:
    events = (
        (each.id.partition(":")[2], each.name, each.date, each.place, each.summary, *each.figures, *each.tags)
        for each in map(invented.moment, range(size))
    )
    links = (
        (source.partition(":")[2], kind, target.partition(":")[2], weight, invented.REASON)
        for source, kind, target, weight in invented.links(size)
    )
    return {
        "events": _written(folder / f"events-{size}.csv", "id name date place summary figures tags", events),
        "links": _written(folder / f"links-{size}.csv", "from type to weight reason", links),
    }


def _written(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(itertools.chain([header.split()], rows))
    return path


def _import(python: str | Path, environment: dict[str, str], postgres: int, file: Path, rows: int) -> Run:
    command, before = [python, "-m", "timepoint_cli", "import", file], cpu_seconds(postgres)
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, env=isolated(environment), stdout=output, stderr=output) as process:
            peak, ended = 0.0, 0
            while not ended:
                time.sleep(0.05)
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss / 1e6)
                ended, _, used = os.wait4(process.pid, os.WNOHANG)
        output.seek(0)
        said = output.read()
    if not said.endswith(f"\n{rows:,} imported, 0 unchanged, 0 skipped.\n"):
        raise WrongReply(f"Importing {file.name} said {said[-1000:]}")
    return Run(used.ru_utime + used.ru_stime + cpu_seconds(postgres) - before, peak)
