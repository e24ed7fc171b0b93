"""A saved grid: JSON, with a list of values for each field. It holds no code."""

import json

import numpy as np

from cgp.lab.model import Model, Rows
from cgp.lab.parameters import changed, plain
from cgp.lab.schema import schema_of
from cgp.support.errors import FormatError, whole_number
from cgp.support.files import PathLike, read_text, write_text
from cgp.support.text import quoted

FORMAT, VERSION = "cgp-lab", 1


def save(path: PathLike, model: Model, seed: int, time: int, cells: Rows) -> None:
    """Write it atomically."""
    head = {"format": FORMAT, "version": VERSION, "model": type(model).__name__}
    fields = {name: cells[name].ravel().tolist() for name in cells.dtype.names}
    try:
        text = json.dumps(
            head | {"parameters": plain(model), "seed": seed, "time": time, "cells": fields}
        )
    except TypeError as error:
        raise FormatError(f"The model has a parameter that cannot be saved: {error}.") from None
    write_text(path, text + "\n")


def load(path: PathLike, kind: type[Model]) -> tuple[Model, int, int, Rows]:
    """The model with its parameters, the seed, the time and the cells."""
    name, schema = quoted(str(path), 200), schema_of(kind.cell_classes)
    try:
        saved = json.loads(read_text(path))
        if (saved["format"], saved["version"]) != (FORMAT, VERSION):
            raise FormatError(f"{name} is not in version {VERSION} of the {FORMAT} format.")
        if saved["model"] != kind.__name__ or set(saved["cells"]) != set(schema.row._fields):
            raise FormatError(
                f"{name} holds a grid of {quoted(str(saved['model']))} with other fields, or not"
                f" of {kind.__name__}."
            )
        model = changed(kind(), saved["parameters"])
        columns = {
            field: np.reshape(values, (model.height, model.width))
            for field, values in saved["cells"].items()
        }
        cells = schema.table_of(columns, model)
        return (
            model,
            whole_number(saved["seed"], "The seed", 0),
            whole_number(saved["time"], "The time", 0),
            cells,
        )
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise FormatError(f"{name} is not a saved grid, or is damaged: {error!r}.") from None
