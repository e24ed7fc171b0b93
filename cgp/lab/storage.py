"""A saved grid: JSON, with a list of values for each field. It holds no code."""

import json
from typing import NamedTuple

import numpy as np

from cgp.lab.arrays import CellArray
from cgp.lab.model import Model
from cgp.lab.parameters import changed, plain
from cgp.lab.schema import schema_of
from cgp.support.errors import FormatError, whole_number
from cgp.support.files import PathLike, read_text, write_text
from cgp.support.outputs import LAB_GRID, check_extension
from cgp.support.text import quoted

FORMAT, VERSION = "cgp-lab", 1

# What reading raises when the text is not JSON, or is JSON of another shape.
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


class SavedGrid(NamedTuple):
    """All that a grid needs in order to go on. The model holds the parameters."""

    model: Model
    seed: int
    time: int
    cells: CellArray


def save(path: PathLike, grid: SavedGrid) -> None:
    """Write a grid to a file. If that fails, any earlier file is as it was.

    Raises:
        FormatError: JSON cannot hold one of the parameters.
        CGPError: The file cannot be written, or its extension promises something else.
    """
    check_extension(path, LAB_GRID)
    names = grid.cells.dtype.names or ()
    try:
        text = json.dumps(
            {
                "format": FORMAT,
                "version": VERSION,
                "model": type(grid.model).__name__,
                "parameters": plain(grid.model),
                "seed": grid.seed,
                "time": grid.time,
                "cells": {name: grid.cells[name].ravel().tolist() for name in names},
            }
        )
    except TypeError as error:
        raise FormatError(f"The model has a parameter that cannot be saved: {error}.") from None
    write_text(path, text + "\n")


def load(path: PathLike, model_class: type[Model]) -> SavedGrid:
    """Read a grid of the given model from a file.

    Raises:
        FormatError: The file is damaged, or holds a grid of another model.
        CGPError: It cannot be read, or the model refuses the saved parameters.
    """
    name, schema = quoted(str(path), 200), schema_of(tuple(model_class.cell_classes))
    try:
        saved = json.loads(read_text(path))
        if (saved["format"], saved["version"]) != (FORMAT, VERSION):
            raise FormatError(f"{name} is not in version {VERSION} of the {FORMAT} format.")
        if saved["model"] != model_class.__name__ or set(saved["cells"]) != set(schema.names):
            raise FormatError(
                f"{name} holds a grid of {quoted(str(saved['model']))} with other fields, or not"
                f" of {model_class.__name__}."
            )
        model = changed(model_class(), saved["parameters"])
        columns = {
            field: np.reshape(values, (model.height, model.width))
            for field, values in saved["cells"].items()
        }
        cells = schema.array_of(columns, model)
        seed = whole_number(saved["seed"], "The seed", 0)
        return SavedGrid(model, seed, whole_number(saved["time"], "The time", 0), cells)
    except _DAMAGE as error:
        raise FormatError(f"{name} is not a saved grid, or is damaged: {error!r}.") from None
