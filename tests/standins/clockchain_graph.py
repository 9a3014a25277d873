"""The data behind the Clockchain stand-in, with the real one's habits: it links by itself, and verifies nothing."""

import calendar
import hashlib
import json
import re
from collections import Counter, defaultdict
from itertools import pairwise

MONTHS = [name.lower() for name in calendar.month_name]
EDGE_TYPES = {
    *("causes", "caused_by", "influences", "precedes", "follows", "contemporaneous", "thematic"),
    *("same_era", "same_location", "same_conflict", "same_figure"),
}
BLANK_MOMENT = {
    **dict.fromkeys(("name", "one_liner", "month", "time", "country", "region", "city", "slug", "era"), ""),
    **dict.fromkeys(("flash_slug", "flash_share_url", "created_at", "published_at", "generation_id"), ""),
    **dict.fromkeys(("text_model", "image_model", "model_provider", "tdf_hash", "graph_state_hash"), ""),
    **dict.fromkeys(("year", "flash_timepoint_id", "image_url", "confidence", "source_run_id")),
    **dict.fromkeys(("month_num", "day", "layer"), 0),
    "tags": [],
    "figures": [],
    "challenged_by": [],
    "type": "event",
    "visibility": "private",
    "created_by": "system",
    "proposed_by": "system",
    "source_type": "historical",
    "schema_version": "0.2",
    "model_permissiveness": "unknown",
    "status": "proposed",
}


def sha256(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _like(text):
    wildcards = {"%": ".*", "_": "."}
    return "".join(wildcards.get(part) or re.escape(part[-1]) for part in re.findall(r"\\.|.", text, re.DOTALL))


def contains(query):
    """SQL's ILIKE '%query%'."""
    return re.compile(_like(query), re.IGNORECASE | re.DOTALL).search


def begins(prefix):
    """SQL's LIKE 'prefix%'."""
    return re.compile(_like(prefix), re.DOTALL).match


def date_of(moment):
    return moment["year"] or 0, moment["month_num"], moment["day"]


class Graph:
    def __init__(self):
        self.moments = {}
        self.edges = {}
        self._edges_at = defaultdict(list)

    @property
    def public(self):
        return [moment for moment in self.moments.values() if moment["visibility"] == "public"]

    def add(self, path, *, auto_link=True, **fields):
        """Seed a public moment, whose date and place follow from its eight-segment path unless they are given."""
        year, month, day, time, country, region, city, slug = path.strip("/").split("/")
        implied = {"year": int(year), "month": month, "month_num": MONTHS.index(month), "day": int(day), "time": time}
        implied |= {"country": country, "region": region, "city": city, "slug": slug, "layer": 1}
        implied |= {"name": slug.replace("-", " ").capitalize(), "visibility": "public"}
        self.put(path, implied | fields, auto_link=auto_link)
        return path

    def put(self, path, fields, *, auto_link=True):
        known = {name: value for name, value in fields.items() if name in BLANK_MOMENT}
        for name, value in known.items():
            if value is not None and BLANK_MOMENT[name] is not None and type(value) is not type(BLANK_MOMENT[name]):
                raise TypeError(f"The column {name} cannot hold {value!r}")
        moment = BLANK_MOMENT | known | {"path": path}
        moment["tdf_hash"] = moment["tdf_hash"] or sha256(known)
        moment["created_at"] = self.moments.get(path, moment)["created_at"]
        self.moments[path] = moment
        for other in self.moments.values() if auto_link else ():
            if other is not moment:
                self._link_by_likeness(moment, other)

    def link(self, source, target, type="causes", description="", weight=1.0, theme="", created_by="auto"):
        if source not in self.moments or target not in self.moments:
            raise LookupError("A foreign key is broken")
        if (source, target, type) not in self.edges:
            edge = {"source": source, "target": target, "type": type, "weight": weight, "description": description}
            self.edges[source, target, type] = edge = edge | {"theme": theme, "created_by": created_by}
            self._edges_at[source].append((target, edge))
            self._edges_at[target].append((source, edge))

    def _link_by_likeness(self, new, old):
        def link(type, weight, theme="", both_ways=True):
            self.link(new["path"], old["path"], type, weight=weight, theme=theme)
            if both_ways:
                self.link(old["path"], new["path"], type, weight=weight, theme=theme)

        if new["year"] is not None and old["year"] is not None and abs(new["year"] - old["year"]) <= 10:
            if date_of(new) == date_of(old) and new["month_num"] and new["day"]:
                link("contemporaneous", 0.8)
            else:
                link("same_era", 0.3, both_ways=False)
            if date_of(new) != date_of(old):
                link("precedes" if date_of(new) < date_of(old) else "follows", 0.4, both_ways=False)
        if new["country"] and all(new[part] == old[part] for part in ("country", "region", "city")):
            link("same_location", 0.5)
        for field, type, weight in (("figures", "same_figure", 0.6), ("tags", "thematic", 0.3)):
            if shared := sorted({*new[field]} & {*old[field]}):
                link(type, weight, ", ".join(shared))

    def neighbours(self, path):
        return [
            {"path": other, "name": self.moments[other]["name"], "edge_type": edge["type"]}
            | {name: edge[name] for name in ("weight", "theme", "description", "created_by")}
            for other, edge in self._edges_at[path]
        ]

    def stats(self):
        moments = self.moments.values()

        def values(name):
            return [moment[name] for moment in moments if moment[name] not in (None, "")]

        years, confidences = values("year"), values("confidence")
        return {
            "total_nodes": len(moments),
            "total_edges": len(self.edges),
            **{f"{name}_counts": Counter(map(str, values(name))) for name in ("layer", "source_type", "text_model")},
            "schema_version_counts": Counter(values("schema_version")),
            "edge_type_counts": Counter(type for _, _, type in self.edges),
            "date_range": {"min_year": min(years, default=None), "max_year": max(years, default=None)},
            "avg_confidence": sum(confidences) / len(confidences) if confidences else None,
            "last_updated": max(values("created_at"), default="").replace("T", " ") or None,
            "nodes_with_images": len(values("image_url")),
        }

    def walk(self, start, depth, types=None, direction="both"):
        """Each moment reached, with the way there. The hosted walks may show private ones, so this one does."""
        ways, frontier = {start: [start]}, [start]
        for _ in range(depth):
            heres, frontier = frontier, []
            for here in heres:
                for there, edge in sorted(self._edges_at[here], key=lambda pair: -pair[1]["weight"]):
                    before, after = date_of(self.moments[here]), date_of(self.moments[there])
                    allowed = {"both": True, "past": after <= before, "future": after >= before}[direction]
                    if allowed and there not in ways and (not types or edge["type"] in types):
                        ways[there] = [*ways[here], there]
                        frontier.append(there)
        return ways

    def nodes(self, ways):
        return [
            {"id": path, "hop": len(way) - 1, "location": self.moments[path]["city"]}
            | {name: self.moments[path][name] for name in ("name", "year", "era")}
            for path, way in ways.items()
        ]

    def edges_among(self, paths, types=None):
        return [
            {name: edge[name] for name in ("source", "target", "type", "weight", "description")}
            for path in paths
            for other, edge in self._edges_at[path]
            if edge["source"] == path and other in paths and (not types or edge["type"] in types)
        ]

    def edges_along(self, way, types=None):
        return [max(self.edges_among(step, types), key=lambda edge: edge["weight"]) for step in pairwise(way)]
