"""CALab: write an agent model once, and run it as a task a cell or compiled. See notes/lab.md."""

from cgp.lab.experiments import chart, record, sweep, write_csv
from cgp.lab.grid import Grid
from cgp.lab.model import Cell, Lab, Model, ModelError, Rows
from cgp.lab.models import MODELS, model_named

__all__ = [
    "MODELS",
    "Cell",
    "Grid",
    "Lab",
    "Model",
    "ModelError",
    "Rows",
    "chart",
    "model_named",
    "record",
    "sweep",
    "write_csv",
]
