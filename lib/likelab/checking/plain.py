"""Plain data: the only form in which arguments and results are stored, sent or compared.

Reducing a result to plain data is also what defeats an object that claims to equal anything.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial, reduce
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

MAX_ENTRIES = 20_000  # far above any exercise's result


class Array(Struct, frozen=True, tag=True):
    """An array of numbers or strings. A single number is an array of shape ()."""

    dtype: Annotated[str, Meta(pattern=r"^(<f8|<i8|\|b1|<U[1-9]\d{0,3})$")]
    shape: Annotated[tuple[Annotated[int, Meta(ge=0, le=MAX_ENTRIES)], ...], Meta(max_length=8)]
    data: bytes

    def __post_init__(self) -> None:
        if math.prod(self.shape) * np.dtype(self.dtype).itemsize != len(self.data):
            raise ValueError("the array's bytes do not fill its shape")
        if math.prod(max(length, 1) for length in self.shape) > MAX_ENTRIES:
            raise ValueError("the array is too large")

    def numpy(self) -> np.ndarray:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape).copy()


class Parts(Struct, frozen=True, tag=True):
    """Several values, as in `return weights, means`."""

    items: tuple[Plain, ...]


class Function(Struct, frozen=True, tag=True):
    """A function passed as an argument: its name in the lesson, and its last arguments."""

    name: str
    bound: tuple[Plain, ...] = ()


class Other(Struct, frozen=True, tag=True):
    """Something that no exercise asks for. Only its kind is kept."""

    kind: str


Plain = Array | Parts | Function | Other | None


def freeze(value: Any, depth: int = 3) -> Plain:
    """Reduce any Python object to plain data."""
    if value is None or type(value) is Function:
        return value
    if not isinstance(value, tuple) and (array := _as_array(value)) is not None:
        try:
            return Array(array.dtype.str, array.shape, array.tobytes())
        except ValueError:
            return Other(f"very large array, of shape {array.shape}")
    if isinstance(value, tuple | list) and depth and len(value) <= 200:
        return Parts(tuple(freeze(item, depth - 1) for item in value))
    return Other("function" if callable(value) else type(value).__name__[:40])


def _as_array(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and array.size <= MAX_ENTRIES:
            if all(isinstance(item, str) for item in array.flat):
                return array.astype(str)
            if not any(item is None for item in array.flat):
                return array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None
    if array.dtype.kind == "U":
        return array if array.itemsize < 4_000 else None
    kinds = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}
    return array.astype(kinds[array.dtype.kind], copy=False) if array.dtype.kind in kinds else None


def thaw(value: Plain, namespace: Mapping[str, Any] | None = None) -> Any:
    """A fresh Python object for plain data. Functions come to life only given a namespace."""
    if isinstance(value, Array):
        return value.numpy() if value.shape else value.numpy().item()
    if isinstance(value, Parts):
        return tuple(thaw(item, namespace) for item in value.items)
    if isinstance(value, Function) and namespace is not None:
        first, *rest = value.name.split(".")
        if first not in namespace:
            raise NameError(f"name '{first}' is not defined")
        function = reduce(getattr, rest, namespace[first])
        if not value.bound:
            return function
        return partial(_call_with, function, [thaw(item, namespace) for item in value.bound])
    return value


def _call_with(function: Any, last: list[Any], *first: Any) -> Any:
    return function(*first, *last)
