"""What `timepoint doctor` and `timepoint smoke` find, and how it is shown."""

from collections.abc import AsyncIterable
from enum import StrEnum
from typing import NamedTuple

import typer


class Verdict(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "FAIL"


class Finding(NamedTuple):
    verdict: Verdict
    subject: str
    detail: str


_COLOURS = {Verdict.OK: "green", Verdict.WARN: "yellow", Verdict.FAIL: "red"}


def ok(subject: str, detail: str) -> Finding:
    return Finding(Verdict.OK, subject, detail)


def warn(subject: str, advice: str) -> Finding:
    return Finding(Verdict.WARN, subject, advice)


def fail(subject: str, advice: str) -> Finding:
    return Finding(Verdict.FAIL, subject, advice)


async def report(findings: AsyncIterable[Finding]) -> int:
    """Print each as it comes. The result is the command's exit code."""
    failed = False
    async for verdict, subject, detail in findings:
        typer.echo(f"{typer.style(f'{verdict:4}', fg=_COLOURS[verdict])}  {subject:14} {detail}")
        failed |= verdict is Verdict.FAIL
    return int(failed)
