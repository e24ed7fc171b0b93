"""Looks inside a user's frozen dataclass or attrs instance."""

import dataclasses

import attrs


@attrs.frozen
class _Frozen:
    """Every frozen attrs class has this class's `__setattr__`, which is how attrs marks one."""


def is_frozen_record(value: object) -> bool:
    """Whether a value is an instance of a frozen dataclass or a frozen attrs class."""
    kind = type(value)
    if dataclasses.is_dataclass(kind):
        return bool(kind.__dataclass_params__.frozen)  # type: ignore[attr-defined]
    return kind.__setattr__ is _Frozen.__setattr__


def fields_of(record: object) -> tuple[object, ...]:
    """The values of the fields of a dataclass or attrs instance, in order."""
    kind = type(record)
    fields = attrs.fields(kind) if attrs.has(kind) else dataclasses.fields(kind)  # type: ignore[arg-type]
    return tuple(getattr(record, field.name) for field in fields)
