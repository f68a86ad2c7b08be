"""The few kinds of JSON schema that we ask a model for."""

from __future__ import annotations

from collections.abc import Iterable

from model_api import Json


def object_of(**properties: Json) -> Json:
    """Every property is required and no other allowed, as OpenAI's strict mode demands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: Json, most: int) -> Json:
    return {"type": "array", "items": item, "maxItems": most}


def text(most_characters: int) -> Json:
    return {"type": "string", "maxLength": most_characters}


def one_of(words: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(words)}
