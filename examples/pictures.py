"""PNG, GIF and SVG files of a run, in a new temporary folder."""

from pathlib import Path
from tempfile import mkdtemp

import cgp

folder = Path(mkdtemp(prefix="cgp-pictures-"))
print("Writing to", folder, flush=True)
cgp.render("pulsar", folder / "pulsar.svg")
cgp.render("gosper-gun", folder / "gun-and-its-tasks.gif", 60, network=True)
cgp.render("r-pentomino", folder / "tiles.png", 100, network=True, level=2)
print(*sorted(path.name for path in folder.iterdir()), sep="\n")
