"""`timepoint import`."""

import codecs
import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from timepoint_api.caller import MACHINE_OWNER
from timepoint_cli import session
from timepoint_cli.commands.collection_options import Collection, User, checked_collection
from timepoint_cli.printing import plain_stderr
from timepoint_cli.workers import open_graph
from timepoint_runtime.runtime import Runtime

if TYPE_CHECKING:
    from timepoint_graph.importing.importer import Importer
    from timepoint_graph.importing.options import Options


def import_files(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="CSV, TSV, JSON, JSONL or TDF.")],
    mapped: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Say which column holds a field.")
    ] = None,
    day_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 03/04/1905.")] = None,
    encoding: Annotated[str, typer.Option(help="Such as cp1252 or utf-16.", show_default="UTF-8")] = "utf-8-sig",
    source: Annotated[str | None, typer.Option(help="Who to credit.", show_default="the file's name")] = None,
    licence: Annotated[str | None, typer.Option("--licence", "--license", help="Such as CC-BY-SA-4.0.")] = None,
    model_written: Annotated[bool, typer.Option("--model-written", help="A model wrote the rows.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what would happen, and import nothing.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also withdraw what the source stated before and no longer does.")
    ] = False,
    collection: Collection = None,
    user: User = None,
) -> None:
    """Load events and links into the built-in graph. A second run changes nothing."""
    import sqlite3

    from timepoint_graph.importing.options import Options
    from timepoint_graph.storage.writer import Outcome

    options = Options(
        mapped=_columns_by_field(mapped or []),
        day_order=day_order,
        encoding=_known(encoding),
        source=source,
        licence=licence,
        model_written=model_written,
        dry_run=dry_run,
        replace=replace,
    )
    gc.set_threshold(300_000)  # Each part of an import makes many objects and few cycles, and drops them all.
    if collection := checked_collection(collection, user):
        _import_collection(files, options, collection, user or MACHINE_OWNER.user)
        return
    try:
        importer = session.run(lambda runtime: _import(runtime, files, options), bus=False)
    except OSError as error:
        session.fail(f"Cannot use {error.filename or 'a file'}: {error.strerror or error}.")
    except sqlite3.OperationalError as error:
        session.fail(f"Cannot hold the rows in a temporary file: {error}. Free some space, or set TMPDIR.")
    for report in importer.reports:
        added, merged, updated, unchanged, skipped = (report.outcomes[outcome] for outcome in Outcome)
        if report.outcomes.total() or not report.failure:
            typer.echo(
                f"{report.path}: {added:,} new, {merged:,} merged into known moments, "
                f"{updated:,} updated, {unchanged:,} unchanged, {skipped:,} skipped."
            )
        if report.failure:
            typer.echo(f"{report.path}: {report.failure}", err=True)
    if importer.batch and not dry_run:
        typer.echo(f"To take this back: timepoint imports undo {importer.batch}", err=True)
    typer.echo(("Dry run, nothing was stored: " if dry_run else "") + importer.summary)
    skipped = importer.totals[Outcome.SKIPPED]
    if any(report.failure for report in importer.reports) or (skipped and skipped == importer.totals.total()):
        raise typer.Exit(1)


def _import_collection(files: list[Path], options: "Options", collection: str, user: str) -> None:
    from timepoint_graph.collections.importing import CollectionImporter
    from timepoint_graph.collections.saving import Saver
    from timepoint_graph.settings import ClockchainSettings, CollectionSettings
    from timepoint_graph.storage.collections import CollectionRepository
    from timepoint_graph.storage.writer import Outcome

    if options.dry_run or options.replace:
        session.fail("--dry-run and --replace do not work with --collection.")

    async def run(runtime: Runtime) -> CollectionImporter:
        has_history = not ClockchainSettings.read(runtime.environment).clockchain_url
        repository = CollectionRepository(await open_graph(runtime))
        limits = CollectionSettings.read(runtime.environment)
        saver = Saver(repository, limits, has_history, skips_bad_items=True)
        importer = CollectionImporter(saver, user, collection, options, lambda text: typer.echo(text, err=True))
        await importer.run(files)
        return importer

    importer = session.run(run, bus=False)
    for failure in importer.failures.values():
        typer.echo(failure, err=True)
    added, _, updated, unchanged, skipped = (importer.outcomes[outcome] for outcome in Outcome)
    typer.echo(f"{collection}: {added:,} new, {updated:,} updated, {unchanged:,} unchanged, {skipped:,} skipped.")
    if importer.failures or (skipped and skipped == importer.outcomes.total()):
        raise typer.Exit(1)


async def _import(runtime: Runtime, files: list[Path], options: "Options") -> "Importer":
    from rich.progress import Progress

    from timepoint_graph.importing.importer import importing

    console = plain_stderr()
    if runtime.environment.get("CLOCKCHAIN_URL"):
        console.print("CLOCKCHAIN_URL is set, so the tools will not show what is imported until it is unset.")
    with Progress(console=console, auto_refresh=console.is_terminal, redirect_stdout=False) as progress:
        async with importing(await open_graph(runtime), options, console.print) as importer:
            for number, path in enumerate(files, 1):
                step = f"File {number} of {len(files)}"
                with progress.open(path, "rt", encoding=options.encoding, newline="", description=step) as text:
                    importer.read(path, text)
            storing = progress.add_task("Storing", total=importer.staging.count())
            await importer.store_all(lambda done: progress.advance(storing, done))
    return importer


def _columns_by_field(pairs: list[str]) -> dict[str, str]:
    from timepoint_graph.importing.columns import USUAL_NAMES

    mapped = {field.strip().lower(): column for field, _, column in (pair.partition("=") for pair in pairs)}
    if not all(field in USUAL_NAMES and column for field, column in mapped.items()):
        session.fail(f"--map takes FIELD=COLUMN, where FIELD is one of {', '.join(USUAL_NAMES)}.")
    return mapped


def _known(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        session.fail(f"--encoding {encoding} is not known. Try cp1252 or utf-16.")
    return "utf-8-sig" if name == "utf-8" else name
