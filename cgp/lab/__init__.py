"""CALab: write an agent model once, and run it compiled or as a task for each cell.

notes/lab.md is the manual. To read the code, go in this order:

    model         what a modeller writes: `Cell` and `Model`
    grid          `Grid`, which holds the cells and takes them through cycles
    runner        what a cycle is, and what a grid asks of a runner
    tasks         the runner that calls the model's methods in Python. It defines what they mean.
    compiler/     the runner that gives the same results from machine code
    partners      how cells pair off, and `randomness`, how they draw. Both runners use them.
    schema        how cells of several classes become one numpy array
    experiments   runs and sweeps, whose results go to `tables` and `charts`
"""

from cgp.lab.arrays import Rows
from cgp.lab.charts import chart
from cgp.lab.errors import ModelError
from cgp.lab.experiments import record, sweep
from cgp.lab.grid import Grid
from cgp.lab.model import Cell, Lab, Model
from cgp.lab.models import MODELS, model_named
from cgp.lab.tables import write_csv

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
