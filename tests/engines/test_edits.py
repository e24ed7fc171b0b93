"""Cells that are edited in a running engine, without making a new one."""

from random import Random

import pytest

import cgp
from cgp.engines.registry import engine_spec
from cgp.world.running import start_engine


@pytest.mark.parametrize("engine", ["packed", "hashlife", "board", "auto"])
@pytest.mark.parametrize("rule", ["Life", "345/2/4", "B3/S23:T150,130"])
def test_edits_in_place_between_steps_of_any_length(engine, rule):
    model, random = cgp.Pattern.soup(120, 120, rule=rule), Random(1)
    spec = engine_spec(engine)
    if spec.objection(model):
        pytest.skip("it takes no bounded grid")
    running, in_place = start_engine(spec, model), 0
    for turn in range(40):
        steps, far = random.choice([0, 1, 1, 2, 3, 5, 40]), 300 if turn % 8 == 7 else 60
        running.step(steps)
        x, y = (random.randrange(-far, far) for _ in "xy")
        cells = (model.topology.wrap((x + i, y + j)) for i in range(4) for j in range(3))
        edits = {cell: random.randrange(model.rule.states) for cell in cells}
        model = cgp.run(model, steps, "board").with_states(edits)
        if running.edit(edits):
            in_place += 1
        else:
            running = start_engine(spec, running.snapshot().with_states(edits))
        assert running.snapshot() == model
    assert in_place >= 20
