"""Sends real Ctrl-C signals to a job in another Python."""

import signal
import subprocess
import sys
import threading
import time
from textwrap import dedent

_PROGRAM = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
{set_up}
for _ in range({times}):
    try:
        print("started", flush=True)
        while True:
            {job}
    except KeyboardInterrupt:
        pass
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert {check}
"""


def interrupt_repeatedly(set_up, job, check="True", times=2, after=0.3):
    """Each time, the job must end in KeyboardInterrupt, and leave the check true."""
    program = _PROGRAM.format(set_up=dedent(set_up), job=job, check=check, times=times)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            while process.stdout.readline():
                time.sleep(after)
                process.send_signal(signal.SIGINT)
            errors = process.stderr.read()
            assert process.wait() == 0 and "Traceback" not in errors, errors
        finally:
            watchdog.cancel()
            process.kill()
