"""Everything that steps keeps the one contract."""

import numpy as np
import pytest

import cgp
from cgp import dna, lab
from cgp.engines.registry import engine_spec
from cgp.world.running import start_engine


class Mixin:
    def advance(self, n):
        self.start = cgp.run(self.start, 1, "set")
        return 1


class Mine(Mixin, cgp.Engine):
    def snapshot(self):
        return self.start


def engine(name):
    running = start_engine(engine_spec(name), cgp.load("glider"))
    return running, running.snapshot


def grid():
    running = lab.Grid(lab.model_named("forest")(width=6, height=6), runner="tasks")
    return running, lambda: running.time


def dna_world():
    running = dna.World("tasks")
    return running, lambda: running.generation


@pytest.mark.parametrize(
    ("make", "keyword"),
    [
        (lambda: engine("board"), "generations"),
        (lambda: engine("cells"), "generations"),
        (lambda: engine(Mine), "n"),
        (grid, "cycles"),
        (dna_world, "steps"),
    ],
)
def test_the_contract(make, keyword):
    stepper, read = make()
    with stepper:
        before = read()
        assert stepper.advance(0) == 0
        stepper.step(0)
        for method in (stepper.advance, stepper.step):
            for count in (-1, 0.5, "1", None):
                with pytest.raises(cgp.CGPError, match="The number of"):
                    method(count)
        assert read() == before
        assert stepper.advance(**{keyword: np.int64(1)}) == 1
        assert read() != before
    stepper.close()
