"""A model's parameters, from values or from text."""

import re
from collections.abc import Iterable, Mapping
from inspect import get_annotations
from typing import Any, TypeVar, get_origin, get_type_hints

import attrs

from cgp.lab.model import Model
from cgp.support.errors import CGPError, check_type, suggestion, whole_number
from cgp.support.text import quoted

M = TypeVar("M", bound=Model)

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
RESERVED = ("x", "y", "time", "random")


def pairs_in(assignments: Iterable[str]) -> dict[str, str]:
    """Read "name=value" words."""
    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise CGPError(f"{quoted(name)} should look like name=value.")
    values = {name.strip(): value.strip() for name, _, value in pairs}
    if len(values) < len(pairs):
        raise CGPError("A parameter is named twice. To sweep it, write name=a,b,c.")
    return values


def changed(model: M, changes: Mapping[str, Any]) -> M:
    """The model with other parameters, each brought to the type that it is declared with."""
    check_type(model, Model, "A model is an instance of a Model, such as Forest()")
    for kind in type(model).__mro__:
        is_bare = issubclass(kind, Model) and "__attrs_attrs__" not in vars(kind)
        if is_bare and any("ClassVar" not in str(hint) for hint in get_annotations(kind).values()):
            raise CGPError(
                f"Decorate {kind.__name__} with attrs.frozen, so that it has its own parameters."
            )
    current, hints = attrs.asdict(model, recurse=False), get_type_hints(type(model))
    for name in changes.keys() - current.keys():
        raise CGPError(
            f"The model has no parameter {quoted(name)}.{suggestion(name, current)} It has"
            f" {', '.join(current)}."
        )
    values = {}
    for name, value in (current | dict(changes)).items():
        if name in RESERVED:
            raise CGPError(f"A parameter cannot be called '{name}': cells read lab.{name}.")
        try:
            values[name] = _as_type(value, hints.get(name), name)
        except (ValueError, KeyError, TypeError, OverflowError):
            wanted = getattr(hints[name], "__name__", "value")
            raise CGPError(
                f"The parameter {name} takes {wanted} values, not {quoted(str(value))}."
            ) from None
    try:
        return attrs.evolve(model, **values)
    except (ValueError, TypeError) as error:  # from the model's own validators
        raise CGPError(f"The model refuses its parameters: {error.args[0]}") from None


def _as_type(value: Any, kind: Any, name: str) -> Any:
    if kind is bool:
        return _TRUTHS[str(value).lower()]
    if kind is int:
        return whole_number(int(value) if isinstance(value, str) else value, name)
    if kind is float:
        return float(value)
    if kind == frozenset[int]:
        items = re.findall(r"[^\s,{}]+", value) if isinstance(value, str) else value
        return frozenset(_as_type(item, int, name) for item in items)
    container = get_origin(kind) or kind
    if container in (tuple, frozenset) and isinstance(value, list):  # as JSON has saved it
        return container(value)
    return value


def plain(model: Model) -> dict[str, Any]:
    """The parameters as JSON would hold them."""
    values = attrs.asdict(model, recurse=False)
    return {
        name: sorted(value) if isinstance(value, frozenset) else value
        for name, value in values.items()
    }
