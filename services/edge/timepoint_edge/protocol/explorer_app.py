"""The explorer as an MCP App: one HTML document, which a client shows beside a walk's result."""

import re
from base64 import b64encode
from functools import cache
from graphlib import TopologicalSorter
from hashlib import sha256
from importlib.resources import files
from typing import Any

from mcp import types

from timepoint_api import __version__
from timepoint_api.history.walks import Subgraph
from timepoint_api.tools import AnyTool
from timepoint_edge.web.pages import templates

EXTENSION = "io.modelcontextprotocol/ui"
RESOURCE = types.Resource(
    name="explorer",
    title="Explorer",
    uri="ui://timepoint/explorer.html",
    description="Draws moments along time, with their links. For clients that show MCP Apps.",
    mime_type="text/html;profile=mcp-app",
    _meta={"ui": {"csp": {"connectDomains": [], "resourceDomains": []}, "prefersBorder": True}},
)

_STATIC = files("timepoint_edge") / "static"
_STYLES = ("base.css", "explorer/explorer.css", "explorer/timeline.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def meta_of(tool: AnyTool) -> dict[str, Any] | None:
    """Every client is told, since one of the handshake era cannot say on each request whether it shows Apps."""
    return {"ui": {"resourceUri": RESOURCE.uri}} if issubclass(tool.returns, Subgraph) else None


@cache
def contents() -> types.TextResourceContents:
    script, style = _joined_modules("app.js"), "\n".join(map(_read, _STYLES))
    policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'"
    html = templates.get_template("explorer_app.html").render(
        script=script, style=style, policy=policy, version=__version__
    )
    return types.TextResourceContents(uri=RESOURCE.uri, mime_type=RESOURCE.mime_type, text=html, _meta=RESOURCE.meta)


def _joined_modules(entry: str) -> str:
    """An App can load no file, so its modules become one. They must not share a top-level name."""
    sources: dict[str, str] = {}
    wanted = [entry]
    while wanted:
        if (name := wanted.pop()) not in sources:
            sources[name] = _read(f"explorer/{name}")
            wanted += _IMPORT.findall(sources[name])
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()}).static_order()
    return "\n".join(_EXPORT.sub("", _IMPORT.sub("", sources[name])) for name in order)


def _read(name: str) -> str:
    return _STATIC.joinpath(name).read_text(encoding="utf-8")


def _hash(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
