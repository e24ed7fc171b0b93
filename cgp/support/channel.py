"""Messages between this program and a helper process, which `processes.py` starts.

A message is its length, and then a tuple in `marshal`'s format. Both ends are the same Python, and
a helper imports this as it starts, so it imports little itself.
"""

import marshal
import os
import sys
import threading
import time
from typing import Any, BinaryIO

Message = tuple[Any, ...]  # of whichever plain built-in values the two ends agree on

HEARTBEAT: Message = ("heartbeat",)

_SECONDS_A_BEAT = 0.05
_LENGTH_BYTES = 4


class Channel:
    """A pair of pipes that carry whole messages."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, *message: object) -> None:
        """Send the arguments as one message.

        Raises:
            OSError: The other end has gone.
        """
        data = marshal.dumps(message)  # type: ignore[arg-type]
        # One write, which is atomic between threads, so that a heartbeat never splits a message.
        self._outgoing.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        self._outgoing.flush()

    def receive(self) -> Message:
        """Wait for the next message, and return it. From a helper, that may be `HEARTBEAT`.

        Raises:
            EOFError: The other end has gone.
        """
        length = int.from_bytes(self._incoming.read(_LENGTH_BYTES))
        message: Message = marshal.loads(self._incoming.read(length))
        return message


def channel_to_parent() -> Channel:
    """In a helper process: return the channel on its standard input and output.

    A thread then sends `HEARTBEAT` twenty times a second. That wakes the parent, which on Windows
    cannot hear Ctrl-C while it waits on a pipe. It also ends a busy helper whose parent has been
    killed.
    """
    # Buffered files of our own: the standard ones are unbuffered if PYTHONUNBUFFERED is set.
    channel = Channel(os.fdopen(sys.stdin.fileno(), "rb"), os.fdopen(sys.stdout.fileno(), "wb"))

    def beat() -> None:
        try:
            while True:
                time.sleep(_SECONDS_A_BEAT)
                channel.send(*HEARTBEAT)
        finally:
            os._exit(1)

    threading.Thread(target=beat, daemon=True).start()
    return channel
