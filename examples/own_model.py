"""An agent model of your own: a rumour spreads from partner to partner, and is forgotten.

Also: cgp lab examples/own_model.py:Rumour
"""

from attrs import define, frozen

from cgp.lab import Cell, Grid, Model, sweep


@define
class Person(Cell):
    """One site of the grid. In each step it may meet one neighbour, and may then forget."""

    knows: bool = False

    def interact(self, partner, lab):
        self.knows = self.knows or partner.knows

    def update(self, lab):
        if lab.random() < lab.forgetting:
            self.knows = False

    def colour(self):
        return "orange" if self.knows else None

    def click(self):
        self.knows = not self.knows


@frozen(kw_only=True)
class Rumour(Model):
    """The parameters, the first cells and the measures."""

    cell_classes = (Person,)
    forgetting: float = 0.1

    def make_cell(self, x, y, random):
        return Person(random.random() < 0.05)

    def measure(self, cells):
        return {"knowing": cells.knows.mean()}


if __name__ == "__main__":
    # The same seed gives the same run, whether as plain Python or compiled.
    with Grid(Rumour(), runner="tasks") as tasks:
        tasks.step(5)
        print("As tasks:", tasks.measures(), flush=True)
        compiled = Grid(Rumour())
        compiled.step(5)
        print("The two runners agree:", (tasks.cells == compiled.cells).all())
    # How fast may people forget before the rumour dies out?
    for row in sweep(Rumour(), 300, {"forgetting": [0.1, 0.2, 0.3, 0.4]}):
        print(row)
