"""Whether `timepoint import` takes time in step with its rows, and no more memory for more of them."""

import csv
import itertools
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.history import invented
from bench.rig.load import WrongReply
from bench.tables import Table, at_most, targets
from tests.support.processes import TIMEPOINT, isolated
from tests.support.servers import Postgres

FEW, MANY = 3_000, 30_000  # Events.
DATABASES = ("SQLite", "PostgreSQL")
TURNS = (FEW, MANY, FEW)
ROWS_PER_EVENT = {"events": 1, "links": 3}


class Run(NamedTuple):
    seconds: float
    megabytes: float


async def measure() -> list[Table]:
    runs: dict[tuple[str, str, int], list[Run]] = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="timepoint-") as folder, Postgres("-c", "fsync=on") as postgres:
        files = {size: _files(Path(folder), size) for size in (0, FEW, MANY)}
        for size, database in itertools.product(TURNS, DATABASES):
            environment = {"TIMEPOINT_DATA_DIR": tempfile.mkdtemp(dir=folder)}
            if database == "PostgreSQL":
                environment["DATABASE_URL"] = await postgres.new_database()
            _import(environment, files[0]["events"], 0)  # It makes the tables and loads the starter graph.
            starting = _import(environment, files[0]["events"], 0).seconds
            for kind, file in files[size].items():
                run = _import(environment, file, size * ROWS_PER_EVENT[kind])
                runs[database, kind, size].append(run._replace(seconds=run.seconds - starting))

    rows, verdicts = [], []
    for database, kind in dict.fromkeys(key[:2] for key in runs):
        few, many = (Run(*map(statistics.mean, zip(*runs[database, kind, size], strict=True))) for size in (FEW, MANY))
        for size, run in ((FEW, few), (MANY, many)):
            count = size * ROWS_PER_EVENT[kind]
            rows.append([database, kind, count, run.seconds, round(count / run.seconds), round(run.megabytes)])
        verdicts.append(at_most(f"{database}, {kind}: times as long", many.seconds / few.seconds, 12))
        verdicts.append(at_most(f"{database}, {kind}: times the memory", many.megabytes / few.megabytes, 2))
    return [
        Table(
            "Importing a CSV file, less the time that an empty one takes",
            ["Database", "File", "Rows", "Seconds", "Rows/s", "Peak MB"],
            rows,
        ),
        targets("Importing ten times the rows", *verdicts),
    ]


def _files(folder: Path, size: int) -> dict[str, Path]:
    events = (
        (each.id.partition(":")[2], each.name, each.date, each.place, each.summary, *each.figures, *each.tags)
        for each in map(invented.moment, range(size))
    )
    links = (
        (each.source.partition(":")[2], each.type, each.target.partition(":")[2], each.weight, each.reason)
        for each in invented.links(size, size * ROWS_PER_EVENT["links"])
    )
    return {
        "events": _written(folder / f"events-{size}.csv", "id name date place summary figures tags", events),
        "links": _written(folder / f"links-{size}.csv", "from type to weight reason", links),
    }


def _written(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(itertools.chain([header.split()], rows))
    return path


def _import(environment: dict[str, str], file: Path, rows: int) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0.0
        command = [*TIMEPOINT, "import", file]
        with subprocess.Popen(command, env=isolated(environment), stdout=output, stderr=output) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss / 1e6)
                time.sleep(0.01)
        seconds = time.perf_counter() - began
        output.seek(0)
        if not (said := output.read()).endswith(f"\n{rows:,} imported, 0 unchanged, 0 skipped.\n"):
            raise WrongReply(f"Importing {file.name} said {said[-1000:]}")
    return Run(seconds, peak)
