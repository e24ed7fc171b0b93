"""A world as binary glTF 2.0: a mesh of spheres for each type and ruleset."""

import json
import struct

import numpy as np
from numpy.typing import NDArray

from cgp.dna.lattice import KIND, SPACING, XYZ, latest
from cgp.dna.pictures.spheres import Stage, colours_of
from cgp.dna.transition import EMPTY
from cgp.dna.world import World
from cgp.support.errors import CGPError, LimitError

MAX_CELLS = 400_000

_FLOAT, _UNSIGNED = 5126, 5125  # glTF's codes for float32 and uint32
_HEADER_BYTES = 12 + 8 + 8  # of the file, and of its two chunks
_GAMMA = 2.2  # glTF's colours are linear, unlike a screen's

# Spheres get coarser as they get more, so that cells * bands^2 stays near this.
_DETAIL, _FEWEST_BANDS, _MOST_BANDS = 300_000, 3, 10


def _sphere(bands: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Return the corners of a unit sphere, and its triangles, anticlockwise from outside."""
    sectors = 2 * bands
    tilt, turn = np.mgrid[1:bands, :sectors].reshape(2, -1) * np.pi / bands
    rings = np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], 1)
    corners = np.vstack([[0, 0, 1], rings, [0, 0, -1]])
    # A ring of corner numbers for each latitude. Clipping makes all of a pole's the same.
    numbers = np.arange(1 - sectors, 1 + bands * sectors).clip(0, len(corners) - 1)
    grid = numbers.reshape(-1, sectors)
    beside = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[:-2], grid[1:-1], beside[1:-1]], -1)
    upper = np.stack([grid[1:-1], beside[2:], beside[1:-1]], -1)
    return corners, np.concatenate([lower, upper]).reshape(-1, 3)


def glb_of(world: World) -> bytes:
    """Return a .glb file of the cells and the declared ones, centred, and one unit apart.

    Raises:
        LimitError: There are more than `MAX_CELLS` cells.
        CGPError: There are none.
    """
    rows = latest(world.rows(), world.declared())
    rows = rows[rows[:, KIND] != EMPTY]
    if not len(rows):
        raise CGPError("There are no cells to export.")
    if len(rows) > MAX_CELLS:
        raise LimitError(f"A 3D file holds at most {MAX_CELLS:,} cells, not {len(rows):,}.")
    bands = int(np.clip(np.sqrt(_DETAIL / len(rows)), _FEWEST_BANDS, _MOST_BANDS))
    corners, triangles = _sphere(bands)
    centres, colours = (rows[:, XYZ] - Stage.round(rows).centre) * SPACING, colours_of(world)
    data = bytearray()
    views, meshes = [], []
    accessors: list[dict[str, object]] = []
    materials: list[dict[str, object]] = []

    def stored(values: NDArray[np.float32 | np.uint32], component: int, shape: str) -> int:
        """Add an array to the file's buffer, and return the number of its accessor."""
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes})
        data.extend(values.tobytes())
        accessor = {"bufferView": len(accessors), "componentType": component, "type": shape}
        if shape == "VEC3":
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        accessors.append(accessor | {"count": len(values)})
        return len(accessors) - 1

    for kind in np.unique(rows[:, KIND]).tolist():
        places = centres[rows[:, KIND] == kind]
        points = (places[:, None] + corners / 2).reshape(-1, 3).astype("<f4")
        normals = np.tile(corners.astype("<f4"), (len(places), 1))
        indices = np.add.outer(np.arange(len(places)) * len(corners), triangles).astype("<u4")
        spheres = {
            "attributes": {
                "POSITION": stored(points, _FLOAT, "VEC3"),
                "NORMAL": stored(normals, _FLOAT, "VEC3"),
            },
            "indices": stored(indices.ravel(), _UNSIGNED, "SCALAR"),
            "material": len(materials),
        }
        meshes.append({"name": " of ".join(world.book.kinds[kind]), "primitives": [spheres]})
        *colour, opacity = colours[kind].tolist()
        linear = [part**_GAMMA for part in colour]
        finish = {
            "baseColorFactor": [*linear, opacity],
            "metallicFactor": 0,
            "roughnessFactor": 0.5,
        }
        blending = "BLEND" if opacity < 1 else "OPAQUE"
        materials.append({"pbrMetallicRoughness": finish, "alphaMode": blending})

    document = {
        "asset": {"version": "2.0", "generator": "cgp"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(meshes)))}],
        "nodes": [{"mesh": n, "name": mesh["name"]} for n, mesh in enumerate(meshes)],
        "meshes": meshes,
        "materials": materials,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)  # chunks are aligned
    head = struct.pack(
        "<4sIII4s", b"glTF", 2, _HEADER_BYTES + len(text) + len(data), len(text), b"JSON"
    )
    return b"".join([head, text, struct.pack("<I4s", len(data), b"BIN"), data])
