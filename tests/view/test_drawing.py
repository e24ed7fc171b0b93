"""Pictures in characters and in files."""

from xml.etree import ElementTree

import numpy as np
import pytest
import trio
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import cgp
from cgp.view import Camera, Watcher, picture


def drawn(screen):
    return [line.strip() for line in str(screen).splitlines() if line.strip()]


def test_each_scale():
    glider = cgp.load("glider")
    assert drawn(picture(glider, 20, 10, Camera(1, 1, -1))) == ["██", "██", "██████"]
    assert drawn(picture(glider, 20, 10, Camera(1, 1, -2)))[-2:] == ["███ ███ ███", "▀▀▀ ▀▀▀ ▀▀▀"]
    assert drawn(picture(glider, 20, 10, Camera(1, 1, 0))) == ["▀▄", "▀▀▀"]
    assert drawn(picture(glider, 20, 10, Camera(1, 1, 1))) == ["⠬⠆"]


def test_a_vast_pattern_is_shaded():
    lines = drawn(picture(cgp.run("gosper-gun", 2**42), 80, 24))
    assert 10 < len(lines) <= 24 and all(len(line) <= 4 for line in lines)


@given(st.integers(-3, 70), st.integers(1, 50), st.integers(1, 20), st.integers(-(10**20), 10**20))
def test_a_cell_is_drawn_where_the_mouse_finds_it(scale, columns, rows, place):
    camera = Camera(place, -place, scale)
    column, row = columns // 3, rows // 2
    cell = camera.cell_at(column, row, columns, rows)
    screen = picture(cgp.Pattern.from_cells([cell]), columns, rows, camera)
    marked = np.argwhere(screen.characters != ord(" "))
    assert len(marked) and (abs(marked - [row, column]) <= (6 if scale < 0 else scale > 1)).all()
    assert all(sum(len(segment.text) for segment in line) == columns for line in screen.lines())


def test_tasks_are_told_apart_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    async def main():
        async with cgp.open_world("blinker", linger=0) as world:
            watcher = Watcher(world, 14, 7, Camera(1, 0))
            await watcher.screen()
            await world.step()
            return [line[2:12] for line in str(await watcher.screen()).splitlines()[1:6]]

    assert trio.run(main) == ["  + + +   ", "x · ██· x ", "x o ▓▓o x ", "x · ██· x ", "  + + +   "]


def test_png_gif_and_svg(tmp_path):
    hostile = evolve(cgp.load("glider"), name="</title><script>&")
    cgp.render(hostile, tmp_path / "a.png", 4, size=50)
    centres = np.array(Image.open(tmp_path / "a.png"))[5::10, 5::10] > 0
    assert cgp.Pattern.from_array(centres).to_array().tolist() == hostile.to_array().tolist()
    cgp.render(hostile, tmp_path / "a.gif", 8, network=True)
    assert Image.open(tmp_path / "a.gif").n_frames == 9
    cgp.render(hostile, tmp_path / "a.svg", 2, network=True, level=1)
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert svg[0].text == hostile.name and any(path.get("stroke") for path in svg)
    cgp.render("gosper-gun", tmp_path / "far.png", 2**40, size=100)
    assert 50 <= max(Image.open(tmp_path / "far.png").size) <= 100


@pytest.mark.parametrize(
    "options", [{"size": 10**6}, {"frames": 10**6}, {"network": True, "engine": "set"}]
)
def test_impossible_pictures_are_refused(options, tmp_path):
    with pytest.raises(cgp.CGPError):
        cgp.render("glider", tmp_path / "a.gif", 10**9, **options)


def test_a_picture_of_tasks_is_the_same_file_each_time(tmp_path):
    files = [tmp_path / f"{number}.svg" for number in range(4)]
    for file in files:
        cgp.render("gosper-gun", file, 3, network=True, level=1)
    assert len({file.read_text() for file in files}) == 1
