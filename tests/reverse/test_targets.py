"""Pictures as targets."""

import numpy as np
from PIL import Image

from cgp import reverse


def test_pictures_as_they_are_saved(tmp_path):
    grey = np.array([[0, 255, 255], [0, 0, 128]], np.uint8)
    plain, exif = Image.fromarray(grey), Image.Exif()
    exif[0x0112] = 6
    hidden = Image.fromarray(np.dstack([np.full_like(grey, 255)] * 3 + [grey]))
    black = Image.fromarray(np.dstack([np.zeros_like(grey), grey]))
    keyed = Image.fromarray(np.where(grey, grey, 200).astype(np.uint8)).convert("P")
    for name, image, options in [
        ("turned.png", plain.rotate(90, expand=True), {"exif": exif}),
        ("turned.tif", plain.rotate(90, expand=True), {"exif": exif}),
        ("deep.png", Image.fromarray(grey.astype(np.uint16) * 257), {}),
        ("deep.pgm", Image.fromarray(grey.astype(np.uint16) * 257), {}),
        ("float.tif", Image.fromarray(grey / np.float32(255)), {}),
        ("cmyk.tif", plain.convert("CMYK"), {}),
        ("palette.gif", plain.convert("RGB").quantize(), {}),
        ("keyed.png", keyed, {"transparency": 200}),
        ("alpha.png", hidden, {}),
        ("black-on-nothing.png", black, {}),
    ]:
        image.save(tmp_path / name, **options)
        assert np.array_equal(reverse.target_of(tmp_path / name).image.convert("L"), grey), name
    assert np.array_equal(reverse.target_of(plain, invert=True).image, 255 - grey)
    assert reverse.target_of(plain, width=30).cells.shape == (20, 30)
