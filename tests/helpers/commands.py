"""Runs the command line in a process of its own."""

import subprocess
import sys


def cgp_command(line, folder):
    """Start `cgp LINE` in a folder, with pipes for its output and errors."""
    return subprocess.Popen(
        [sys.executable, "-m", "cgp", *line.split()],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
