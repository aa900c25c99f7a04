"""The JSON Schema that a request's reply must fit: empty for any JSON, and None for prose."""

import re
from typing import Any

from veridical._json import Json, load_object
from veridical.guard.dialects.fields import inner, kind_of, listed, objects

_MAX_DEPTH = 32
_SNAKE = re.compile(r"_([a-z])")


def of_format(form: Json) -> Json | None:
    """A format object of Chat Completions, Responses or Messages."""
    if kind_of(form) not in ("json_schema", "json_object"):
        return None
    return inner(inner(form, "json_schema"), "schema") or inner(form, "schema")


def of_chat(request: Json) -> Json | None:
    """vLLM and llama.cpp have fields of their own, and take a schema as text too."""
    constraints = inner(request, "structured_outputs")
    for given in (constraints.get("json"), request.get("guided_json"), request.get("json_schema")):
        schema = load_object(given) if isinstance(given, str) else given
        if isinstance(schema, dict):
            return schema
    return {} if constraints.get("json_object") else of_format(inner(request, "response_format"))


def from_openapi(schema: Any, depth: int = 0) -> Json:
    """Gemini's `responseSchema` has types in capitals, `nullable`, and keys in either style."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return {}
    result = {_SNAKE.sub(lambda m: m[1].upper(), key): value for key, value in schema.items()}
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
