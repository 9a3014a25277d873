"""The examples and the README's commands, run as they are written."""

import asyncio
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.edge import running_edge
from tests.support.processes import isolated, timepoint
from timepoint_api.tools import Service
from timepoint_cli.hosting import welcome

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


async def python(environment, *arguments):
    options = {"env": isolated(environment), "cwd": ROOT, "capture_output": True, "text": True}
    done = await asyncio.to_thread(subprocess.run, [sys.executable, *arguments], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_the_readmes_question_gets_the_answer_that_it_shows_and_nats_callers_find_caesar(embedded, nats):
    command, _, shown = blocks("README.md", "console")[0].partition("\n")
    async with running_edge(embedded | {"NATS_URL": nats.url}, Service.GRAPH_PROXY) as edge:
        assert await python({"TIMEPOINT_PUBLIC_URL": edge.url}, *shlex.split(command)[2:]) == shown
        found = await python({"NATS_URL": nats.url}, "examples/search_over_nats.py", "What happened in Rome in 44 BC?")
    assert found.startswith("15 March 44 BC: Assassination of Julius Caesar\n")


async def test_the_meeting_example_starts_its_own_server(embedded):
    plan = await python(embedded, "examples/plan_a_meeting.py", "New York", "Berlin")
    assert all(words in plan for words in ("New York", "Berlin", "/planner?"))


def test_the_readmes_client_config_is_the_one_that_the_server_prints():
    printed = welcome("http://127.0.0.1:8000")
    assert json.loads(blocks("README.md", "json")[0]) == json.loads(printed[printed.index("{") :])


@pytest.mark.parametrize("page", ["README.md", "docs/time.md"])
async def test_every_call_that_a_page_shows_is_answered(embedded, page):
    calls = re.findall(r"^timepoint (call .*)$", "".join(blocks(page, "sh")), re.MULTILINE)
    assert calls
    for call in calls:
        assert json.loads((await timepoint(embedded, *shlex.split(call))).stdout)["resolved"]


async def test_the_import_that_the_manual_shows_ends_as_it_says(embedded, tmp_path):
    *files, run = re.split(r"^\$ ", blocks("docs/importing.md", "console")[0], flags=re.MULTILINE)[1:]
    for command, _, content in (each.partition("\n") for each in files):
        (tmp_path / command.removeprefix("cat ")).write_text(content)
    command, *_, last_line = run.splitlines()
    done = await timepoint(embedded, *command.split()[1:], cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == last_line
