"""Checking parsed JSON against a declared shape.

A shape is a dict of shapes (a key that ends in "?" is optional, and other keys are allowed), or a
function that raises ValueError with the rest of a sentence: "must be ...".
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, Union

from .errors import quote
from .tables import MAX_MAGNITUDE

Check = Callable[[Any], object]
Shape = Union[Check, Mapping[str, Any]]


class ShapeError(ValueError):
    def __init__(self, keys: tuple[str, ...], cause: str) -> None:
        super().__init__(f"{'.'.join(keys)} {cause}".strip())
        self.keys = keys


def check_shape(value: Any, shape: Shape, keys: tuple[str, ...] = ()) -> None:
    if callable(shape):
        try:
            shape(value)
        except ValueError as error:
            raise ShapeError(keys, f"is {quote(value)}: {error}") from None
        return
    if not isinstance(value, dict):
        raise ShapeError(keys, "must be an object, in { }")
    for declared, inner in shape.items():
        key = declared.rstrip("?")
        if key in value:
            check_shape(value[key], inner, (*keys, key))
        elif key == declared:
            raise ShapeError((*keys, key), "is missing; add it")


def rule(holds: Callable[[Any], object], expectation: str) -> Check:
    def check(value: Any) -> None:
        if not holds(value):
            raise ValueError(f"must be {expectation}")

    return check


def real(low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> Check:
    return rule(lambda x: type(x) in (int, float) and low <= x <= high, f"a number from {low:g} to {high:g}")


def whole(low: int, high: int) -> Check:
    return rule(lambda x: type(x) is int and low <= x <= high, f"a whole number from {low} to {high}")


def exactly(*choices: str) -> Check:
    return rule(lambda x: x in choices, " or ".join(choices))


def list_of(item: Check) -> Check:
    def check(value: Any) -> None:
        rule(lambda x: isinstance(x, list) and x, "a list of at least one value")(value)
        for each in value:
            item(each)

    return check


def range_of(item: Check) -> Check:
    def check(value: Any) -> None:
        list_of(item)(value)
        rule(lambda x: len(x) == 2 and x[0] <= x[1], "a range, [low, high]")(value)

    return check


def table_of(item: Shape, key: Check) -> Check:
    """An object whose keys are the user's own."""

    def check(value: Any) -> None:
        rule(lambda x: isinstance(x, dict) and x, "an object with at least one key")(value)
        for name, each in value.items():
            key(name)
            check_shape(each, item, (name,))

    return check


TEXT = rule(lambda x: isinstance(x, str) and x.isprintable(), "text on one line, in quotes")
FLAG = rule(lambda x: isinstance(x, bool), "true or false")
AMOUNT = real(0)
POSITIVE = real(1e-6)
FRACTION = real(0, 1)


def nesting_depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, (dict, list))]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth
