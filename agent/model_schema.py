"""The few kinds of JSON schema that we ask a model for, and the check of an answer against one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from model_api import CallError, Json

TYPES = {"object": dict, "array": list, "string": str}


def object_of(**properties: Json) -> Json:
    """Every property is required and no other allowed, as OpenAI's strict mode demands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: Json, most: int) -> Json:
    return {"type": "array", "items": item, "maxItems": most}


def text(most_characters: int) -> Json:
    return {"type": "string", "maxLength": most_characters}


def one_of(words: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(words)}


def fitted(value: Any, schema: Json, place: str = "the answer") -> Any:
    """`value`, checked. Not every server enforces a schema, so what is too long is cut and unknown keys are dropped."""
    kind = schema["type"]
    if not isinstance(value, TYPES[kind]) or value not in schema.get("enum", [value]):
        wanted = f"one of {', '.join(schema['enum'])}" if "enum" in schema else f"a JSON {kind}"
        raise CallError("does not fit the schema", f"{place} must be {wanted}")
    if kind == "object":
        return {name: fitted(value.get(name), part, name) for name, part in schema["properties"].items()}
    if kind == "array":
        return [fitted(item, schema["items"], f"an item of {place}") for item in value[: schema["maxItems"]]]
    return value[: schema.get("maxLength")]
