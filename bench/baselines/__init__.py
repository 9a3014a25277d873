"""The servers that we are compared with, installed apart from ours."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.processes import Process, isolated
from tests.support.shipped import ROOT

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
VENV = ROOT / ".cache/bench-baselines"


def installed(program: str) -> Path:
    stamp = VENV / REQUIREMENTS.name
    if not stamp.exists() or stamp.read_text() != REQUIREMENTS.read_text():
        print(f"Installing the baselines into {VENV}.")
        subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
        install = [VENV / "bin/pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", REQUIREMENTS]
        subprocess.run(install, check=True)
        shutil.copy(REQUIREMENTS, stamp)
    return VENV / "bin" / program


def named(package: str) -> str:
    pins = dict(line.split("==") for line in REQUIREMENTS.read_text().splitlines() if "==" in line)
    return f"{package} {pins[package.lower()]}"


class FastMcpProxy(Process):
    def __init__(self, http_library: str, clockchain: dict[str, str]) -> None:
        super().__init__(clockchain, http_library)

    def launch(self) -> None:
        command = [installed("python"), Path(__file__).with_name("fastmcp_proxy.py"), *self.arguments, str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=isolated(self.environment), stdout=log, stderr=log)
