"""Pictures, films and 3D models."""

import json
import struct

import numpy as np
import pytest
from PIL import Image

from cgp import dna
from tests.dna.worlds import world_of


def test_pictures_have_depth_and_a_cut():
    world = world_of([], {})
    world.book.add_type("Y", "blue")
    world.put([(0, 0, 2)], "X", "a")
    world.put([(0, 0, -2)], "Y", "a")

    def middle():
        red, _, blue = dna.image_of(world, 64).getpixel((32, 32))
        return "X" if red > blue else "Y"

    assert middle() == "X"
    world.view.cut, world.view.layer = True, -2
    assert middle() == "Y"
    world.view = dna.Viewpoint(angles=(0, 180))
    assert middle() == "Y"


def test_exports(tmp_path):
    world = dna.load("shell")
    dna.export(world, tmp_path / "run.gif", steps=6, size=64)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 7 and world.generation == 0
    world.step(10)
    dna.export(world, tmp_path / "w.glb")
    data = (tmp_path / "w.glb").read_bytes()
    magic, version, length, text, _ = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, length) == (b"glTF", 2, len(data))
    points = json.loads(data[20 : 20 + text])["accessors"][0]
    corners = np.frombuffer(data, "<f4", 3 * points["count"], 28 + text).reshape(170, -1, 3)
    apart = np.linalg.norm(corners.mean(axis=1) - corners.mean(axis=1)[0], axis=1)
    assert np.sort(apart)[1] == pytest.approx(1, abs=1e-4)
