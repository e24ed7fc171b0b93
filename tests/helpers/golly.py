"""bgolly, as an oracle and as a peer."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import cgp

PATTERNS = Path("/usr/share/golly/Patterns")

needs_golly = pytest.mark.skipif(
    not (shutil.which("bgolly") and PATTERNS.is_dir()), reason="Debian's golly is not installed"
)


def algorithm_for(rule, otherwise="HashLife"):
    if str(rule).startswith("R"):
        return "Larger than Life"
    return "Generations" if rule.states > 2 else otherwise


def bgolly(*arguments):
    done = subprocess.run(["bgolly", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def population_in(output):
    return int(re.findall(r"^[\d,]+: ([\d,]+)", output, re.MULTILINE)[-1].replace(",", ""))


def golly_run(path, pattern, generations):
    """What Golly makes of a file. Only macrocell output keeps the position, and its Larger than
    Life cannot write that."""
    algorithm = algorithm_for(pattern.rule)
    output = path.with_name("golly.rle" if algorithm == "Larger than Life" else "golly.mc")
    end = pattern.generation + generations
    bgolly("-q", "-q", "-a", algorithm, "-m", end, "-i", 1, "-o", output, path)
    return cgp.load(output)
