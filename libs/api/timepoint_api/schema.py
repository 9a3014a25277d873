"""Flat JSON Schemas. Many clients' schema readers fail on `$ref`, `anyOf`, type lists and arrays without `items`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from timepoint_api.tools import AnyTool, Toolset

Schema = dict[str, Any]

END_USER_ARGUMENT = "_endUserId"
MAX_END_USER_CHARACTERS = 256

_END_USER_SCHEMA = {
    "type": "string",
    "maxLength": MAX_END_USER_CHARACTERS,
    "description": "Set by the host application, never by the model: an opaque id for its user.",
}

# A client throws away a result that breaks its schema, so results promise their shape and nothing finer.
_RESULT_KEYWORDS = frozenset({"type", "description", "enum", "required"})
_ARGUMENT_KEYWORDS = _RESULT_KEYWORDS | {
    *("default", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}


@cache
def input_schema(tool: AnyTool) -> Schema:
    nested = tool.takes.model_json_schema(mode="validation")
    schema = _Flattener(nested.get("$defs", {}), for_result=False).root(nested)
    if tool.toolset is Toolset.TIME:
        schema["properties"][END_USER_ARGUMENT] = _END_USER_SCHEMA
    return schema


@cache
def output_schema(tool: AnyTool) -> Schema:
    nested = tool.returns.model_json_schema(mode="serialization")
    return _Flattener(nested.get("$defs", {}), for_result=True).root(nested)


@dataclass(frozen=True)
class _Flattener:
    definitions: Mapping[str, Schema]
    for_result: bool

    def root(self, nested: Schema) -> Schema:
        schema = self._flat(nested, within=())
        schema.pop("description", None)  # The model's docstring is for maintainers.
        return {"properties": {}} | schema | {"type": "object"}

    def _flat(self, node: Schema, within: tuple[str, ...]) -> Schema:
        if reference := node.get("$ref"):
            name = reference.rpartition("/")[2]
            target = {"type": "object"} if name in within else self.definitions[name]
            return self._flat(target | _without(node, "$ref"), (*within, name))
        if choices := node.get("anyOf") or node.get("oneOf"):
            chosen = self._one_for_all([self._flat(choice, within) for choice in choices])
            return chosen | self._flat(_without(node, "anyOf", "oneOf"), within)
        keywords = _RESULT_KEYWORDS if self.for_result else _ARGUMENT_KEYWORDS
        flat = {keyword: value for keyword, value in node.items() if keyword in keywords and value is not None}
        if "const" in node:
            flat["enum"] = [node["const"]]
        if "properties" in node:
            flat["properties"] = {name: self._flat(member, within) for name, member in node["properties"].items()}
        if node.get("additionalProperties") is False and not self.for_result:
            flat["additionalProperties"] = False
        if node.get("type") == "array":
            flat["items"] = self._flat(node.get("items") or {"anyOf": node.get("prefixItems")}, within)
        return flat

    def _one_for_all(self, choices: list[Schema]) -> Schema:
        """Arguments ask for the first form, as null means absent. A result's schema must fit every form."""
        forms = [choice for choice in choices if choice.get("type") != "null"]
        if not self.for_result or all(choice == choices[0] for choice in choices):
            return forms[0]
        return _without(forms[0], "type", "enum") if len(forms) == 1 else {}


def _without(schema: Schema, *keywords: str) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword not in keywords}
