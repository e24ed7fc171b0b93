"""A world in a file: a script, a picture, a film or a 3D model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image

from cgp.dna.gltf import glb_of
from cgp.dna.saving import save
from cgp.dna.spheres import Picture, Projection, Stage
from cgp.dna.world import World
from cgp.support.errors import CGPError, LimitError, whole_number
from cgp.support.files import PathLike, atomic_write, check_writable
from cgp.support.images import check_size, save_images, stops_of
from cgp.support.text import quoted

KINDS = (".tcl", ".png", ".gif", ".glb")

_LARGEST = 2048


def kind_of(path: PathLike, size: int = 640) -> str:
    """The extension of a path that can be exported to; or else an error."""
    kind = Path(path).suffix.lower()
    if kind not in KINDS:
        raise CGPError(f"The name ends in one of {', '.join(KINDS)}, unlike {quoted(str(path))}.")
    check_size(size, largest=_LARGEST)
    check_writable(path)
    return kind


def export(
    world: World,
    path: PathLike,
    steps: int = 0,
    *,
    size: int = 640,
    frames: int = 60,
    fps: float = 8,
    progress: Callable[[int], object] | None = None,
) -> None:
    """Write a ".tcl", ".png", ".gif" or ".glb" file. The world is left as it is.

    A ".gif" shows the next `steps` steps in at most `frames` frames; with no steps, a full turn.
    """
    kind = kind_of(path, size)
    if kind == ".tcl":
        save(world, path)
    elif kind == ".glb":
        with atomic_write(path) as file:
            file.write(glb_of(world))
    elif kind == ".png":
        save_images([image_of(world, size)], path)
    else:
        stops = stops_of(whole_number(steps, "The number of steps", 0), frames)
        check_size(size, len(stops) if steps else frames, fps)
        film = _run(world, stops, size, progress) if steps else _turn(world, frames, size)
        save_images(film, path, fps)


def image_of(world: World, size: int = 640, stage: Stage | None = None) -> Image.Image:
    """A square picture from the world's viewpoint."""
    rows = world.rows()
    projection = Projection(
        world.view, stage or Stage.round(rows, world.declared()), 2 * size, 2 * size
    )
    return Image.fromarray(Picture(world, projection, rows).bytes()).reduce(2)  # smooths the edges


def _turn(world: World, frames: int, size: int) -> Iterator[Image.Image]:
    with world.copy() as twin:
        tilt, turn = twin.view.angles
        for frame in range(frames):
            twin.view.angles = tilt, turn + 360 * frame / frames
            yield image_of(twin, size)


def _run(
    world: World, stops: list[int], size: int, progress: Callable[[int], object] | None
) -> Iterator[Image.Image]:
    """Run once to find a stage that holds all of the run, and again to draw it."""

    def states() -> Iterator[World]:
        with world.copy() as twin, suppress(LimitError):  # the film ends where the run has to
            for stop in stops:
                twin.step(world.generation + stop - twin.generation)
                yield twin

    balls = [Stage.round(each.rows(), each.declared()) for each in states() if not each.empty]
    stage = Stage.holding(balls) if balls else Stage.round()
    for state in states():
        yield image_of(state, size, stage)
        if progress:
            progress(state.generation - world.generation)
