"""One world on several threads, with a checkpoint. Add cluster="local" to run it on Dask."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cgp

if __name__ == "__main__":  # Dask's worker processes import this file again
    print("Running a soup in two regions...", flush=True)
    soup = cgp.load("soup:2048x2048")
    with TemporaryDirectory() as folder:
        for attempt in ("from the start", "from its checkpoint"):
            began = perf_counter()
            end = cgp.run(soup, 5000, workers=2, checkpoint=Path(folder, "soup.rle"))
            print(f"{attempt}: {end.population:,} cells, in {perf_counter() - began:.2f} s")
