"""`make conformance`: the official clients and conformance scenarios, against a real `timepoint serve`."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from mcp import Client

from tests.conformance import sign_in
from tests.support.edge import MODERN, NO_LIMITS
from tests.support.oidc import running_provider
from tests.support.processes import Process

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / ".venv" / "conformance"
NODE_NEEDED = 22

BOTH_ERAS = ["tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection"]
SCENARIOS = {
    "2025-11-25": [*BOTH_ERAS, "server-initialize", "ping"],
    MODERN: [
        *BOTH_ERAS,
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
        "server-stateless",
    ],
}

SARAJEVO = "Assassination of Archduke Franz Ferdinand"
# A tool, its arguments, and text that its result holds.
CALLS = [
    ("search_moments", {"query": "Caesar assassination"}, "/-44/march/15"),
    ("get_moment", {"path": SARAJEVO}, "Sarajevo"),
    ("get_timeline", {"period": "1914"}, "Franz Ferdinand"),
    ("browse_graph", {"path": "/1914"}, "june"),
    ("get_connections", {"path": SARAJEVO}, "causes"),
    ("traverse_moments", {"path": SARAJEVO, "direction": "future"}, "causes"),
    ("find_path", {"from_path": SARAJEVO, "to_path": "Treaty of Versailles"}, "/1919/june/28"),
    ("explore_graph", {"path": SARAJEVO}, "web_url"),
    ("today_in_history", {"date": "15 March"}, "Caesar"),
    ("random_moment", {}, "path"),
    ("graph_stats", {}, "total_moments"),
    ("convert_time", {"from": "London", "to": ["Tokyo"], "time": "9am", "date": "2026-01-15"}, "18:00"),
    ("find_meeting_time", {"locations": ["Berlin", "New York"]}, "plannerUrl"),
]


def node_version():
    if not shutil.which("node"):
        return 0
    return int(subprocess.check_output(["node", "--version"], text=True).lstrip("v").partition(".")[0])


def install_tools():
    shutil.copytree(HERE, TOOLS, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    os.environ["PATH"] = os.pathsep.join([f"{TOOLS}/node_modules/.bin", f"{TOOLS}/node/bin", os.environ["PATH"]])
    if node_version() < NODE_NEEDED:
        if not shutil.which("micromamba"):
            sys.exit(f"Install Node {NODE_NEEDED} or later, or micromamba, which can fetch it.")
        create = ["micromamba", "create", "-qy", "-p", TOOLS / "node", "-c", "conda-forge", f"nodejs={NODE_NEEDED}"]
        subprocess.run(create, check=True)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--no-package-lock"], cwd=TOOLS, check=True)


async def command(*words, prints=""):
    done = await asyncio.to_thread(subprocess.run, words, cwd=TOOLS, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert prints in done.stdout, done.stdout[-3000:]


async def python_client(url, **options):
    async with Client(url, **options) as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(name, arguments) for name, arguments, _ in CALLS]
    for (name, _, expected), result in zip(CALLS, results, strict=True):
        assert name in listed
        assert expected in json.dumps(result.structured_content), f"{name}: {result.content}"


def checks(base_url, provider):
    url = f"{base_url}/mcp?toolsets=all"
    yield "Python SDK, modern", partial(python_client, url)
    yield "Python SDK, legacy", partial(python_client, url, mode="legacy")
    for flavour in ("1.x", "legacy", "modern"):
        yield f"TypeScript SDK, {flavour}", partial(command, "node", "client.mjs", flavour, url, json.dumps(CALLS))
    for era in ("legacy", "modern"):
        inspect = partial(command, "mcp-inspector", "--cli", url, "--transport", "http", "--protocol-era", era)
        search = ("--method", "tools/call", "--tool-name", "search_moments", "--tool-arg", "query=Caesar assassination")
        yield f"Inspector lists, {era}", partial(inspect, "--method", "tools/list", "--strict", prints="find_path")
        yield f"Inspector calls, {era}", partial(inspect, *search, prints="/-44/march/15")
    yield "authorization server", partial(sign_in.scenarios, base_url, provider)
    suite = ("conformance", "server", "--url", f"{base_url}/mcp", "--expected-failures", "expected-failures.yaml")
    for revision, scenarios in SCENARIOS.items():
        for scenario in scenarios:
            yield (
                f"{scenario}, {revision}",
                partial(command, *suite, "--scenario", scenario, "--spec-version", revision),
            )


async def count_failures():
    failures = 0
    with tempfile.TemporaryDirectory() as data:
        async with (
            running_provider() as provider,
            Process({"TIMEPOINT_DATA_DIR": data} | NO_LIMITS | provider.settings, "serve") as server,
        ):
            for name, check in checks(server.url, provider):
                try:
                    await check()
                    print(f"ok    {name}", flush=True)
                except Exception as failure:
                    failures += 1
                    print(f"FAIL  {name}\n{failure}", flush=True)
    return failures


if __name__ == "__main__":
    install_tools()
    failed = asyncio.run(count_failures())
    print(f"{failed} failed." if failed else "All passed.")
    sys.exit(bool(failed))
