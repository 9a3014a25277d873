import json
import subprocess

import pytest
import yaml

from tests.support.hosts import program
from tests.support.shipped import ROOT, make_secrets


def output_of(name, *arguments, stdin=None):
    done = subprocess.run([program(name), *map(str, arguments)], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def manifests(overlay):
    return list(yaml.safe_load_all(output_of("kustomize", "build", ROOT / "deploy/k8s/overlays" / overlay)))


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A folder with no settings but new secrets."""
    return tmp_path_factory.mktemp("project")


@pytest.fixture(scope="session")
def secrets(project):
    return make_secrets(project / ".env")


@pytest.fixture(scope="session")
def compose(project, secrets):
    where = ["--file", ROOT / "compose.yaml", "--project-directory", project, "--profile", "observe"]
    return json.loads(output_of("docker-compose", *where, "config", "--format", "json"))
