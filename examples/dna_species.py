"""A 3D species of your own: it grows into a closed shell, on both runners, and then fights."""

from tempfile import mkdtemp

from cgp import dna


def bubble(runner):
    world = dna.World(runner)
    for name, colour in [("seed", "gold"), ("bud", "tomato"), ("wall", "deepskyblue")]:
        world.book.add_type(name, colour)
    world.book.add("bubble", "space", ["seed > 0 => bud", "bud > 0 => wall"])
    world.book.add("bubble", "seed", "wall = 0, bud = 12 => wall")
    world.book.add("bubble", "bud", "wall > 0 => space")
    world.declare((0, 0, 0), "seed", "bubble")
    return world


with bubble("events") as compiled, bubble("tasks") as tasks:
    compiled.step(6)
    tasks.step(6)
    print("The two runners agree:", compiled.cells() == tasks.cells())
    print(*dna.membranes(compiled))

battle = dna.arena(dna.load("coral"), dna.load("predator"))
film = f"{mkdtemp()}/battle.gif"
dna.export(battle, film, steps=12, size=240)
battle.step(12)
print(battle.scores(), dna.verdict(battle), film)
