"""Checks every service's settings, without starting one."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from pydantic import AliasChoices
from pydantic.fields import FieldInfo

from timepoint_cli import workers
from timepoint_cli.checks import Finding, fail, ok, warn
from timepoint_runtime.settings import BadSetting, Settings

# These are read by the command line, Compose or the tests.
_NOT_IN_A_CLASS = {"TIMEPOINT_ENV_FILE", "TIMEPOINT_BIND", "TIMEPOINT_TEST_SERVERS"}


def declared() -> list[type[Settings]]:
    """Every class of settings that some process reads."""
    import_module("timepoint_cli.listening")
    for module in ("limits", "logs", "tool_mode"):
        import_module(f"timepoint_runtime.{module}")
    for package in ("timepoint_edge", *workers.PACKAGES.values()):
        folder = Path(import_module(package).__path__[0])
        for path in sorted(folder.rglob("settings.py")):
            import_module(".".join(path.relative_to(folder.parent).with_suffix("").parts))
    kinds = Settings.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [kind for kind in kinds if kind.__module__.startswith("timepoint_")]


def names_of_field(name: str, field: FieldInfo) -> list[str]:
    alias = field.validation_alias or name.upper()
    return [*map(str, alias.choices if isinstance(alias, AliasChoices) else [alias])]


def known_names() -> set[str]:
    fields = (field for kind in declared() for field in kind.model_fields.items())
    return _NOT_IN_A_CLASS.union(*(names_of_field(*field) for field in fields))


def check(environment: Mapping[str, str]) -> Iterator[Finding]:
    faults, known = set(), known_names()
    for kind in declared():
        try:
            kind.read(environment)
        except BadSetting as bad:
            faults.add(str(bad))
    yield from (fail("settings", fault) for fault in sorted(faults))
    for name in sorted(environment.keys() - known):
        if name.startswith(("TIMEPOINT_", "RATE_LIMIT_")):
            guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, n=1))
            yield warn("settings", f"Nothing reads {name}.{guess}")
    if environment.get("NATS_URL") and not environment.get("MCP_SIGNING_SECRET"):
        yield warn("settings", "`timepoint run` needs MCP_SIGNING_SECRET. Make one with `openssl rand -hex 32`.")
    if not faults:
        yield ok("settings", "All are valid.")
