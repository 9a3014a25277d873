"""The settings reference."""

from collections import defaultdict
from typing import Any

from scripts.docs.markdown import GENERATED, code, table
from timepoint_cli import workers
from timepoint_cli.checks.settings import declared, names_of_field

_READERS = {"timepoint_runtime": "Every process", "timepoint_cli": "Every process", "timepoint_edge": "edge"} | {
    package: str(service) for service, package in workers.PACKAGES.items()
}
_INTRODUCTION = """\
Settings are environment variables, and a blank one counts as unset. `--env-file FILE`, or else `.env` in the working
folder, supplies those that are not set; on stdio `.env` is never read. Where a row has several names, the first one
that is set wins. `timepoint doctor` checks them all. Tracing takes the standard `OTEL_*` variables."""


def page() -> str:
    rows = defaultdict(list)
    for kind in sorted(declared(), key=lambda kind: (kind.__module__, kind.__name__)):
        for name, field in kind.model_fields.items():
            assert field.description, f"{kind.__name__}.{name} has no description"
            default = "" if field.default_factory or field.is_required() else _shown(field.default)
            rows[_READERS[kind.__module__.partition(".")[0]]].append(
                (code(names_of_field(name, field)), default, field.description)
            )
    parts = ["# Settings", f"{_INTRODUCTION} {GENERATED}"]
    for reader in dict.fromkeys(_READERS.values()):
        parts += [f"## {reader}", table(("Variable", "Default", "Meaning"), rows[reader])]
    return "\n\n".join(parts)


def _shown(default: Any) -> str:
    if isinstance(default, bool):
        return code([str(default).lower()])
    if isinstance(default, tuple | list | frozenset):
        return code(sorted(default))
    return "" if default in (None, "") else code([default])
