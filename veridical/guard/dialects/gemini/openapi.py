"""Gemini's own kind of schema, as JSON Schema."""

import re
from typing import Any

from veridical._json import Json
from veridical.guard.dialects.fields import inner, listed, objects

_MAX_DEPTH = 32


def from_openapi(schema: Any, depth: int = 0) -> Json:
    """It has types in capitals, `nullable`, and keys in either style."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return {}
    result = {re.sub("_([a-z])", lambda m: m[1].upper(), key): schema[key] for key in schema}
    for key in {"properties", "defs"} & set(result):
        result[key] = {name: from_openapi(s, depth + 1) for name, s in inner(result, key).items()}
    if "items" in result:
        result["items"] = from_openapi(result["items"], depth + 1)
    if "anyOf" in result:
        result["anyOf"] = [from_openapi(each, depth + 1) for each in objects(result["anyOf"])]
    if "defs" in result:
        result["$defs"] = result.pop("defs")
    if "ref" in result:
        result["$ref"] = str(result.pop("ref")).replace("#/defs/", "#/$defs/")
    if isinstance(result.get("type"), str):
        result["type"] = result["type"].lower()
    if result.pop("nullable", False):
        nulls = {"type": "null", "enum": None, "anyOf": {"type": "null"}}
        result |= {key: [*listed(result[key]), nulls[key]] for key in nulls if key in result}
    return result
