"""Installs, with apt or brew, the programs that the tests need and that are missing."""

import os
import shutil
import subprocess
import sys
from typing import NamedTuple

from tests.support.hosts import docker_answers, find_chromium, find_program


class Package(NamedTuple):
    apt: str
    brew: str


SERVERS = {
    "nats-server": Package("nats-server", "nats-server"),
    "redis-server": Package("redis-server", "redis"),
    "initdb": Package("postgresql", "postgresql@17"),
}
BROWSER = Package("chromium", "chromium")


def missing(kind: str) -> list[Package]:
    if kind == "browser":
        return [] if find_chromium() else [BROWSER]
    return [] if docker_answers() else [package for name, package in SERVERS.items() if not find_program(name)]


def install(packages: list[Package]) -> None:
    if shutil.which("apt-get"):
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"])
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *(each.apt for each in packages)])
    elif shutil.which("brew"):
        subprocess.run(["brew", "install", *(each.brew for each in packages)])


def main(kind: str) -> None:
    if packages := missing(kind):
        print(f"Installing {_names(packages)}.", flush=True)
        install(packages)
    if packages := missing(kind):
        sys.exit(f"Could not install {_names(packages)}. Put that on the PATH and try again.")


def _names(packages: list[Package]) -> str:
    return ", ".join(each.apt for each in packages)


if __name__ == "__main__":
    main(sys.argv[1])
