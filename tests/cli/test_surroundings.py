"""Full disks, other encodings, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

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


STUCK = """
import asyncio, signal, cgp
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
from cgp.support.held_open import HeldOpen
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
async def under_asyncio():
    async with cgp.open_network(cgp.CGP(endless), {1: []}) as network:
        await network.step()
jobs = [own_network, own_network, *[lambda: asyncio.run(under_asyncio())] * 2]
for job in [*jobs, lambda: cgp.run("glider", 1, intercept=endless)]:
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
            for _ in range(5):
                assert child.stdout.readline() == "stuck\n"
                time.sleep(0.1)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "stopped\n"
            assert child.wait(20) == 0
        finally:
            child.kill()
