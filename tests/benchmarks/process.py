"""Whole processes: start-up, compiling, memory, and reading and writing files."""

import os
import subprocess
import sys
from functools import partial

from peers import WORK, best, heading, main, output_of, row

import cgp

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
CGP = [sys.executable, "-m", "cgp"]


def peak_megabytes(*command):
    """Measured from a small parent, because a child starts with its parent's peak."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(output_of(sys.executable, "-S", "-c", measure, *command)) / 1024


def seconds(*command):
    return best(lambda: output_of(*command), most=15)[0]


def start_up():
    heading("command", "seconds", "x importing trio, numpy and rich.console")
    baseline = seconds(sys.executable, "-c", "import trio, numpy, rich.console")
    for arguments in ("--help", "run glider -g 4", "run acorn -g 5206", "run acorn -g 2^40"):
        output_of(*CGP, *arguments.split())
        warm = seconds(*CGP, *arguments.split())
        row(f"cgp {arguments}", warm, warm / baseline)
    for engine in ("packed", "hashlife"):
        command = [*CGP, "run", "acorn", "-g", "5206", "--engine", engine]
        empty_cache = os.environ | {"CGP_CACHE_DIR": str(WORK / engine)}
        run = partial(subprocess.run, command, env=empty_cache, capture_output=True, check=True)
        cold, _ = best(run, most=1)
        row(f"the first run of {engine}, compiling", cold, cold / baseline)


def files():
    heading("soup", "bgolly, load and save", "load", "save", "time / bgolly's")
    for side in (1024, 4096, 8192):
        soup, path = cgp.Pattern.soup(side, side), WORK / "soup.rle"
        saving, _ = best(lambda: cgp.save(soup, path))  # noqa: B023
        loading, loaded = best(lambda: cgp.load(path))  # noqa: B023
        assert loaded == soup
        peer = seconds("bgolly", "-q", "-q", "-m", 0, "-o", WORK / "copy.rle", path)
        row(f"{side}x{side}", peer, loading, saving, (loading + saving) / peer)


def memory():
    heading("4096x4096 soup, 512 generations", "MB")
    cgp.save(cgp.Pattern.soup(4096, 4096), WORK / "soup.rle")
    row("bgolly", peak_megabytes("bgolly", "-m", 512, "-i", 512, WORK / "soup.rle"))
    small = [*CGP, "run", "soup:256x256", "-g", 512, "--engine", "packed"]
    output_of(*small)  # so that nothing has to compile
    own = peak_megabytes(*small)
    row("the interpreter, with numba and the engine loaded", own)
    for source in ("soup:4096x4096", WORK / "soup.rle"):
        peak = peak_megabytes(*CGP, "run", source, "-g", 512, "--engine", "packed")
        row(f"packed beyond that, from {os.path.basename(source)}", peak - own)  # noqa: PTH119


if __name__ == "__main__":
    main(start_up, files, memory)
