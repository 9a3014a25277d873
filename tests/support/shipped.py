"""The deployment files, as tests read them."""

import json
import subprocess
import sys
from pathlib import Path

import yaml
from dotenv import dotenv_values

from tests.support.servers import Nats

ROOT = Path(__file__).parents[2]


def make_secrets(path):
    subprocess.run([sys.executable, ROOT / "deploy/make_secrets.py", path], check=True)
    return dotenv_values(path)


def shipped_nats(secrets):
    """A server with the users of deploy/nats/nats.conf."""
    server = Nats()
    passwords = "".join(f"{name}: {value}\n" for name, value in secrets.items() if name.startswith("NATS_"))
    config = server.folder / "nats.conf"
    config.write_text(passwords + (ROOT / "deploy/nats/nats.conf").read_text())
    server.options += ["-c", str(config)]
    return server


def alerts():
    [group] = yaml.safe_load((ROOT / "deploy/monitoring/alerts.yml").read_text())["groups"]
    return group["rules"]


def dashboard_queries():
    panels = json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel["targets"]]
