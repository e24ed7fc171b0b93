"""A helper process, for native code that cannot be interrupted or that may abort.

`multiprocessing` would not do: it runs the user's main module again in each new process.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Self, cast

from cgp.support.channel import Channel
from cgp.support.text import printable

_HOME = Path(__file__).parents[2]  # the folder that holds cgp


class HelperProcess(Channel):
    """A running Python file that calls `channel_to_parent`, and the channel to it.

    Close it, or use it in a `with` block. It also ends by itself if this program does.

    Attributes:
        arguments: Those on its command line.
    """

    def __init__(self, program: Path, *arguments: str) -> None:
        self.arguments = arguments
        self._errors = TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._process = subprocess.Popen(
            # It is given our import path, so it needs neither `site` (-S) nor its own folder (-P).
            [sys.executable, "-S", "-P", program, *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*sys.path, _HOME]))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # a terminal's Ctrl-C is for the parent to act on
        )
        super().__init__(cast(BinaryIO, self._process.stdout), cast(BinaryIO, self._process.stdin))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def is_running(self) -> bool:
        """Return whether it is still alive. In a fork of the process that started it, it is not."""
        return self._process.poll() is None

    def last_words(self) -> str:
        """Kill it, and return its last line on standard error, or else its exit status.

        This is for the message, once it has stopped answering.
        """
        self._process.kill()
        status = self._process.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return printable(lines[-1][:200]) if lines else f"exit status {status}"

    def close(self) -> None:
        """Kill it, whatever it is doing, and close the pipes. Closing again does no harm."""
        self._process.kill()
        self._process.wait()
        for file in (self._incoming, self._outgoing, self._errors):
            with suppress(OSError):  # a message that was half sent can no longer be flushed
                file.close()
