"""Tells when a model's compiled code can be used again. numba compiles in the values of globals."""

import inspect
import math
from collections.abc import Iterable
from hashlib import sha256
from itertools import chain
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from cgp.lab.schema import Schema

_PLAIN = (int, float, str, np.generic)


class Identity(NamedTuple):
    """A digest of the methods and of what they read. If it is complete, they read nothing else, so
    that it holds in other processes too."""

    digest: str
    is_complete: bool


def identity_of(schema: Schema, methods: Iterable[str]) -> Identity:
    """That of these methods of each cell class."""
    parts: list[Any] = [schema.dtype.descr, schema.own_fields, schema.interacts]
    is_complete = True
    for method in (getattr(kind, name) for kind in schema.classes for name in methods):
        try:
            parts.append(inspect.getsource(method))
            reachable = method.__globals__ | dict(inspect.getclosurevars(method).nonlocals)
        except (OSError, TypeError):  # it will not compile either
            return Identity("", False)
        for name in sorted(reachable.keys() & set(_names_in(method.__code__))):
            value = _described(reachable[name])
            parts.append((name, value))
            is_complete &= value is not None
    return Identity(sha256(repr(parts).encode()).hexdigest(), is_complete)


def _names_in(code: CodeType) -> list[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *code.co_freevars, *chain(*inner)]


def _described(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist()}"
    if isinstance(value, tuple):
        parts = [_described(each) for each in value]
        return None if None in parts else f"{getattr(value, '_fields', '')} {parts}"
    if value is math or value is np:
        return str(value.__name__)
    return repr(value) if isinstance(value, _PLAIN) or inspect.isbuiltin(value) else None
