"""CALab beside Mesa's own examples, at the same sizes and radii. It needs `mesa[network]`."""

from mesa.examples import ConwaysGameOfLife, EpsteinCivilViolence, PdGrid, Schelling
from peers import best, heading, main, row

from cgp.lab import Grid, model_named


def seconds_a_step(make, step, steps, most=3):
    """The first steps from a new start, which neither side's making is counted in."""
    times = []
    for _ in range(most):
        model = make()
        times.append(best(lambda: step(model, steps), most=1)[0] / steps)  # noqa: B023
    return min(times)


def mesa_steps(model, steps):
    for _ in range(steps):
        model.step()


def against_mesa():
    heading(
        "model, 50 steps", "Mesa, ms a step", "compiled", "times faster", "tasks", "times faster"
    )
    for name, parameters, peer in [
        (
            "conway",
            {"width": 100, "height": 100, "density": 0.2},
            lambda: ConwaysGameOfLife(100, 100, seed=1),
        ),
        (
            "dilemma",
            {"width": 100, "height": 100, "defectors": 0.5, "b": 1.6},
            lambda: PdGrid(100, 100, "Simultaneous", seed=1),
        ),
        ("schelling", {"width": 100, "height": 100}, lambda: Schelling(100, 100, seed=1)),
        (
            "epstein",
            {"neighbourhood": "diamond", "cops": 0.074, "legitimacy": 0.8, "longest_jail": 1000},
            lambda: EpsteinCivilViolence(seed=1),
        ),
    ]:
        model = model_named(name)(**parameters)
        mesa = seconds_a_step(peer, mesa_steps, 50, most=2)
        compiled = seconds_a_step(lambda: Grid(model, runner="compiled"), Grid.step, 50, most=7)  # noqa: B023
        with Grid(model, runner="tasks") as grid:
            tasks = best(lambda: grid.step(3), most=1)[0] / 3
        row(
            f"{name}, {model.width}x{model.height}",
            1000 * mesa,
            1000 * compiled,
            mesa / compiled,
            1000 * tasks,
            mesa / tasks,
        )


def growth():
    heading("side", *(f"{name}, ns a cell" for name in ("conway", "schelling")))
    for side in (100, 300, 1000):
        grids = [
            Grid(model_named(name)(width=side, height=side)) for name in ("conway", "schelling")
        ]
        row(side, *(best(lambda: grid.step(20), most=1)[0] / 20 / side**2 * 1e9 for grid in grids))  # noqa: B023


if __name__ == "__main__":
    main(against_mesa, growth)
