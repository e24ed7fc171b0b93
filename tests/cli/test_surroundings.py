"""Full disks, other encodings, a damaged cache, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cgp
from cgp.compile import code_cache

CGP = [sys.executable, "-m", "cgp"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
@pytest.mark.parametrize("line", ["patterns", "convert glider -", "watch glider"])
def test_a_full_disk_under_the_output_is_one_message(line):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*CGP, *line.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines() == ["cgp: Input or output failed: No space left on device."]


def test_redirected_output_is_utf_8_whatever_the_default():
    printed = {
        subprocess.check_output(
            [*CGP, "watch", "glider", "--frames", "1"], env=os.environ | {"PYTHONIOENCODING": name}
        )
        for name in ("cp1252", "ascii", "utf-8")
    }
    assert len(printed) == 1 and "·" in printed.pop().decode()


MIX = """
import resource, signal, sys
from cgp.support import hashing
from cgp.compile import jit
if "no room" in sys.argv:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
assert jit.compiled(hashing.mix)(1, 2) == hashing.mix(1, 2)
"""


def test_a_cache_is_never_a_reason_to_fail(tmp_path):
    def compiles(*arguments):
        environment = os.environ | {"CGP_CACHE_DIR": str(tmp_path)}
        line = [sys.executable, "-B", "-c", MIX, *arguments]
        done = subprocess.run(line, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return "Compiling" in done.stderr

    assert compiles("no room") and compiles()
    for file in filter(Path.is_file, list(tmp_path.rglob("*"))):
        file.write_bytes(file.read_bytes()[:-100])
    assert compiles() and not compiles()


@pytest.mark.parametrize("module", ["reverse.processor", "engines.packed.loops", "dna.events"])
def test_the_cache_key_covers_all_that_compiled_code_imports(module):
    grimp = pytest.importorskip("grimp")  # the import graph behind import-linter
    package = Path(cgp.__file__).parent
    upstream = grimp.build_graph("cgp", cache_dir=None).find_upstream_modules(f"cgp.{module}")
    files = {package.parent.joinpath(*name.split(".")).with_suffix(".py") for name in upstream}
    covered = code_cache.sources_behind(package.joinpath(*module.split(".")).with_suffix(".py"))
    assert set(covered) >= set(filter(Path.exists, files)) > set()


STUCK = """
import cgp
from cgp.support.bridge import HeldOpen
def endless(*_):
    print("stuck", flush=True)
    while True:
        pass
def own_network():
    held = HeldOpen(cgp.open_network(cgp.CGP(endless), dict.fromkeys(range(5), [])))
    try:
        held.call(lambda network: network.step())
    finally:
        held.close()
for job in [own_network, own_network, lambda: cgp.run("glider", 1, intercept=endless)]:
    try:
        job()
    except KeyboardInterrupt:
        print("stopped", flush=True)
"""


def test_ctrl_c_breaks_into_a_function_that_never_returns_and_does_so_again():
    with subprocess.Popen(
        [sys.executable, "-c", STUCK], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            for _ in range(3):
                assert child.stdout.readline() == "stuck\n"
                time.sleep(0.1)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "stopped\n"
            assert child.wait(20) == 0
        finally:
            child.kill()
