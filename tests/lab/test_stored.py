"""Grids that version 0.1.0 saved open whole, and go on as they did there."""

import json
from hashlib import sha256
from pathlib import Path

import pytest

from cgp import FormatError
from cgp.lab import MODELS, Grid, model_named

STORED = Path(__file__).parents[1] / "stored"

# From version 0.1.0, after 40 steps: of the stored grid, and of a new one with the seed 7.
DIGESTS = {
    "axelrod": ("08b1a1b7db88", "2bed61e6b376"),
    "conway": ("9a342f3100e0", "83897877ea58"),
    "dilemma": ("11dddcb4c370", "f749ea37925e"),
    "epstein": ("eb58c94c4653", "ec2b5b218f66"),
    "forest": ("1213539d2ea9", "85dbbbf21e94"),
    "schelling": ("39e25d8ce15b", "8542bb30d016"),
}


def digest_later(grid):
    grid.step(40)
    return sha256(repr(grid.cells.tolist()).encode()).hexdigest()[:12]


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_grid_opens_whole_and_goes_on(name, tmp_path):
    path = STORED / f"{name}.json"
    grid = Grid.load(path, model_named(name), "compiled")
    grid.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(path.read_text())
    new = Grid(model_named(name)(), 7, "compiled")
    assert (digest_later(grid), digest_later(new)) == DIGESTS[name]


def test_a_file_that_names_a_script_as_its_model_runs_nothing(tmp_path, command):
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()")
    text = (STORED / "conway.json").read_text().replace('"Conway"', '"mine.py:Conway"')
    (tmp_path / "grid.json").write_text(text)
    assert "not of Conway" in command("lab conway --resume grid.json --steps 1", status=1)
    assert {path.name for path in tmp_path.iterdir()} == {"mine.py", "grid.json"}


def test_a_field_that_the_cells_class_lacks_must_be_zero(tmp_path):
    saved = json.loads((STORED / "forest.json").read_text())
    saved["cells"]["water"][saved["cells"]["kind"].index(0)] = 1.0
    (tmp_path / "grid.json").write_text(json.dumps(saved))
    with pytest.raises(FormatError, match="Tree has no field water"):
        Grid.load(tmp_path / "grid.json", model_named("forest"))
